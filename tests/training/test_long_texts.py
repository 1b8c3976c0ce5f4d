"""Documents and references that are longer than the window."""

import json

import pytest
from tiny import tiny_model
from tiny.bases import RECORDS

import gistkit
from gistkit.records import Selection
from gistkit.training import train
from gistkit.training.data import encode, read_data
from gistkit.training.long_texts import fit_to_window
from gistkit.training.recipe import DataSettings

LATE = "The old building will become a clinic."
FILLER = " ".join(f"Worker {n} carried the sack up the hill." for n in range(40))
LONG = {"id": "long", "document": f"The council met on Monday. {FILLER} {LATE}", "summary": FILLER}
SHORT = {"id": "short", "document": "The bridge shut.", "summary": "It shut."}


@pytest.fixture
def likes_the_clinic(monkeypatch):
    def select(record, **budget):
        assert not record.references
        scores = [float("clinic" in sentence.text) for sentence in record.sentences]
        return Selection([len(scores) - 1], scores)

    monkeypatch.setattr("gistkit.pipelines.models.load_extractor", lambda *_, **__: select)


def fitted(model, processor, source, **settings):
    data = DataSettings(train=[source], **settings)
    records, _ = read_data(data, seed=0)
    plain = encode(records, processor, data, training=True)
    return plain, *fit_to_window(records, plain, model, processor, data, "cpu")


def test_a_long_document_keeps_what_summarizing_would_read(write_rows, likes_the_clinic, monkeypatch):
    model, processor = tiny_model("guided_moe")
    processor.max_source_length = 64
    plain, inputs, _ = fitted(model, processor, write_rows("rows.jsonl", [SHORT, LONG]))
    assert inputs[0] == plain[0] and inputs[1]["labels"] == plain[1]["labels"]
    assert LATE in processor.decode_prediction(inputs[1]["input_ids"])

    read, encode_source = [], processor.encode_source
    monkeypatch.setattr(processor, "encode_source", lambda *a: read.append(encode_source(*a)) or read[-1])
    gistkit.pipeline(model=model, processor=processor)(LONG["document"], max_new_tokens=6)
    assert [row["input_ids"] for row in read] == [inputs[1]["input_ids"]]


@pytest.mark.parametrize("model_type", ["guided_moe", "seq_copy"])
def test_what_is_cut_is_counted(write_rows, model_type):
    model, processor = tiny_model(model_type)
    processor.max_source_length, processor.max_target_length = 64, 32
    rows = [SHORT, LONG, {**LONG, "id": "brief", "summary": "It shut."}]
    plain, inputs, counts = fitted(model, processor, write_rows("rows.jsonl", rows), extractor="lead")
    assert counts == {"rows": 3, "documents": 2, "references": 1}
    assert inputs["input_ids"][:] == plain["input_ids"][:]


def test_a_run_reports_what_it_cut(recipe, write_rows, likes_the_clinic, caplog):
    file = recipe(data={"train": write_rows("long.jsonl", [*RECORDS, LONG])}, training={"max_steps": 1})
    folder = train(file, ["model.processor.max_target_length=64"])
    cut = json.loads((folder / "run.json").read_text())["cut"]
    assert cut == {"train": {"rows": 5, "documents": 1, "references": 1}}
    assert "1 of 5 train references are cut to 64 tokens" in caplog.text
