import math

import pytest
from rouge_score.rouge_scorer import RougeScorer

from gistkit.tokenization.oracle import Overlap, greedy_oracle, soft_oracle

TEXTS = [
    "Shops fear a quiet spring.",
    "Repairs will cost 4 million pounds.",
    "The council closed the old bridge on Monday.",
    "The council closed the old bridge, the mayor said.",
    "Walkers get ferries.",
]
REFERENCE = "The council closed the old bridge on Monday. Repairs will cost 4 million."


@pytest.mark.parametrize("index", range(5))
def test_a_sentence_scores_the_mean_of_rouge_1_and_2(index):
    scores = RougeScorer(["rouge1", "rouge2"]).score(REFERENCE, TEXTS[index])
    expected = (scores["rouge1"].fmeasure + scores["rouge2"].fmeasure) / 2
    assert Overlap(TEXTS, REFERENCE)([[index]]) == pytest.approx([expected])


def test_a_word_said_twice_matches_only_as_often_as_the_reference_says_it():
    # Words: 2 of 4 and 2 of 2, so F1 is 2/3. Pairs: 1 of 2 and 1 of 1, the same.
    assert Overlap(["a b", "a b"], "a b")([[0, 1]]) == pytest.approx([2 / 3])


def test_the_greedy_oracle_stops_when_nothing_helps():
    assert greedy_oracle(TEXTS, REFERENCE) == [1, 2]
    assert greedy_oracle(TEXTS, REFERENCE, limit=1) == [2]
    assert greedy_oracle(["今天下雨。", "老桥周一关闭。"], "老桥关闭") == [1]


@pytest.mark.parametrize("reference", ["Zebras graze", "", "..."])
def test_an_unrelated_reference_labels_nothing(reference):
    assert greedy_oracle(TEXTS, reference) == []
    assert soft_oracle(TEXTS, reference) == [0] * 5


def test_soft_labels_are_a_softmax_over_summaries():
    assert soft_oracle(["a b", "c d"], "a b", size=1, temperature=1) == pytest.approx(
        [math.e / (math.e + 1), 1 / (math.e + 1)]
    )
    assert soft_oracle(TEXTS, REFERENCE, size=2, temperature=1e-4) == pytest.approx([0, 1, 1, 0, 0])


def test_twins_share_a_soft_label_and_a_late_sentence_is_found():
    texts = [f"Filler number {n} here." for n in range(100, 140)] + [TEXTS[1], TEXTS[2], TEXTS[2]]
    labels = soft_oracle(texts, REFERENCE, size=2)
    assert labels[-3:] == pytest.approx([1, 0.5, 0.5], abs=0.01)
    assert sum(labels) == pytest.approx(2)
