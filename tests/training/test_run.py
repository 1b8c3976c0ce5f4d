"""What a run of a recipe trains, logs and keeps."""

import json
import math

import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel, AutoProcessor, Seq2SeqTrainingArguments

from gistkit.evaluation import evaluate
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.training import arguments, run, train
from gistkit.training.scoring import RougeMetrics


def report_of(folder):
    return json.loads((folder / "run.json").read_text())


def weights_of(folder):
    return AutoModel.from_pretrained(folder).state_dict()


def changed(before, after):
    assert before.keys() == after.keys()
    return {name for name in before if not torch.equal(before[name], after[name])}


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_the_reported_rouge_is_that_of_the_saved_model(model_type, recipe, saved, write_rows):
    data = {"validation": write_rows("validation.jsonl", RECORDS)}
    folder = train(
        recipe({"path": saved(model_type)}, data, {"max_steps": 2, "per_device_eval_batch_size": 3})
    )
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    assert changed(weights_of(saved(model_type)), model.state_dict())
    texts = []
    for record in RECORDS:
        unlabelled = {key: value for key, value in record.items() if key != "summary"}
        ids = model.generate(**processor.collate([processor.encode_record(unlabelled)]))
        texts.append(processor.decode_prediction(ids[0].tolist(), record))
    expected, validation = evaluate(texts, [r["summary"] for r in RECORDS]), report_of(folder)["validation"]
    assert (validation["rouge1"], validation["words"]) == (expected["rouge1"], expected["words"])
    assert validation["oracle"] is False


def test_training_drops_the_search_that_was_chosen_for_the_old_weights(recipe, tmp_path):
    for part in tiny_model("guided_moe", rank_beams=True, unaided_min_length=40):
        part.save_pretrained(tmp_path / "start")
    config = AutoModel.from_pretrained(train(recipe({"path": str(tmp_path / "start")}))).config
    assert (config.rank_beams, config.unaided_min_length) == (False, None)


def test_the_best_checkpoint_is_kept_not_the_last(recipe, monkeypatch, tmp_path):
    scores = iter([5.0, 10.0, 30.0, 20.0])
    monkeypatch.setattr(RougeMetrics, "__call__", lambda self, output: {"rougeLsum": next(scores)})
    folder = train(recipe(data={"hold_out": 0.25}, training={"max_steps": 3, "eval_steps": 1}))
    assert (report_of(folder)["kept_step"], report_of(folder)["steps"]) == (2, 3)
    best, last = (weights_of(tmp_path / "out.checkpoints" / f"checkpoint-{step}") for step in (2, 3))
    assert not changed(best, weights_of(folder))
    assert changed(last, best)


def test_each_group_follows_its_own_noam_schedule(recipe, tmp_path):
    rates = [{"match": r"^encoder\.", "learning_rate": 0.002, "warmup_steps": 20}]
    train(recipe(training={"learning_rate": 0.1, "warmup_steps": 2}, rates=rates, schedule="noam"))
    optimizer = torch.load(tmp_path / "out.checkpoints" / "checkpoint-4" / "optimizer.pt")
    found = {group["rate"]: group["lr"] for group in optimizer["param_groups"]}  # those of the fifth step
    assert found == pytest.approx({0: 0.002 * 5 * 20**-1.5, 1: 0.1 * 5**-0.5})


def test_smoothing_goes_to_the_model_and_expert_load_to_the_log(recipe):
    training = {"label_smoothing_factor": 0.2, "logging_steps": 2, "eval_steps": 4}
    folder = train(recipe(data={"hold_out": 0.25}, training=training))
    assert AutoModel.from_pretrained(folder).config.label_smoothing == 0.2
    report = report_of(folder)
    for prefix, count in (("", 2), ("eval_", 2)):
        entries = [entry for entry in report["log"] if f"{prefix}loss" in entry]
        assert len(entries) == count
        for entry in entries:
            shares = [entry[f"{prefix}expert_load_{index}"] for index in range(4)]
            assert math.isclose(sum(shares), 1, abs_tol=1e-5)
            assert entry[f"{prefix}expert_load_min"] <= min(shares)
    assert torch.tensor(report["validation"]["expert_load"]).sum(1).tolist() == pytest.approx([1, 1])


def test_oracle_guidance_in_validation_is_asked_for_and_marked(recipe, caplog):
    overrides = ["training.max_steps=1", "overwrite=true"]
    plain = report_of(train(recipe(data={"hold_out": 0.5, "guidance": "oracle"}), overrides))
    assert "oracle" not in caplog.text + plain["validation"]["signature"]
    asked = report_of(train(recipe(data={"hold_out": 0.5, "validation_guidance": "oracle"}), overrides))
    assert "Validation uses oracle guidance" in caplog.text
    assert asked["validation"]["signature"].endswith("guidance:oracle")
    assert asked["validation"]["loss"] != plain["validation"]["loss"]
    logged = {key for entry in asked["log"] for key in entry}
    assert "eval_oracle_rouge1" in logged
    assert "eval_rouge1" not in logged


def test_lora_is_merged_reaches_the_experts_and_is_saved_as_an_adapter(recipe, saved, tmp_path):
    start = saved("guided_moe")
    folder = train(recipe({"path": start}, lora={"r": 4}))
    moved = changed(weights_of(start), weights_of(folder))
    layer = "decoder.layers.0."
    parts = ("guidance_attn.out_proj.weight", "experts.up_proj", "experts.down_proj", "experts.router")
    assert {layer + part for part in parts} <= moved
    assert not [name for name in moved if "norm" in name or "embed" in name or "bias" in name]
    checkpoint = load_file(tmp_path / "out.checkpoints" / "checkpoint-4" / "model.safetensors")
    assert all("lora_" in name or "router" in name for name in checkpoint)

    model = AutoModel.from_pretrained(start)
    model.load_state_dict(load_file(folder / "adapter" / "trained.safetensors"), strict=False)
    merged = PeftModel.from_pretrained(model, folder / "adapter").merge_and_unload()
    torch.testing.assert_close(merged.state_dict(), weights_of(folder))


def test_frozen_parameters_stay_and_are_saved(recipe, saved):
    start = saved("guided_moe")
    folder = train(recipe({"path": start}, freeze=[r"^encoder\."]))
    moved = changed(weights_of(start), weights_of(folder))
    assert {name.split(".")[0] for name in moved} == {"decoder", "lm_head"}
    assert "lm_head.weight" not in moved  # it is the encoder's embeddings


def test_training_leaves_no_trace_in_the_saved_settings(recipe):
    model = {"type": "guided_moe", "base": base_folder("bert"), "config": {"decoder_layers": 1}}
    folder = train(recipe(model | {"generation": {"max_length": 6}}, {"hold_out": 0.25}, {"max_steps": 1}))
    loaded, tokenizer = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder).tokenizer
    assert loaded.config.bos_token_id == tokenizer.cls_token_id
    assert loaded.generation_config.eos_token_id == tokenizer.sep_token_id
    assert (loaded.generation_config.max_length, loaded.generation_config.top_k) == (6, None)


def test_a_time_limit_ends_the_run_with_a_scored_model(recipe):
    report = report_of(train(recipe(data={"hold_out": 0.25}, training={"max_steps": 50}, max_minutes=1e-9)))
    assert (report["steps"], report["planned_steps"]) == (1, 50)
    assert report["validation"]["loss"] > 0


def test_a_cpu_run_says_that_it_drops_mixed_precision(recipe, caplog):
    assert report_of(train(recipe(training={"bf16": True, "max_steps": 1})))["precision"] == "float32"
    assert "bf16 is for a GPU" in caplog.text


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_a_cpu_trains_and_scores_in_bfloat16_on_request(model_type, recipe, saved):
    file = recipe(
        {"path": saved(model_type)}, {"hold_out": 0.25}, {"max_steps": 1, "tf32": True}, cpu_bf16=True
    )
    folder = train(file)
    assert report_of(folder)["precision"] == "bfloat16"
    assert math.isfinite(report_of(folder)["validation"]["loss"])
    assert torch.bfloat16 not in {tensor.dtype for tensor in load_file(folder / "model.safetensors").values()}


def test_the_finished_model_is_pushed_once_and_the_token_is_not_saved(recipe, monkeypatch, tmp_path):
    pushes = []
    monkeypatch.setattr(run, "push", lambda folder, repo, **options: pushes.append((folder, repo, options)))
    hub = {"push_to_hub": True, "hub_model_id": "me/model", "hub_token": "hf_mine", "hub_private_repo": True}
    folder = train(recipe(training={"max_steps": 2, "save_steps": 1, **hub}))
    assert pushes == [(folder, "me/model", {"private": True, "revision": None, "token": "hf_mine"})]
    files = [file for top in tmp_path.glob("out*") for file in top.rglob("*") if file.is_file()]
    assert not [file for file in files if b"hf_mine" in file.read_bytes()]


def test_the_model_is_scored_before_it_trains_and_a_resumed_run_remembers(recipe, saved, write_rows, caplog):
    caplog.set_level("INFO", "gistkit")
    data = {"validation": write_rows("validation.jsonl", RECORDS)}
    path = recipe({"path": saved("guided_moe")}, data, {"max_steps": 2, "per_device_eval_batch_size": 4})
    first = report_of(train(path))
    model, processor = tiny_model("guided_moe")
    loss = model(**processor.collate([processor.encode_record(row) for row in RECORDS])).loss
    before, after = first["before_training"], first["validation"]
    assert before["loss"] == pytest.approx(loss.item(), rel=1e-4)
    assert (
        f"rougeLsum {before['rougeLsum']:.2f} before training and {after['rougeLsum']:.2f} after"
        in caplog.text
    )
    assert f"loss {before['loss']:.3f} before training and {after['loss']:.3f} after" in caplog.text

    longer = report_of(train(path, ["training.max_steps=3"]))
    assert longer["before_training"] == before
    assert [entry["step"] for entry in longer["log"] if "eval_loss" in entry][:3] == [0, 2, 3]


def test_scoring_first_changes_no_weight(recipe, write_rows, tmp_path):
    path = recipe(data={"validation": write_rows("validation.jsonl", RECORDS)}, training={"max_steps": 2})
    unscored = train(path, ["training.eval_on_start=false", f"training.output_dir={tmp_path / 'other'}"])
    assert report_of(unscored)["before_training"] is None
    assert not changed(weights_of(unscored), weights_of(train(path)))


def test_two_gpus_without_a_launcher_train_on_one(recipe, monkeypatch, caplog):
    def with_two_gpus(**values):
        made = Seq2SeqTrainingArguments(**values)
        made._n_gpu = 2  # as it counts them
        return made

    monkeypatch.setattr(arguments, "_checked", dict)
    monkeypatch.setattr(arguments, "Seq2SeqTrainingArguments", with_two_gpus)
    assert report_of(train(recipe()))["epochs"] == 2  # four steps of two rows, not of four
    assert "accelerate launch" in caplog.text
