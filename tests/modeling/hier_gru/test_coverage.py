import numpy as np
import pytest
import torch

from gistkit.modeling.hier_gru import scoring
from gistkit.modeling.hier_gru.configuration import HierGRUConfig


def choose(rows, scores, max_words, sentences=None, fragments=None, weight=0.55):
    words = np.array([row + [0] * (max(map(len, rows)) - len(row)) for row in rows])
    terms = np.array([[*set(row), *[0] * (words.shape[1] - len(set(row)))] for row in rows])
    short = np.zeros(len(rows), bool) if fragments is None else np.array(fragments)
    config, counts = HierGRUConfig(coverage_weight=weight, gain_power=3.0), (words > 0).sum(1)
    columns = map(torch.as_tensor, (scores, terms, counts, short))
    return scoring.choose(config, *columns, (max_words, sentences), torch.as_tensor(words))


def test_a_sentence_with_the_words_of_the_others_comes_before_a_slightly_better_one():
    rows, scores = [[1, 2, 3, 4], [5, 6, 7, 8], [5, 6, 9, 10], [7, 8, 11, 12]], [1.0, 0.95, 0.9, 0.9]
    assert choose(rows, scores, 4) == [1]
    assert choose(rows, scores, 4, weight=0.01) == [0]


def test_words_that_were_said_are_worth_less():
    rows = [[1, 2, 3, 4], [1, 2, 5, 6], [7, 8, 9, 10], [7, 8, 11, 12]]
    assert choose(rows, [1.0, 0.95, 0.92, 0.9], 8) == [0, 2]


def test_when_nothing_fits_the_best_is_given_to_be_cut():
    assert choose([[1, 2, 3], [4, 5, 6]], [0.2, 0.9], 2) == [1]


@pytest.mark.parametrize("seed", range(30))
def test_any_choice_keeps_its_budgets_and_has_no_repeat_or_fragment(seed):
    rng = np.random.default_rng(seed)
    rows = [rng.integers(1, 30, rng.integers(1, 9)).tolist() for _ in range(rng.integers(1, 12))] * 2
    fragments, max_words = rng.random(len(rows)) < rng.random(), int(rng.integers(8, 60))
    chosen = choose(rows, rng.normal(size=len(rows)), max_words, 3, fragments)
    assert 1 <= len({tuple(rows[index]) for index in chosen}) == len(chosen) <= 3
    assert sum(len(rows[index]) for index in chosen) <= max_words
    assert fragments.all() or not fragments[chosen].any()
