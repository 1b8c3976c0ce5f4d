"""The one method that runs rows, and the length that a request resolves to."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny.routers import running

from gistkit.records import parse_record
from gistkit.request import Length, Request
from gistkit.results import in_order

HUNDRED_WORDS = parse_record("The old bridge is shut. " * 20)


def shouting(batches, most=8, failure=torch.OutOfMemoryError):
    def summarize(rows):
        if len(rows) > most:
            raise failure
        if any("refuse" in row["document"] for row in rows):
            raise ValueError("It is refused.")
        batches.append([row["document"] for row in rows])
        return [{"summary_text": row["document"].upper()} for row in rows]

    return summarize


@pytest.mark.parametrize("failure", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")])
def test_a_batch_too_large_for_the_device_is_halved(failure):
    outcomes = in_order(running(shouting([], 2, failure))([*"abcdefg"]))
    assert [outcome.result["summary_text"] for outcome in outcomes] == [*"ABCDEFG"]
    too_large = running(shouting([], 0, failure))(["a", "b"])
    assert [type(outcome.result) for outcome in too_large] == [MemoryError] * 2


def test_rows_of_like_length_share_a_batch_and_bad_ones_come_first():
    batches = []
    outcomes = running(shouting(batches), 2)(["a", "long text one", "", "b", "long text two"])
    assert next(outcomes).number == 2 and batches == []
    assert [outcome.number for outcome in outcomes] == [0, 3, 1, 4]
    assert batches == [["a", "b"], ["long text one", "long text two"]]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from(["a", "a b", "a b c", "", "refuse"]), max_size=12),
    st.integers(1, 4),
    st.sampled_from([None, 1, 2]),
)
def test_every_row_gets_its_own_outcome_once(texts, size, window):
    outcomes = in_order(running(shouting([]), size)(texts, window=window))
    found = [None if isinstance(one.result, ValueError) else one.result["summary_text"] for one in outcomes]
    assert found == [None if text in ("", "refuse") else text.upper() for text in texts]


@pytest.mark.parametrize(
    ("options", "usual", "length"),
    [
        ({}, None, Length(0, None, None)),
        ({"max_words": 30}, None, Length(0, None, 30)),
        ({"words": 50}, 20, Length(44, 50, 61)),
        ({"words": 50, "max_words": 40}, None, Length(32, 36, 40)),
        ({"words": 500}, None, Length(88, 100, 610)),  # A text is not padded.
        ({}, 60, Length(0, 60, None)),
        ({"sentences": 2}, None, Length(0, None, None)),
        ({"sentences": 2}, 60, Length(0, 40, None)),
        ({"sentences": 4}, None, Length(100, 80, None)),
    ],
)
def test_a_length_is_resolved_into_the_least_the_aim_and_the_most(options, usual, length):
    assert Request(**options).length(HUNDRED_WORDS, usual) == length
