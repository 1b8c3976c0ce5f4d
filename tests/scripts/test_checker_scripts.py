import math

import numpy as np
import pytest
from measure_checker import Remembering, balanced_accuracy, fit_weights, scores_of
from tiny.judges import Doubting

from gistkit.grounding.head import Head


def test_balanced_accuracy_counts_each_label_alike():
    assert (
        balanced_accuracy(np.array([True, True, True, False, True]), np.array([True] * 3 + [False] * 2)) == 75
    )


def test_a_fit_finds_the_signal_that_tells_the_labels_apart():
    chance = np.random.default_rng(0)
    rows = [{"supported": number % 2 == 0} for number in range(60)]
    found = [np.array([(chance.uniform(), 0, 0, not row["supported"], 0, 1)]) for row in rows]
    weights = fit_weights({"summedits": found, "qags": found}, {"summedits": rows, "qags": rows})
    assert [*(scores_of(found, weights) > 0)] == [row["supported"] for row in rows]
    assert Head(*weights).support(tuple(found[0][0])) == pytest.approx(
        1 / (1 + math.exp(-found[0][0] @ weights))
    )


def test_a_pair_is_read_once_across_runs(tmp_path):
    judge = Doubting("not")
    judge.name, pairs = "some/judge", [("It rains.", "It is wet."), ("It rains.", "It is not wet.")]
    assert [Remembering(judge, tmp_path).read(pairs) for _ in range(2)] == [[0.98, 0.02]] * 2
    assert judge.pairs == pairs
