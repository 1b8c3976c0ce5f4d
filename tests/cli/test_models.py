import errno
import json
from pathlib import Path

import pytest
from tiny.bases import base_folder

SPREADSHEET = Path(__file__).parents[1] / "inputs" / "spreadsheet.csv"


def test_a_checkpoint_is_converted_and_trained_on_a_spreadsheet(gistkit):
    assert gistkit("convert", base_folder("bart"), "base", "--experts", 2)[:2] == (0, "base\n")
    assert json.loads(Path("base/config.json").read_text())["num_experts"] == 2
    recipe = {
        "model": {"path": "base"},
        "data": {"train": [str(SPREADSHEET)]},
        "training": {"output_dir": "tuned", "max_steps": 9},
    }
    Path("recipe.yaml").write_text(json.dumps(recipe))
    done = gistkit("train", "recipe.yaml", "training.max_steps=1")
    assert done[:2] == (0, "tuned\n"), done.err
    assert Path("tuned/model.safetensors").read_bytes() != Path("base/model.safetensors").read_bytes()
    assert (
        gistkit("predict", SPREADSHEET, "-o", "out.jsonl", "--model", "tuned", "--extractor", "lead").code
        == 0
    )


@pytest.mark.parametrize(
    ("failure", "code"), [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failed_conversion_leaves_no_half_folder(gistkit, monkeypatch, failure, code):
    def fail(*arguments, **options):
        raise failure

    source = base_folder("bart")
    monkeypatch.setattr("transformers.PreTrainedTokenizerBase.save_pretrained", fail)
    assert gistkit("convert", source, "out").code == code
    assert list(Path().iterdir()) == []


def test_a_conversion_does_not_overwrite_its_source(gistkit):
    done = gistkit("convert", base_folder("bart"), base_folder("bart"))
    assert done.code == 2
    assert json.loads(Path(base_folder("bart"), "config.json").read_text())["model_type"] == "bart"
