import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.modeling.guided_moe.ranking import WordUse, expected_overlaps
from gistkit.records import parse_record

FLOOD = "Floods closed the bridge. Crews inspected the bridge. Shops opened late. Swans swam past."
RECORD = parse_record(FLOOD)


def test_a_words_features_are_its_count_and_its_places():
    features = WordUse(RECORD).features("bridg", 2)
    earliness = 1 / 3 + 1 / 4
    expected = (1, math.log(14), math.log(2.5), math.log(earliness + 0.01), math.log(2), 0, 0, 0)
    assert features == pytest.approx(expected)


def test_the_overlap_is_the_f1_of_the_words_chances(monkeypatch):
    monkeypatch.setattr(WordUse, "chance", lambda self, word, times, weights: 0.5 / times)
    ranking = {"weights": [], "summary_terms": 7}
    assert expected_overlaps(RECORD, ["Floods, flooding, swans.", ""], ranking) == [
        2 * (0.5 + 0.25 + 0.5) / (3 + 7),
        0,
    ]


def test_the_subject_beats_a_late_detail_and_that_an_invention():
    subject, detail, invention = expected_overlaps(
        RECORD, ["Floods closed bridge.", "Swans swam past.", "Zebras ate cake."]
    )
    assert subject > detail > invention


def test_saying_it_twice_gains_nothing():
    once, twice = expected_overlaps(RECORD, [FLOOD, f"{FLOOD} {FLOOD}"])
    assert once > twice


def test_each_document_has_its_own_opening():
    first, second = expected_overlaps(
        parse_record({"documents": ["Floods came. Crews left.", "Swans swam."]}),
        ["Floods came.", "Swans swam."],
    )
    assert first == second


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(), st.text())
def test_any_summary_of_any_text_has_a_score(text, summary):
    [overlap] = expected_overlaps(parse_record(f"Floods {text}"), [summary])
    assert 0 <= overlap <= 1
