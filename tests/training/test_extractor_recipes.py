import json

import pytest
from tiny.bases import RECORDS, base_folder

from gistkit.records import parse_record
from gistkit.selection import load_extractor
from gistkit.training import train

STARTERS = ("key-sentences", "key-sentences-full", "match-sum-small")


@pytest.mark.parametrize("name", [*STARTERS, "bert-ext-cnndm", "match-sum-cnndm"])
def test_a_recipe_gives_an_extractor_at_tiny_size(name, write_rows, saved, tmp_path, monkeypatch):
    monkeypatch.setattr("gistkit.selection.extractors.KEY_SENTENCES", saved("bert_ext"))
    rows = write_rows("rows.jsonl", RECORDS)
    overrides = [f"model.base={base_folder('bert')}", "model.revision=null", "model.processor.window=64"]
    overrides += [f"data.train={rows}", f"data.validation={rows}", "data.subset=null"]
    overrides += [f"training.output_dir={tmp_path / 'out'}", "training.max_steps=2", "training.use_cpu=true"]
    if name.startswith("match-sum"):
        overrides += ["data.guidance=lead", "data.validation_guidance=lead"]
    folder = train(name, overrides)

    assert json.loads((folder / "run.json").read_text())["validation"]["rouge1"] > 0
    record = parse_record(RECORDS[0]["document"])
    selection = load_extractor(folder)(record, sentences=2)
    assert len(selection.chosen) == 2
    if name in STARTERS:
        packed = load_extractor(folder / "starter")(record, sentences=2)
        for part, scores in selection.parts.items():
            assert packed.parts[part] == pytest.approx(scores, abs=0.01)
