from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.routers import picking

from gistkit.pipelines.extractive import ExtractivePipeline
from gistkit.quotations import quoted
from gistkit.selection.simple import select_lead
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import count_words, has_word, truncate_words

DOCUMENTS = [record["document"] for record in RECORDS]
BOTH = pytest.mark.parametrize("model_type", ["bert_ext", "match_sum"])


@cache
def extractive(model_type="bert_ext", **parts):
    return ExtractivePipeline(*tiny_model(model_type), device="cpu", **parts)


def first_four_words(record, indices):
    return [
        quoted(record.sentences[i]) | {"text": truncate_words(record.sentences[i].text, 4)} for i in indices
    ]


@BOTH
def test_sentences_come_in_reading_order_and_cite_their_place(model_type):
    documents = [f"\ufeff  {text}".replace(" the ", "  the\u00ad ") for text in DOCUMENTS]
    [result] = extractive(model_type)({"documents": documents}, sentences=4)
    places = [
        (s["document"], s["start"], s["end"]) for entry in result["sentences"] for s in entry["sources"]
    ]
    assert len(places) == 4
    assert places == sorted(places)
    assert result["summary_text"] == " ".join(clean_text(documents[d][a:b]) for d, a, b in places)


@BOTH
def test_a_batch_equals_single_calls(model_type):
    summarize = extractive(model_type)
    assert summarize(DOCUMENTS, batch_size=3) == [summarize(text)[0] for text in DOCUMENTS]


def test_scores_cover_every_sentence_and_explain_the_choice():
    [result] = extractive()(DOCUMENTS[0], sentences=1, scores=True)
    assert " ".join(row["text"] for row in result["scores"]) == DOCUMENTS[0]
    assert max(result["scores"], key=lambda row: row["score"])["text"] == result["summary_text"]


def test_when_no_sentence_fits_the_best_is_cut_with_a_notice(caplog):
    [result] = picking(select_lead)(DOCUMENTS[0], max_words=3)
    assert result["summary_text"] == "The council closed…"
    assert result["sentences"][0]["truncated"]
    assert "No whole sentence fits" in caplog.text


@pytest.mark.parametrize(
    ("max_words", "summary"),
    [
        (12, "The council closed the Engineers found cracks in Buses will use the"),
        (10, "The council closed the Engineers found cracks in two piers."),  # room left restores a whole one
        (100, DOCUMENTS[0]),
    ],
)
def test_shortening_fits_more_sentences(max_words, summary):
    summarize = picking(select_lead, first_four_words, sentences=6)
    assert (
        summarize(DOCUMENTS[0], max_words=max_words, shorten=True)[0]["summary_text"].split()
        == summary.split()
    )


STORY = (
    "The council closed the bridge. Somebody sold ice creams nearby. "
    "Cracks split stone piers overnight. Stone piers split along cracks."
)


def test_of_news_the_sentences_with_its_main_words_are_kept():
    summarize = picking(select_lead, first_four_words, shorten=True, kind="news")
    assert "ice creams" in summarize(STORY, max_words=9, sentences=3)[0]["summary_text"]
    expected = "The council closed the bridge. Cracks split stone piers"
    assert summarize(STORY, max_words=9)[0]["summary_text"] == expected


@given(st.integers(1, 320))
@settings(derandomize=True, deadline=None, max_examples=20)
def test_a_shortened_summary_fits_and_says_nothing_twice(max_words):
    summarize = picking(select_lead, first_four_words, shorten=True)
    [result] = summarize(" ".join([STORY] * 12), max_words=max_words)
    texts = [entry["text"] for entry in result["sentences"]]
    assert 0 < len(result["summary_text"].split()) <= max_words
    assert len(set(texts)) == len(texts)


def test_what_is_not_read_is_said(caplog):
    extractive()(DOCUMENTS[0], query="cost")
    assert "does not read the query" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [({"shorten": True}, "needs the headline model"), ({"newest_first": True}, "no recency score")],
)
def test_an_option_that_cannot_work_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        (extractive() if "shorten" in options else picking(select_lead))(DOCUMENTS[0], **options)


@BOTH
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    text=st.lists(st.text() | st.sampled_from(DOCUMENTS), max_size=5).map(" ".join), limit=st.integers(1, 40)
)
def test_any_text_gives_a_summary_within_budget(model_type, text, limit):
    assume(has_word(clean_text(text)))
    [result] = extractive(model_type)(text, max_words=limit)
    assert 0 < count_words(result["summary_text"]) <= limit
    for entry in result["sentences"]:
        [source] = entry["sources"]
        assert clean_text(text[source["start"] : source["end"]]).startswith(entry["text"].strip("…"))
