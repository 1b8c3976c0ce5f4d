import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.tokenization.words import count_words, join_sentences, terms, truncate_words


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("It costs $13.2 million - or so .", 6),
        ("a well-known man's", 3),
        ("大桥封闭。", 4),
        ("耗资1320万美元", 6),
        ("पुल बन्द छ।", 3),
        ("=== ---", 0),
    ],
)
def test_count_words(text, count):
    assert count_words(text) == count


@pytest.mark.parametrize(
    ("text", "n", "prefix"),
    [
        ("One, two  three.", 2, "One, two"),
        ("大桥，封闭。", 2, "大桥，"),
        ("One two.", 5, "One two."),
        ("One", 0, ""),
    ],
)
def test_truncate_words(text, n, prefix):
    assert truncate_words(text, n) == prefix


@settings(derandomize=True, deadline=None)
@given(st.text("ab1 .\n桥。") | st.text(), st.integers(0, 8))
def test_truncation_is_a_prefix_that_fills_the_budget(text, n):
    prefix = truncate_words(text, n)
    assert text.startswith(prefix)
    assert count_words(prefix) == min(n, count_words(text))


def test_terms_in_any_script():
    assert terms("The Straße, cafe\u0301!") == ["the", "strasse", "café"]
    assert terms("4路bus。") == ["4", "路", "bus"]
    assert terms("पुरानो पुल।") == ["पुरानो", "पुल"]


@pytest.mark.parametrize(
    ("texts", "joined"),
    [
        (["One.", "", " Two. "], "One. Two."),
        (["他说：“好。”", "4路停运。", "NASA说。"], "他说：“好。”4路停运。NASA说。"),
        (["封闭九个月.", "4路停运."], "封闭九个月.4路停运."),
        (["It shut.", "封闭。"], "It shut. 封闭。"),
    ],
)
def test_join_sentences(texts, joined):
    assert join_sentences(iter(texts)) == joined
