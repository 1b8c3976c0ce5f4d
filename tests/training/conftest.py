import gc
import json

import datasets
import pytest
import yaml
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.getbasetemp() / "datasets"
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", cache)
    monkeypatch.setenv("HF_DATASETS_CACHE", str(cache))


@pytest.fixture(autouse=True)
def quick_collections():
    """The trainer collects garbage, which takes longer than a tiny run if it must visit every library."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def write_rows(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return str(tmp_path / name)

    return write


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The folder of a tiny model of a type."""

    def save(model_type):
        folder = tmp_path_factory.getbasetemp() / f"saved-{model_type}"
        if not folder.exists():
            for part in tiny_model(model_type):
                part.save_pretrained(folder)
        return str(folder)

    return save


@pytest.fixture
def recipe(tmp_path, write_rows):
    """Writes a recipe: four steps on four records into `tmp_path / "out"`, by default of a guided BART."""

    def write(model=None, data=(), training=(), **sections):
        upcycled = {"num_experts": 4, "guidance_attention": True, "dropout": 0.1}
        guided = {"type": "guided_moe", "base": base_folder("bart"), "config": upcycled}
        defaults = {
            "output_dir": str(tmp_path / "out"),
            "max_steps": 4,
            "per_device_train_batch_size": 2,
            "learning_rate": 0.003,
            "use_cpu": True,
            "disable_tqdm": True,
        }
        values = {
            "model": model or guided | {"generation": {"max_length": 8}},
            "data": {"train": write_rows("rows.jsonl", RECORDS), **dict(data)},
            "training": defaults | dict(training),
        }
        (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(values | sections))
        return tmp_path / "recipe.yaml"

    return write
