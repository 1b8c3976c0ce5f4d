import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.hier_gru import STARTER_STYLE

from gistkit.modeling.hier_gru.features import (
    FEATURE_SETS,
    OPENING,
    SIMILARITY,
    SURFACE,
    TERM_FEATURES,
    SentenceTable,
)
from gistkit.pipelines.extractive import ExtractivePipeline
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words

INPUTS = Path(__file__).parents[2] / "inputs"
TEXTS = [record["document"] for record in RECORDS]


@pytest.fixture(scope="module")
def summarize():
    return ExtractivePipeline(*tiny_model("hier_gru", **STARTER_STYLE), device="cpu")


def column(name, documents, query=None, **options):
    table = SentenceTable(parse_record({"documents": documents}))
    return table.surface(query, **options)[:, SURFACE.index(name)]


def test_tfidf_is_a_documents_tf_times_idf_for_each_word():
    rare, common = math.log(1 + 2 / 2), math.log(1 + 2 / 3)
    expected = np.array([(2 * 2 / 3 * rare + 1 / 3 * common) / 3, (common / 2 + rare / 2) / 2])
    assert column("tfidf", ["Ferry ferry bridge.", "Bridge storm."]) == pytest.approx(
        expected / expected.max()
    )


def test_length_is_best_at_the_mean():
    texts = [" ".join(["Word"] * size) + "." for size in (2, 6, 10)]
    assert column("length", texts) == pytest.approx([1 / 3, 1, 0.6])


@pytest.mark.parametrize(
    ("dates", "newest_first", "ages"),
    [
        (["2024-01-01", "2024-06-01", "2020-01-01"], False, [0.5, 0, 1]),
        (["2024-01-01", None, "2024-06-01"], True, [1, 0.5, 0]),
        ([None] * 3, False, [0, 0, 0]),
        ([None] * 3, True, [0, 0.5, 1]),
    ],
)
def test_age_goes_by_the_rank_of_the_date(dates, newest_first, ages):
    documents = [{"text": "Some news.", "date": date} for date in dates]
    assert column("age", documents, newest_first=newest_first).tolist() == ages


def test_the_score_is_the_weighted_parts_times_recency():
    model, processor = tiny_model("hier_gru", **STARTER_STYLE)
    selection = processor.select(model, {"documents": TEXTS, "query": "power"}, newest_first=True)
    part = {name: np.array(values) for name, values in selection.parts.items()}
    expected = (0.5 * part["neural"] + 0.25 * part["tfidf"] + 0.25 * part["length"]) * part["recency"]
    assert selection.scores == pytest.approx(expected, abs=1e-6)
    assert part["recency"][[0, -1]] == pytest.approx([1, 0.8])


def test_of_two_reports_of_one_fact_the_newer_is_cited():
    summarize = ExtractivePipeline(*tiny_model("hier_gru", neural_weight=0.0), device="cpu")
    old = {"text": "The storm cut power to nine coastal villages on Monday night.", "date": "2024-03-01"}
    new = {"text": "On Monday night, a storm cut power to nine coastal villages.", "date": "2024-03-02"}
    (entry,) = summarize({"documents": [old, new]}, query="storm")[0]["sentences"]
    assert entry["sources"][0]["document"] == 1


def test_positives_have_the_highest_rouge_2(summarize):
    row = summarize.processor.encode_record(RECORDS[0])
    assert row["labels"].tolist() == [3, 0]
    assert row["gains"].argmax() == 3


def test_without_a_query_the_centroid_is_asked():
    texts = ["The bridge has cracked piers.", "Cracked piers close the bridge.", "Apples ripen early."]
    similarity = column("query", texts)
    assert min(similarity[:2]) > similarity[2]


def test_a_short_answer_is_not_a_fragment_but_an_echo_is():
    table = SentenceTable(
        parse_record("The gate code is 4471. Yes, fine. Gate code? Repairs will start next week.")
    )
    assert table.fragments(None).tolist() == [False, True, True, False]
    table = SentenceTable(parse_record("Gate code: 4471. Yes, fine. Repairs will start next week."))
    assert table.fragments("gate code").tolist() == [False, True, False]


@pytest.mark.parametrize("text", ["Word", "It is. So it is.", "桥", "1 2 3", TEXTS[0]])
@pytest.mark.parametrize("query", [None, "the", "zebra", "老桥"])
@pytest.mark.parametrize("feature_set", FEATURE_SETS)
def test_features_are_finite_for_any_text(text, query, feature_set):
    features = SentenceTable(parse_record(text), feature_set).features(query)
    assert features.shape[1] == FEATURE_SETS[feature_set]
    assert np.isfinite(features).all()


MEETING = "Ann Lee: The ferry is late. It broke down.\nBob: Take the bus then.\nAnn Lee: No bus runs today."


def test_a_query_can_name_a_speaker():
    table = SentenceTable(parse_record(MEETING), 2)
    assert table.features("What did Ann Lee say?")[:, 45].tolist() == [1, 1, 0, 1]
    assert table.features("What did Ann Lee say?")[:, 46].tolist() == [0, 0, 1, 0]
    assert not table.features("What is late?")[:, 45:47].any()


def test_the_named_features_are_where_they_are_said_to_be():
    table = SentenceTable(parse_record({"documents": [MEETING, "Bob: A storm came. It went."]}), 2)
    known, unknown = table.features("Bob ferry"), table.features("Fähre kaputt")
    assert (known[:, OPENING] == 1).tolist() == [True, False, False, False, True, False]
    assert known[:, SIMILARITY] / known[:, SIMILARITY].max() == pytest.approx(
        table.surface("Bob ferry")[:, 0]
    )
    known[:, TERM_FEATURES] = 0
    assert known == pytest.approx(unknown)


def test_the_summary_is_in_reading_order_and_cites_its_documents(summarize):
    (result,) = summarize({"documents": TEXTS * 2}, query="old building", sentences=8, scores=True)
    places = [
        (s["document"], s["start"], s["end"]) for entry in result["sentences"] for s in entry["sources"]
    ]
    texts = [(TEXTS * 2)[document][start:end] for document, start, end in places]
    assert places == sorted(places)
    assert result["summary_text"] == " ".join(texts)
    assert len(set(texts)) == 8
    assert len(result["scores"]) == 42
    assert set(result["scores"][0]["parts"]) == {"neural", "query", "tfidf", "length", "recency"}


@pytest.mark.parametrize("name", ["chinese", "chinese-ascii-stops"])
def test_chinese_is_counted_in_characters_and_joined_without_spaces(summarize, name):
    (result,) = summarize((INPUTS / f"{name}.txt").read_text("utf-8"), max_words=90)
    assert len(result["sentences"]) > 1
    assert 45 < count_words(result["summary_text"]) <= 90
    assert result["summary_text"] == "".join(entry["text"] for entry in result["sentences"])


def test_a_budget_that_no_sentence_fits_cuts_the_best_and_says_so(summarize, caplog):
    (result,) = summarize(RECORDS[0], max_words=2)
    assert count_words(result["summary_text"]) == 2
    assert "cut short" in caplog.text


def test_a_blank_query_and_an_unreadable_date_are_refused(summarize):
    with pytest.raises(ValueError, match="query is blank"):
        summarize(TEXTS[0], query="  ")
    with pytest.raises(ValueError, match="someday"):
        summarize({"documents": [{"text": TEXTS[0], "date": "someday"}]})


def test_the_arrays_grow_linearly_with_the_sentences(summarize):
    def peak(count):
        text = "\n".join(f"Bridge {i} needs repairs soon." for i in range(count))
        tracemalloc.start()
        summarize.processor.select(summarize.model, parse_record(text, query="bridge"), max_words=50)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(2000) < 5 * peak(500)


def test_a_special_token_in_a_text_or_query_is_plain_text(summarize):
    processor = summarize.processor
    batch = processor("The bridge [SEP] is shut.", query="bridge [SEP] repairs")
    for ids in (batch["input_ids"][0][0], batch["query_input_ids"][0]):
        assert ids.count(processor.tokenizer.sep_token_id) == 1
