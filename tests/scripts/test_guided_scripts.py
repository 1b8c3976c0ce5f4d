"""The scripts that measure GuidedMoESummarizer, on a tiny BART."""

import json
import sys

import check_gpu
import fit_draft_ranking
import guided_experiments
import pytest
import torch
from tiny.bases import RECORDS, base_folder

from gistkit.modeling.guided_moe.ranking import WordUse
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.records import parse_record


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a script on the records, and gives the rows of its first table by their first cells."""
    data = tmp_path / "rows.jsonl"
    data.write_text("".join(json.dumps(record) + "\n" for record in RECORDS))

    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", ["script", str(data), str(tmp_path / "out"), *arguments])
        script.main()
        lines = capsys.readouterr().out.split("\nReference:")[0].splitlines()
        return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:2] == "| "][2:]

    return run


def test_the_experiments_train_each_variant_and_guide_those_that_can_be(run, tmp_path):
    recipe = [f"model.base={base_folder('bart')}", f"data.folder={tmp_path}", "data.train=[rows.jsonl]"]
    recipe += ["training.max_steps=1", "model.processor.max_source_length=128"]
    recipe += ["model.generation={min_length: 4, max_length: 8}"]
    rows = run(guided_experiments, *recipe, "--extractors", "oracle")
    assert [(variant, guidance, bool(load)) for variant, guidance, *_, load in rows] == [
        ("neither", "none", False),
        ("experts", "none", True),
        ("guidance", "none", False),
        ("guidance", "oracle", False),
        ("both", "none", True),
        ("both", "oracle", True),
        ("key-sentences-only", "oracle", False),
    ]


@pytest.mark.parametrize(("summary", "other"), [("floods", "swans"), ("swans", "floods")])
def test_the_ranking_is_fitted_to_the_words_that_the_references_take(summary, other):
    record = parse_record({"document": "Floods came. Crews left. Swans swam.", "summary": summary})
    use, weights = WordUse(record), fit_draft_ranking.fit([record] * 50)
    assert use.chance(summary[:-1], 1, weights) > 2 * use.chance(other[:-1], 1, weights)


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_the_gpu_check_passes_on_the_cpu(model_type):
    checks = dict(check_gpu.check_model(model_type, torch.device("cpu")))
    assert [claim for claim, holds in checks.items() if not holds] == []
    assert len(checks) >= 2


def test_the_gpu_check_of_a_chat_model_holds_on_the_cpu():
    assert [holds for _, holds in check_gpu.check_chat(torch.device("cpu"))] == [True, True]
