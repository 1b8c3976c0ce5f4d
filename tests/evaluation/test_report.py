import json

import numpy as np
import pytest

from gistkit import evaluation
from gistkit.evaluation import compare, evaluate
from gistkit.evaluation.bootstrap import interval, paired_difference
from gistkit.evaluation.joining import join_by_id


def test_report_values():
    report = evaluate(["red fox red fox", ""], ["red fox", "a hen"], ["the red fox ran", "hens"])
    assert report["rouge1"] == pytest.approx(100 / 3)
    assert (report["rouge1_precision"], report["rouge1_recall"]) == (25, 50)
    assert report["intervals"]["rouge1"] == pytest.approx([0, 200 / 3])
    assert (report["repeated_1grams"], report["repeated_3grams"]) == (50, 0)
    assert (report["novel_1grams"], report["novel_2grams"]) == (0, pytest.approx(100 / 3))
    assert (report["words"], report["reference_words"], report["rows"], report["empty"]) == (2, 2, 2, 1)
    assert report["signature"].startswith("gistkit-rouge:1|refs:1|multi:mean|tok:english|")
    assert json.loads(json.dumps(report)) == report


def test_the_interval_agrees_with_the_standard_error():
    values = np.random.default_rng(1).normal(40, 10, 400)
    margin = 1.96 * values.std() / 20
    assert interval(values) == pytest.approx((values.mean() - margin, values.mean() + margin), abs=0.1)
    assert interval(values) == interval(values)


def test_pairing_finds_a_gain_far_smaller_than_the_spread():
    random = np.random.default_rng(2)
    base = random.normal(40, 15, 200)
    gain = paired_difference(base + random.normal(0.5, 1, 200), base)
    assert 0.2 < gain.low < gain.mean < gain.high < 0.8
    assert gain.p_value < 0.01


def test_no_difference_is_not_significant():
    assert paired_difference([1, 2, 3], [1, 2, 3]).p_value == 1
    assert paired_difference([1, 2, 3, 4], [2, 1, 4, 3]).p_value == 1
    assert paired_difference([5], [1]).p_value == 1
    with pytest.raises(ValueError, match="same rows"):
        paired_difference([1, 2], [1])


def test_compare_is_first_minus_second():
    result = compare(["red fox"] * 3, ["red hen"] * 3, ["red fox"] * 3)["rouge1"]
    assert (result["other"], result["mean"], result["low"], result["high"]) == (50, 50, 50, 50)


def test_join_ignores_order_and_the_ids_type():
    pairs = join_by_id([{"id": 2}, {"id": "007"}], [{"id": "007"}, {"id": "2"}])
    assert [(left["id"], right["id"]) for left, right in pairs] == [("007", "007"), (2, "2")]


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        ("a", "ab", "'b' is missing from the predictions"),
        ("abc", "a", "'b', 'c' are missing from the references"),
        ("aa", "a", "Duplicate id 'a' in the predictions"),
        ("a", "aa", "Duplicate id 'a' in the references"),
    ],
)
def test_join_refusals(left, right, message):
    with pytest.raises(ValueError, match=message):
        join_by_id([{"id": key} for key in left], [{"id": key} for key in right])


@pytest.mark.parametrize("references", [["red hen"], [["red fox", "a hen"]]])
def test_the_metric_works_as_a_class_and_by_path(references, tmp_path, monkeypatch):
    import evaluate as library

    from gistkit.evaluation.metric import GistkitRouge

    monkeypatch.setattr(library.config, "HF_EVALUATE_OFFLINE", True)
    loaded = library.load(evaluation.METRIC_PATH, cache_dir=str(tmp_path))
    for metric in (GistkitRouge(keep_in_memory=True), loaded):
        report = metric.compute(predictions=["red fox"], references=references, documents=["a fox"])
        assert (report["rouge1"], report["novel_1grams"]) == (50, 50)
