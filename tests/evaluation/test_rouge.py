from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from gistkit.evaluation.rouge import ROUGE_TYPES, score_rows

INPUTS = Path(__file__).parents[1] / "inputs"
ORACLE = RougeScorer(list(ROUGE_TYPES), use_stemmer=True)
WORDS = ["the", "Bridge", "bridges", "closing", "closed", "$13.2", "city's", "café", "a", "piers,"]
LINE = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
LINES = st.lists(LINE, min_size=2, max_size=4).map("\n".join)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(LINES, LINES)
def test_english_equals_rouge_score(prediction, reference):
    scores = score_rows([prediction], [reference])
    for kind, expected in ORACLE.score(reference, prediction).items():
        ours = [scores[kind + suffix][0] for suffix in ("_precision", "_recall", "")]
        assert ours == pytest.approx([100 * value for value in expected])


def test_text_without_newlines_is_split_for_lsum():
    scores = score_rows(
        ["Shops will stay open. The bridge closes."], ["The bridge closes. Shops will stay open."]
    )
    assert scores["rougeLsum"][0] == 100
    assert scores["rougeL"][0] == pytest.approx(100 * 4 / 7)


def test_several_references_are_averaged():
    assert score_rows(["red fox"], [["red fox", "red hen"]])["rouge1"][0] == 75


@pytest.mark.parametrize("name", ["nepali.txt", "chinese.txt", "clean.txt"])
def test_any_script_scores_100_against_itself(name):
    text = (INPUTS / name).read_text(encoding="utf-8")
    assert all(values[0] == 100 for values in score_rows([text], [text]).values())


def test_each_row_gets_its_own_tokenizer():
    scores = score_rows(["今天天气", "the β cells are closing"], ["今天下雨", "the β cell is closed for now"])
    assert scores["rouge1"][0] == 50
    assert scores["rouge1_precision"][1] == 75  # stemmed, and the Greek letter dropped, as rouge-score does


def test_the_tokenizer_can_be_forced():
    assert score_rows(["thé"], ["thè"])["rouge1"][0] == 100
    assert score_rows(["thé"], ["thè"], tokenizer="unicode")["rouge1"][0] == 0


@pytest.mark.parametrize("prediction", ["", " \n", "...", "\udc80"])
def test_an_empty_prediction_scores_zero(prediction):
    assert all(values[0] == 0 for values in score_rows([prediction], ["The bridge closes."]).values())


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        (["a"], ["a", "b"], "1 predictions but 2 references"),
        ([], [], "no predictions"),
        (["a"], [[]], "Row 1 has no reference"),
        ([None], ["a"], "not text"),
        ("ab", "ab", "must be lists"),
    ],
)
def test_refusals(predictions, references, message):
    with pytest.raises(ValueError, match=message):
        score_rows(predictions, references)
