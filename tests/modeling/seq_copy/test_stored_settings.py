"""Folders and recipes that have `guarded` or `cut_penalty` still work. Neither setting has an effect."""

import json

from stored_models import STORED
from tiny.bases import RECORDS
from tiny.seq_copy import SIZES

import gistkit
from gistkit.modeling.loading import load
from gistkit.modeling.registry import build

GUARDED = STORED / "release-0.1.0" / "headline"
TEXT = "On Monday, the council closed the old bridge after engineers found deep cracks in two of its piers."


def copied(model, processor):
    found = model.generate(**processor(TEXT, return_tensors="pt"), return_dict_in_generate=True)
    return found.copy_positions[0, :-1].tolist()


def test_a_guarded_folder_runs_and_saves_again(tmp_path):
    assert json.loads((GUARDED / "processor_config.json").read_text())["guarded"]
    model, processor = load(GUARDED, "cpu")
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    assert "guarded" not in json.loads((tmp_path / "processor_config.json").read_text())
    assert copied(*load(tmp_path, "cpu")) == copied(model, processor)
    [result] = gistkit.pipeline(model=GUARDED)(TEXT, max_words=9)
    assert 1 <= len(result["summary_text"].split()) <= 9


def test_a_guarded_folder_copies_no_word_twice():
    positions = copied(*load(GUARDED, "cpu"))
    assert positions and positions == sorted(set(positions))


def test_a_recipe_with_both_keys_builds_a_model():
    config = SIZES | {"initial_generation": {"cut_penalty": 1.0, "min_length": 3}}
    assert len(copied(*build("seq_copy", config=config, processor={"guarded": True}, records=RECORDS))) >= 3
