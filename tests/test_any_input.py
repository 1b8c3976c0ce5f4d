"""What holds for every model, whatever the text."""

import tracemalloc
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from tiny.bases import RECORDS

from gistkit.display import render_page
from gistkit.grounding.tracing import Tracer
from gistkit.pipelines.abstractive import AbstractivePipeline
from gistkit.pipelines.extractive import ExtractivePipeline
from gistkit.pipelines.headline import HeadlinePipeline
from gistkit.records import parse_record
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import count_words, has_word

PIPELINES = {
    "guided_moe": AbstractivePipeline,
    "bert_ext": ExtractivePipeline,
    "match_sum": ExtractivePipeline,
    "hier_gru": ExtractivePipeline,
    "seq_copy": HeadlinePipeline,
}
ODD = [*"\0\r\t\x85\u200b\u200d\u202e\u0301\ufeff\ud800\U0010ffffİßﬃ²½Ⅷ😀。桥ा", "\r\n", "\n\n", "\x1b[31m"]
MARKS = ["<s>", "</s>", "<mask>", "[SEP]", "[CLS]", "<unk>", "=" * 20, "1.8", "Mr. ", '"']
PROSE = ["The bridge shut. ", "Repairs will cost 4 million pounds", " and ", ". ", " ", "x" * 120]
TEXTS = st.lists(
    st.sampled_from(ODD + MARKS) | st.sampled_from(PROSE) | st.text(max_size=5), max_size=14
).map("".join)
each_model = pytest.mark.parametrize("model_type", PIPELINES)


@cache
def summarizer(model_type):
    model, processor = tiny_model(model_type)
    processor.languages = None
    return PIPELINES[model_type](model.eval(), processor, device="cpu")


def is_record(row):
    with suppress(ValueError):
        return parse_record(row) is not None
    return False


@each_model
@settings(derandomize=True, deadline=None, max_examples=20)
@given(text=TEXTS, other=TEXTS)
@example(text="".join(ODD + MARKS), other="".join(ODD + MARKS))
def test_no_text_crashes_a_processor(model_type, text, other):
    row = {"document": text, "query": f"a{other}", "guidance": [other], "summary": f"{other}a"}
    assume(is_record(row))
    processor = summarizer(model_type).processor
    batch = processor.collate([processor.encode_record(row), processor.encode_record(RECORDS[0])])
    assert summarizer(model_type).model(**batch).loss.isfinite()


@each_model
@settings(derandomize=True, deadline=None, max_examples=12)
@given(texts=st.lists(TEXTS, min_size=1, max_size=2), budget=st.integers(1, 12))
@example(texts=["".join(ODD + MARKS)], budget=3)
@example(texts=["", "=" * 100_000 + "\n" + RECORDS[0]["document"]], budget=1)
def test_budgets_hold_and_offsets_slice_the_given_text(model_type, texts, budget):
    assume(is_record({"documents": texts}))
    record = parse_record({"documents": texts})
    (result,) = summarizer(model_type)(record, max_words=budget)
    assert 0 < count_words(result["summary_text"]) <= budget
    known = {(s.document, s.start, s.end): s.text for s in record.sentences}
    for entry in result["sentences"]:
        for source in entry["sources"]:
            place = document, start, end = source["document"], source["start"], source["end"]
            cited = clean_text(texts[document][start:end])
            assert 0 <= start < end <= len(texts[document])
            if source.get("copied"):
                assert cited.casefold() in entry["text"].casefold()
            else:
                assert cited == known[place]
                assert has_word(cited)
            if result["method"] == "extractive":
                assert cited.startswith(entry["text"].strip("…"))
    assert render_page([(result, record)]).encode()


@each_model
def test_a_batch_gives_what_single_calls_give(model_type):
    rows = [*RECORDS[:3], "Closed.", "It shut. It opens in May."]
    alone = [summarizer(model_type)(row, max_words=12)[0] for row in rows]
    assert summarizer(model_type)(rows, max_words=12, batch_size=5) == alone


@pytest.mark.parametrize("unit", ["x", "ab ", "桥", "Ab cd. "])
def test_memory_is_linear_in_an_endless_line(unit):
    def peak(size):
        tracemalloc.start()
        Tracer(parse_record(unit * (size // len(unit))).sentences).trace("Ab shut 3.")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(100)
    assert peak(16_000) < 5 * peak(4_000)
