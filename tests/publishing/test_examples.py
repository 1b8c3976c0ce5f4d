"""The scripts of examples/, on tiny models."""

import json
import runpy
import sys
from pathlib import Path

import pytest
import torch
from datasets import config as datasets_config
from tiny.bases import RECORDS
from transformers import AutoModel

import gistkit
from gistkit.tokenization.words import count_words
from gistkit_cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(monkeypatch, capsys):
    """Runs an example, and gives its variables and the lines that it printed."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return runpy.run_path(str(EXAMPLES / name), run_name="__main__"), capsys.readouterr().out.splitlines()

    return run


def test_every_example_is_run_here():
    assert [file.name for file in EXAMPLES.glob("*.py") if f"test_{file.stem}" not in globals()] == []


def test_summarize(example, save, hub):
    found, lines = example("summarize.py", save())
    assert 0 < count_words(found["result"]["summary_text"]) <= 60
    assert lines[0] == found["result"]["sentences"][0]["text"]


def test_steer(example, save, hub):
    found, lines = example("steer.py", save(guidance_attention=False, num_experts=1))
    assert "native oysters are breeding" in found["steered"]["guidance"][0]
    assert found["plain"]["guidance"] == []
    assert lines[-1].endswith(found["steered"]["summary_text"].splitlines()[-1])


def test_query(example, save, hub):
    found, lines = example("query.py", save("hier_gru"))
    texts = {document["date"]: document["text"] for document in found["documents"]}
    assert [line[11:] in texts[line[:10]] for line in lines] == [True, True]


def test_fine_tune(example, save, hub, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets_config, "HF_DATASETS_CACHE", tmp_path / "cache")
    base = save("seq_copy")
    found, lines = example("fine_tune.py", base, EXAMPLES / "headlines.jsonl", tmp_path / "tuned")
    batch = found["processor"].collate(list(found["data"]))
    with torch.no_grad():
        before, after = (AutoModel.from_pretrained(one)(**batch).loss for one in (base, tmp_path / "tuned"))
    assert after < before
    assert lines[-1].strip()


def test_publish(example, save, hub):
    folder = save("bert_ext")
    found, lines = example("publish.py", folder, "user/model")
    assert hub.repositories["user/model"].private
    assert lines[0].startswith(f"{hub.url}/user/model/commit/")
    assert "\n".join(lines[1:]) == gistkit.pipeline(model=str(folder))(found["text"])[0]["summary_text"]


@pytest.fixture
def local_ray(tmp_path, monkeypatch):
    """Ray on loopback alone. Without a cluster's file in the home folder, it asks which cloud it is in."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    # Two processors for the workers, and one to read and write.
    ray.init("local", num_cpus=3, num_gpus=0, include_dashboard=False, object_store_memory=200 << 20)
    yield
    ray.shutdown()


@pytest.mark.slow
def test_ray_data(example, save, local_ray, tmp_path):
    texts = [*(f"Ship {n} sailed. {RECORDS[n % len(RECORDS)]['document']}" for n in range(31)), None]
    rows = [
        {"id": f"r{n}", "text": text, "question": "Who?" if n % 3 else None} for n, text in enumerate(texts)
    ]
    data, model = tmp_path / "rows.jsonl", save("hier_gru")
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    example("ray_data.py", data, tmp_path / "out", model)
    with pytest.raises(SystemExit):
        main(["predict", str(data), "--model", str(model), "--output", str(tmp_path / "predicted.jsonl")])

    def read(*files):
        return {
            row.pop("id"): row for file in files for row in map(json.loads, file.read_text().splitlines())
        }

    expected = read(tmp_path / "predicted.jsonl")
    results = {name: json.loads(row["result"]) for name, row in read(*(tmp_path / "out").iterdir()).items()}
    assert "error" in results.pop("r31").keys() & expected.pop("r31").keys()
    assert results == expected
    assert len(results) == 31
