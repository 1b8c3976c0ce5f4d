"""Records from any format, their guidance, and the cache of their labels."""

import gzip
import json
import os
from pathlib import Path

import pytest
from datasets import Dataset
from tiny import tiny_model
from tiny.bases import RECORDS

from gistkit.training import data as training_data
from gistkit.training.data import add_guidance, encode, read_data
from gistkit.training.recipe import DataSettings

RENAMED = [{"id": row["id"], "body": row["document"], "gist": row["summary"]} for row in RECORDS]
COLUMNS = {"document": "body", "summary": "gist"}
ORACLE = "The old building will become a clinic."  # of the second record


@pytest.fixture
def settings(write_rows):
    return DataSettings(train=[write_rows("rows.jsonl", RECORDS)])


@pytest.mark.parametrize("name", ["rows.jsonl.gz", "rows.csv", "rows.parquet", "splits/train.parquet"])
def test_every_format_gives_the_same_records(name, tmp_path):
    file = tmp_path / name
    file.parent.mkdir(exist_ok=True)
    if file.suffix == ".gz":
        file.write_bytes(gzip.compress("\n".join(map(json.dumps, RENAMED)).encode()))
    else:
        getattr(Dataset.from_list(RENAMED), f"to_{file.suffix[1:]}")(file)
    records, _ = read_data(DataSettings(str(tmp_path), [name.split("/")[0]], columns=COLUMNS), seed=0)
    found = [(row["id"], row["documents"][0]["text"], *row["references"]) for row in records]
    assert found == [tuple(row.values()) for row in RENAMED]


def test_held_out_rows_are_not_trained_on(settings):
    settings.hold_out = 0.25
    train, validation = read_data(settings, seed=0)
    assert len(validation) == 1
    assert sorted([*train["id"], *validation["id"]]) == sorted(row["id"] for row in RECORDS)


def test_labels_are_computed_in_parallel_and_once(settings, tmp_path, monkeypatch, write_rows):
    original, log = training_data._encode, tmp_path / "processes"

    def logged(processor, row):
        with Path(log).open("a") as stream:
            print(os.getpid(), file=stream)
        return original(processor, row)

    monkeypatch.setattr(training_data, "_encode", logged)
    settings.workers = 2
    write_rows("rows.jsonl", [{**row, "id": f"parallel-{row['id']}"} for row in RECORDS])

    def encoded(**changes):
        _, processor = tiny_model("guided_moe")
        vars(processor).update(changes)
        return encode(read_data(settings, seed=0)[0], processor, settings), processor

    rows, processor = encoded()
    assert processor.decode_prediction(rows[1]["oracle_input_ids"]) == ORACLE
    assert len(log.read_text().split()) == 4
    assert str(os.getpid()) not in log.read_text().split()
    assert encoded()[0].to_list() == rows.to_list()
    assert len(log.read_text().split()) == 4
    assert max(map(len, encoded(max_target_length=5)[0]["labels"])) == 5  # a new setting is not served stale


def test_an_extractor_gives_the_guidance_without_seeing_the_reference(settings, saved, write_rows):
    settings.guidance_sentences = 2
    records = read_data(settings, seed=0)[0]
    write_rows("rows.jsonl", [{**row, "summary": "Something else."} for row in RECORDS])
    first, second = (
        list(add_guidance(rows, saved("bert_ext"), settings, "cpu", training=True)["guidance"])
        for rows in (records, read_data(settings, seed=0)[0])
    )
    assert first == second
    for guidance, record in zip(first, RECORDS, strict=True):
        assert [sentence in record["document"] for sentence in guidance] == [True, True]


@pytest.mark.parametrize(
    ("guidance", "expected"),
    [("oracle", ORACLE), ("lead", "A new library opened in the market square."), ("none", "")],
)
def test_what_the_model_reads_as_guidance_in_training(guidance, expected, settings):
    settings.guidance_sentences = 1
    _, processor = tiny_model("guided_moe")
    records = add_guidance(read_data(settings, seed=0)[0], guidance, settings, "cpu", training=True)
    row = encode(records, processor, settings, oracle=guidance == "oracle")[1]
    assert processor.decode_prediction(row.get("oracle_input_ids", row["guidance_input_ids"])) == expected


def test_the_key_sentences_can_be_the_only_input(settings):
    settings.guidance_only = True
    records = read_data(settings, seed=0)[0]
    row = add_guidance(records, "oracle", settings, "cpu", training=True)[1]
    assert ([document["text"] for document in row["documents"]], row["guidance"]) == ([ORACLE], [])
    with pytest.raises(ValueError, match="'bridge' has no guidance"):
        add_guidance(records, None, settings, "cpu", training=False)


def test_a_hub_set_gives_its_splits(monkeypatch):
    def load(path, name, split, streaming=False):
        assert (path, name, streaming) == ("someone/news", "3.0.0", split == "train")
        rows = {"train": RECORDS[:3], "validation": RECORDS[3:]}[split]
        return Dataset.from_list([{"article": r["document"], "highlights": r["summary"]} for r in rows])

    monkeypatch.setattr("datasets.load_dataset", load)
    sources = ["someone/news"]
    train, validation = read_data(DataSettings(None, sources, sources, "3.0.0", train_limit=2), seed=0)
    assert [row["references"] for row in (*train, *validation)] == [
        [RECORDS[i]["summary"]] for i in (0, 1, 3)
    ]
