"""A run that is stopped goes on to the weights that it would have reached, and replaces nothing unasked."""

import json
import resource

import pytest
import torch
from safetensors.torch import load_file
from tiny.bases import RECORDS

from gistkit.training import train
from gistkit.training.trainer import RecipeTrainer

NOAM = {"schedule": "noam", "rates": [{"match": r"^encoder\.", "learning_rate": 0.01, "warmup_steps": 4}]}
TRAINING = {
    "max_steps": 5,
    "warmup_steps": 2,
    "per_device_train_batch_size": 1,
    "gradient_accumulation_steps": 2,
}


def stop_at(monkeypatch, step):
    """Interrupt the step after `step`. Returns the list of the steps that are begun."""
    original, begun = RecipeTrainer.training_step, []

    def training_step(self, *args, **kwargs):
        begun.append(self.state.global_step)
        if begun.count(step) == 1 and begun[-1] == step:
            raise KeyboardInterrupt
        return original(self, *args, **kwargs)

    monkeypatch.setattr(RecipeTrainer, "training_step", training_step)
    return begun


def assert_same_weights(*folders):
    torch.testing.assert_close(*(load_file(f / "model.safetensors") for f in folders), atol=0, rtol=0)


@pytest.mark.parametrize(
    ("step", "sections"),
    [
        (2, NOAM),  # the end of an epoch
        (3, NOAM | {"lora": {"r": 4}}),
        (3, {"data": {"hold_out": 0.25}, "training": {"metric_for_best_model": "loss"}}),
    ],
    ids=["noam", "lora", "validating"],
)
def test_a_stopped_run_resumes_to_the_same_weights(step, sections, recipe, tmp_path, monkeypatch):
    file = recipe(**sections | {"training": TRAINING | {"save_steps": step} | sections.get("training", {})})
    whole = train(file, [f"training.output_dir={tmp_path / 'whole'}"])
    begun = stop_at(monkeypatch, step)
    with pytest.raises(KeyboardInterrupt):
        train(file)
    assert not (tmp_path / "out").exists()
    cut_short = tmp_path / "out.checkpoints" / f"checkpoint-{step + 1}"
    cut_short.mkdir()
    (cut_short / "trainer_state.json").write_text('{"global_st')
    assert_same_weights(whole, train(file))
    assert begun == sorted(begun)  # it did not start again


def test_batches_grouped_by_length_resume_in_their_order(recipe, write_rows, tmp_path, monkeypatch):
    rows = [
        {**row, "id": f"{row['id']}-{n}", "summary": f"{n} {row['summary']}"} for row in RECORDS for n in "ab"
    ]
    training = {"max_steps": 7, "save_steps": 5, "train_sampling_strategy": "group_by_length"}
    file = recipe(data={"train": write_rows("more.jsonl", rows)}, training=training)
    whole = train(file, [f"training.output_dir={tmp_path / 'whole'}"])
    stop_at(monkeypatch, 5)
    with pytest.raises(KeyboardInterrupt):
        train(file)
    assert_same_weights(whole, train(file))


def test_a_finished_run_takes_no_more_steps_unless_it_is_extended(recipe, tmp_path):
    file = recipe(training={"max_steps": 1})
    first = load_file(train(file) / "model.safetensors")
    torch.testing.assert_close(load_file(train(file) / "model.safetensors"), first, atol=0, rtol=0)
    assert json.loads((train(file, ["training.max_steps=2"]) / "run.json").read_text())["steps"] == 2


def test_another_recipe_or_other_data_may_not_take_over_a_run(recipe, write_rows):
    file = recipe(training={"max_steps": 1})
    train(file)
    with pytest.raises(ValueError, match=r"a run with training\.learning_rate=0\.003, not 0\.1"):
        train(file, ["training.learning_rate=0.1"])
    write_rows("rows.jsonl", RECORDS[:3])
    with pytest.raises(ValueError, match="a run on other data"):
        train(file)
    assert json.loads((train(file, ["overwrite=true"]) / "run.json").read_text())["data"]["train_rows"] == 3


def test_a_new_run_keeps_what_the_user_added_to_the_output(recipe):
    folder = train(recipe(training={"max_steps": 1}, lora={"r": 2}))
    (folder / "results.jsonl").write_text("mine")
    with (folder / "README.md").open("a") as card:
        card.write("My own words.")
    train(recipe(training={"max_steps": 1}, overwrite=True))
    assert (folder / "results.jsonl").read_text() == "mine"
    assert (folder / "README.md").read_text().endswith("My own words.")
    assert not (folder / "adapter").exists()


@pytest.mark.parametrize("share", [0.5, 1.5], ids=["weights", "optimizer"])
def test_a_full_disk_is_named_and_the_run_can_go_on(share, recipe, tmp_path):
    file = recipe(training={"max_steps": 1})
    size = (train(file) / "model.safetensors").stat().st_size
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * size), limits[1]))
        with pytest.raises(OSError, match=r"out\.checkpoints could not be written"):
            train(file, ["training.max_steps=2"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert json.loads((train(file, ["training.max_steps=2"]) / "run.json").read_text())["steps"] == 2


def test_a_users_folder_is_never_replaced(recipe, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="is not empty and holds no run"):
        train(recipe(overwrite=True))
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"
