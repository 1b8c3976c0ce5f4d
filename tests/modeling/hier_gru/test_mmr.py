import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.modeling.hier_gru import scoring
from gistkit.modeling.hier_gru.configuration import HierGRUConfig


def choose(scores, terms, words=None, fragments=None, max_words=None, sentences=None, **config):
    term_ids = torch.tensor([[*row, *[0] * (max(map(len, terms)) - len(row))] for row in terms])
    columns = (torch.tensor(words or [10] * len(terms)), torch.tensor(fragments or [False] * len(terms)))
    config = HierGRUConfig(**config)
    return scoring.choose(config, torch.tensor(scores), term_ids, *columns, (max_words, sentences))


def test_lambda_trades_the_score_against_overlap():
    terms = [[1, 2, 3, 4], [1, 2, 5, 6], [7, 8, 9, 10]]
    assert choose([1.0, 0.9, 0.8], terms, sentences=2, mmr_lambda=1.0) == [0, 1]
    assert choose([1.0, 0.9, 0.8], terms, sentences=2, mmr_lambda=0.7) == [0, 2]


def test_covered_counts_what_several_sentences_have_said_together():
    terms = [[1, 2, 3, 4, 20], [5, 6, 7, 8, 21], [1, 2, 5, 6], [3, 4, 9, 10]]
    scores = [1.0, 0.99, 0.6, 0.5]
    assert choose(scores, terms, sentences=3, redundancy="nearest") == [0, 1, 2]
    assert choose(scores, terms, sentences=3, redundancy="covered") == [0, 1, 3]


@pytest.mark.parametrize("repeat", [[1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 3, 4, 5, 6, 7, 9], [2, 3]])
def test_a_repeat_a_near_repeat_and_a_part_are_never_taken(repeat):
    terms = [[1, 2, 3, 4, 5, 6, 7, 8], repeat, [11, 12]]
    assert choose([1.0, 0.9, 0.1], terms, sentences=3, mmr_lambda=1.0) == [0, 2]


def test_the_last_room_goes_to_a_good_short_sentence_but_not_to_a_poor_one():
    terms, words = [[1], [2], [3]], [10, 10, 5]
    assert choose([1.0, 0.9, 0.8], terms, words, max_words=15) == [0, 2]
    assert choose([1.0, 0.9, 0.1], terms, words, max_words=15) == [0]


def test_when_nothing_fits_the_best_comes_alone():
    assert choose([0.2, 0.9], [[1], [2]], max_words=3) == [1]


def test_fragments_are_taken_only_for_want_of_others():
    assert choose([1.0, 0.1], [[1], [2]], fragments=[True, False], sentences=2) == [1]
    assert choose([1.0, 0.1], [[1], [2]], fragments=[True, True], sentences=2) == [0, 1]


SENTENCES = st.tuples(st.floats(-1, 1), st.sets(st.integers(1, 12), min_size=1), st.integers(1, 30))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(SENTENCES, min_size=1, max_size=12), st.integers(1, 80), st.integers(1, 6), st.floats(0, 1))
def test_any_choice_is_within_both_budgets_without_repeats(rows, max_words, sentences, mmr_lambda):
    scores, terms, words = zip(*rows, strict=True)
    chosen = choose(scores, terms, words, max_words=max_words, sentences=sentences, mmr_lambda=mmr_lambda)
    assert 1 <= len(chosen) <= sentences
    assert len(chosen) == 1 or sum(words[index] for index in chosen) <= max_words
    assert len({frozenset(terms[index]) for index in chosen}) == len(chosen)
