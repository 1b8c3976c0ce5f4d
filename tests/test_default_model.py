"""The default model, with its real weights."""

import random
from pathlib import Path

import pytest
from transformers import AutoModelForSeq2SeqLM

import gistkit
from gistkit.modeling.guided_moe.ranking import expected_overlaps
from gistkit.modeling.loading import DEFAULT_BASE, DEFAULT_REVISION
from gistkit.records import parse_record
from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import count_words

pytestmark = pytest.mark.slow

ARTICLE = (Path(__file__).parents[1] / "examples" / "article.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def summarize():
    return gistkit.pipeline("abstractive", device="cpu")


def test_it_writes_the_tokens_of_stock_bart(summarize):
    stock = AutoModelForSeq2SeqLM.from_pretrained(DEFAULT_BASE, revision=DEFAULT_REVISION, dtype="float32")
    batch = summarize.processor.tokenizer(ARTICLE[:900], return_tensors="pt")
    search = {"min_length": 20, "max_length": 32}
    assert summarize.model.generate(**batch, **search).tolist() == stock.generate(**batch, **search).tolist()


def test_guidance_adds_its_subject_to_the_main_point(summarize):
    wordings = [[], ["oysters"], ["Shellfish are breeding on the reef again."]]
    plain, *steered = summarize([{"document": ARTICLE, "guidance": guidance} for guidance in wordings])
    assert "oysters" not in plain["summary_text"]
    for result in steered:
        assert "oysters" in result["summary_text"]
        assert "bridge" in result["summary_text"] or "crossing" in result["summary_text"]


def test_the_unaided_summary_can_expect_more_overlap_than_the_likeliest_beam(summarize):
    texts = [summarize(ARTICLE, **search)[0]["summary_text"] for search in ({}, {"min_length": 40})]
    ranked, likeliest = expected_overlaps(parse_record(ARTICLE), texts)
    assert ranked > likeliest


def test_a_small_budget_gives_a_whole_sentence(summarize):
    summary = summarize(ARTICLE, max_words=12)[0]["summary_text"]
    assert 4 <= count_words(summary) <= 12
    assert summary.endswith(".")


def test_a_short_text_is_not_padded(summarize):
    text = "The pool closes on Friday for repairs. It will open again in May."
    assert summarize(text)[0]["summary_text"] in text


def test_a_query_finds_a_fact_late_in_ten_thousand_words(summarize):
    fact = "The key to the archive is kept by the caretaker in room 214."
    pool = [sentence.text for sentence in split_sentences(ARTICLE)]
    sentences = random.Random(0).choices(pool, k=11_000 * len(pool) // count_words(ARTICLE))
    sentences.insert(-30, fact)
    documents = [" ".join(sentences[:200]), " ".join(sentences[200:])]
    [result] = summarize({"documents": documents}, query="Where is the key to the archive?")
    [entry] = [entry for entry in result["sentences"] if "room 214" in entry["text"]]
    source = entry["sources"][0]
    assert documents[source["document"]][source["start"] : source["end"]] == fact
