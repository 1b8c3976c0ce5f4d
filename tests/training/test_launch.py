"""`accelerate launch` with two processes on the CPU."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from tiny.bases import RECORDS, base_folder

import gistkit
from gistkit.training import train

STEADY = {"num_experts": 4, "guidance_attention": True, "dropout": 0.0, "balance_weight": 0.0}


def launch(*arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # --multi_gpu is the launcher's name for starting several processes, which also serves a CPU.
    options = ["--multi_gpu", "--num_processes", "2", "--main_process_port", port, "-m", "gistkit_cli"]
    return subprocess.Popen(
        [sys.executable, "-m", "accelerate.commands.launch", *map(str, [*options, *arguments])],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process):
    try:
        output = process.communicate(timeout=300)[0]
    finally:
        process.terminate()
    assert process.returncode == 0, output[-4000:]
    return output


def weights_of(folder):
    return load_file(folder / "model.safetensors")


def test_two_processes_train_and_score_as_one_does(recipe, write_rows, tmp_path):
    model = {
        "type": "guided_moe",
        "base": base_folder("bart"),
        "config": STEADY,
        "generation": {"max_length": 8},
    }
    data = {"validation": write_rows("three.jsonl", RECORDS[:3])}  # the last batch is uneven
    training = {"max_steps": 2, "optim": "sgd", "learning_rate": 0.1, "per_device_eval_batch_size": 1}
    file = recipe(model, data, training | {"metric_for_best_model": "loss"})
    process = launch("train", file)
    one = train(file, ["training.per_device_train_batch_size=4", f"training.output_dir={tmp_path / 'one'}"])
    finish(process)
    torch.testing.assert_close(weights_of(tmp_path / "out"), weights_of(one), atol=1e-5, rtol=0)
    two, alone = (json.loads((folder / "run.json").read_text()) for folder in (tmp_path / "out", one))
    assert (two["processes"], alone["processes"]) == (2, 1)
    for key in ("rouge1", "words"):
        assert two["validation"][key] == alone["validation"][key]


def test_two_processes_predict_as_one_does(saved, write_rows, tmp_path):
    model, output = saved("bert_ext"), tmp_path / "results.jsonl"
    records = [{"id": row["id"], "document": row["document"]} for row in RECORDS[:3]]
    process = launch("predict", write_rows("rows.jsonl", records), "--model", model, "--output", output)
    summarize = gistkit.pipeline(model=model)
    expected = [(record["id"], summarize(record)[0]["summary_text"]) for record in records]
    finish(process)
    results = map(json.loads, output.read_text().splitlines())
    assert [(result["id"], result["summary_text"]) for result in results] == expected


@pytest.mark.slow
def test_two_processes_that_are_killed_resume_to_the_same_weights(recipe, tmp_path):
    import psutil

    training = {"max_steps": 60, "save_steps": 3, "per_device_train_batch_size": 1, "save_total_limit": 30}
    file = recipe(training=training, lora={"r": 4})
    finish(launch("train", file, f"training.output_dir={tmp_path / 'whole'}"))
    process = launch("train", file)
    while not (tmp_path / "out.checkpoints" / "checkpoint-6").exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.005)
    launcher = psutil.Process(process.pid)
    for one in [*launcher.children(recursive=True), launcher]:
        one.send_signal(signal.SIGKILL)
    process.communicate()
    assert not (tmp_path / "out").exists()
    assert "Resuming from" in finish(launch("train", file))
    torch.testing.assert_close(weights_of(tmp_path / "out"), weights_of(tmp_path / "whole"), atol=0, rtol=0)
