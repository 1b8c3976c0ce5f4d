"""What a program holds, given to a pipeline."""

import io
from itertools import count, islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from datasets import Dataset, DatasetDict
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from tiny import tiny_model
from tiny.routers import picking
from transformers.pipelines.pt_utils import KeyDataset

import gistkit
from gistkit.selection.simple import select_lead

FIRSTS = ["The bridge shut.", "Ferries sail hourly.", "Tolls begin soon."]
TEXTS = [first + " Rain fell all day." * (number + 1) for number, first in enumerate(FIRSTS)]
FRAME = pd.DataFrame({"headline": ["a", "b", "c"], "Text": TEXTS, "target": [0, 1, 0]}, index=[7, 8, 9])


class Passage(BaseModel):
    """Like LangChain's Document, this can be iterated, and then gives its fields."""

    page_content: str
    metadata: dict = {}


def refusing(record, **budget):
    if "Refuse" in record.text:
        raise ValueError("It is refused.")
    return select_lead(record, **budget)


@pytest.fixture(scope="module")
def pipe():
    return picking(refusing, sentences=1)


def summaries(results):
    return [result["summary_text"] for result in results]


MANY = {
    "DataFrame": lambda: FRAME,
    "Series": lambda: FRAME["Text"],
    "Series with names": lambda: pd.Series(TEXTS, index=["x", "y", "z"]),
    "records": lambda: FRAME.to_dict("records"),
    "itertuples": lambda: FRAME.itertuples(),
    "Dataset": lambda: Dataset.from_pandas(FRAME),
    "formatted Dataset": lambda: Dataset.from_pandas(FRAME).with_format("pandas"),
    "IterableDataset": lambda: Dataset.from_pandas(FRAME).to_iterable_dataset(),
    "column": lambda: Dataset.from_pandas(FRAME)["Text"],
    "KeyDataset": lambda: KeyDataset(Dataset.from_pandas(FRAME), "Text"),
    "batch": lambda: Dataset.from_pandas(FRAME)[:],
    "batch of arrays": lambda: {"article": np.array(TEXTS), "id": np.arange(3)},
    "Arrow": lambda: pa.Table.from_pandas(FRAME),
    "lists in cells": lambda: pa.table({"documents": [[text, "Go."] for text in TEXTS]}).to_pandas(),
    "page_content": lambda: [Passage(page_content=text) for text in TEXTS],
}
ONE = {
    "row": lambda: FRAME.iloc[0],
    "named tuple": lambda: next(FRAME.itertuples()),
    "dict": lambda: {"text": TEXTS[0]},
    "page_content": lambda: Passage(page_content=TEXTS[0]),
    "documents": lambda: {"documents": TEXTS},
    "retrieved": lambda: {"documents": [SimpleNamespace(page_content=TEXTS[0])]},
}


@pytest.mark.parametrize("kind", MANY)
def test_each_row_is_summarized_in_order(pipe, kind):
    assert summaries(pipe(MANY[kind]())) == FIRSTS == summaries(pipe.stream(MANY[kind](), batch_size=2))


@pytest.mark.parametrize("kind", ONE)
def test_one_row_is_not_taken_for_many(pipe, kind):
    assert summaries(pipe(ONE[kind]())) == FIRSTS[:1]


def test_a_row_without_a_known_column_is_not_summarized_cell_by_cell(pipe):
    row = pd.DataFrame({"headline": ["Shut."], "body": TEXTS[:1]}).iloc[0]
    with pytest.raises(ValueError, match="the columns are 'headline', 'body'"):
        pipe(row)
    assert summaries(pipe(row, columns={"document": "body"})) == FIRSTS[:1]


def test_columns_have_the_command_lines_names_or_the_users():
    model, processor = tiny_model("bert_ext")
    pipe = gistkit.pipeline(model=model, processor=processor, extractor="lead", columns={"document": "body"})
    frame = pd.DataFrame({"id": [4, 5], "body": TEXTS[:2], "text": "No.", "Question": ["When?", pd.NA]})
    records = [result.record for result in pipe(frame)]
    assert [(r.id, r.text, r.query) for r in records] == [(4, TEXTS[0], "When?"), (5, TEXTS[1], None)]
    assert pipe(frame, columns={"document": "text"})[0]["summary_text"] == "No."


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (
            pd.DataFrame({"body": TEXTS}),
            {},
            """are 'body': name one with columns={"document": """,
        ),
        (pd.DataFrame({"text": TEXTS, "article": TEXTS}), {}, "Both 'text' and 'article'"),
        (pd.DataFrame([TEXTS[:2]], columns=["text", "text"]), {}, "Several columns are named 'text'"),
        (FRAME, {"columns": {"query": "asked"}}, "There is no column 'asked'"),
        (FRAME, {"columns": "Text"}, "columns maps each field"),
        (FRAME, {"errors": "ignore"}, 'errors must be "raise" or "return"'),
        (FRAME, {"num_beams": 2}, "has no option num_beams"),
        ({"text": TEXTS, "query": ["Why?"]}, {}, "The columns differ in length: 1, 3"),
        (DatasetDict(test=Dataset.from_dict({"text": TEXTS})), {}, "has the splits test: give one"),
    ],
)
def test_a_fault_of_the_whole_call_always_raises(pipe, inputs, options, message):
    with pytest.raises(ValueError, match=message):
        pipe(inputs, **{"errors": "return"} | options)


@pytest.mark.parametrize("bad", [None, float("nan"), pd.NA, "", " ", 3, "Refuse it."])
def test_an_error_names_its_row_and_the_others_can_complete(pipe, bad):
    texts = [TEXTS[0], bad, TEXTS[2]]
    frame = pd.DataFrame({"text": texts}, index=["a", "b", "c"], dtype=object)
    for inputs, index in ((texts, "1"), (frame, "'b'"), (frame["text"], "'b'")):
        with pytest.raises(ValueError, match=f"^The row at index {index}: "):
            pipe(inputs)
        results = pipe(inputs, errors="return")
        assert summaries(results) == [FIRSTS[0], None, FIRSTS[2]]
        assert ["error" in result for result in results] == [False, True, False]


def test_a_missing_file_is_a_rows_error(pipe, tmp_path):
    with pytest.raises(FileNotFoundError, match="index 1: The file"):
        pipe([TEXTS[0], tmp_path / "gone.txt"])
    assert "does not exist" in pipe([tmp_path / "gone.txt"], errors="return")[0]["error"]


def test_a_file_that_is_given_as_text_or_as_lines_gets_a_notice(pipe, caplog):
    pipe(__file__)
    pipe(io.StringIO("It shut.\nIt opened.\n"))
    assert [message.endswith("give its Path.") for message in caplog.messages] == [True, True]
    caplog.clear()
    pipe([Path(__file__).parents[1] / "inputs" / "clean.txt", "no-such.txt"])
    assert caplog.messages == []


def test_a_stream_reads_only_one_batch_ahead(pipe):
    numbers = count()
    results = pipe.stream((f"Ship {number} sailed. Rain fell." for number in numbers), batch_size=2)
    assert summaries(islice(results, 3)) == ["Ship 0 sailed.", "Ship 1 sailed.", "Ship 2 sailed."]
    assert next(numbers) == 4


def test_a_stream_gives_the_rows_before_a_bad_one(pipe):
    results = pipe.stream([TEXTS[0], "", TEXTS[2]])
    assert next(results)["summary_text"] == FIRSTS[0]
    with pytest.raises(ValueError, match="index 1"):
        next(results)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(texts=st.lists(st.sampled_from([*TEXTS, "", "Refuse it."]), max_size=9), size=st.integers(1, 4))
def test_no_row_depends_on_its_neighbours(pipe, texts, size):
    alone = [pipe([text], errors="return")[0] for text in texts]
    assert pipe(texts, errors="return", batch_size=size) == alone
    assert [*pipe.stream(texts, errors="return", batch_size=size)] == alone
