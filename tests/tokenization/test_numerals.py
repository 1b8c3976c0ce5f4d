from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.tokenization.numerals import find_numbers


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("18,000", 18000),
        ("$13.2 million", 13_200_000),
        ("£2bn", 2 * 10**9),
        ("Twenty-one", 21),
        ("two hundred and five", 205),
        ("the ninth", 9),
        ("the fortieth", 40),
        ("9th", 9),
        ("one point five", "1.5"),
        ("1.8万", 18000),
        ("十二", 12),
        ("三千五百万", 35_000_000),
        ("一亿二千万", 120_000_000),
        ("两万五", 25_000),
        ("二〇二四", 2024),
        ("१२", 12),
    ],
)
def test_numbers_are_read_by_value(text, value):
    (number,) = find_numbers(text)
    assert Decimal(value) in number.values


def test_neighbours_stay_apart_and_doubtful_words_are_vague():
    text = "O'Brien, twenty, two sons and both dogs: one of a dozen."
    found = [(text[number.start : number.end], number.vague) for number in find_numbers(text)]
    assert found == [("twenty", False), ("two", False), ("both", True), ("one", True), ("dozen", True)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*"零〇一二两十百千万亿 -.,1", " one", " hundred", " million", " point", " zero", " and"]
        )
    ).map("".join)
)
def test_numbers_lie_in_order_and_never_overlap(text):
    edges = [edge for number in find_numbers(text) for edge in (number.start, number.end)]
    assert edges == sorted(edges)
