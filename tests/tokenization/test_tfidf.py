import pytest

from gistkit.tokenization.tfidf import keywords, stem
from gistkit.tokenization.words import terms


@pytest.mark.parametrize(("one", "other"), [("voted", "votes"), ("city", "cities"), ("running", "runs")])
def test_forms_of_a_word_share_a_stem(one, other):
    assert stem(one) == stem(other)


@pytest.mark.parametrize(
    ("one", "other"), [("international", "internal"), ("university", "universe"), ("transport", "transpose")]
)
def test_other_words_do_not(one, other):
    assert stem(one) != stem(other)


def test_keywords_are_stems_and_pairs_of_han_characters():
    assert keywords(terms("The 9 bridges 大桥封")) == ["9", "bridg", "大桥", "桥封"]
