import numpy as np
from measure_checker import Remembering, balanced_accuracy
from tiny.judges import Doubting


def test_balanced_accuracy_counts_each_label_alike():
    assert (
        balanced_accuracy(np.array([True, True, True, False, True]), np.array([True] * 3 + [False] * 2)) == 75
    )


def test_a_pair_is_read_once_across_runs(tmp_path):
    judge = Doubting("not")
    judge.name, pairs = "some/judge", [("It rains.", "It is wet."), ("It rains.", "It is not wet.")]
    assert [Remembering(judge, tmp_path).read(pairs) for _ in range(2)] == [[0.98, 0.02]] * 2
    assert judge.pairs == pairs
