import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from tiny.bases import RECORDS
from torch.nn.utils.rnn import pad_sequence

from gistkit.pipelines.abstractive import AbstractivePipeline
from gistkit.tokenization.words import count_words

BRIDGE, STORM = RECORDS[0]["document"], RECORDS[2]["document"]
CLOSED, COST = "The council closed the old bridge on Monday.", "Repairs will cost 4 million pounds."
SAYS = {
    BRIDGE: f"{CLOSED} Repairs will cost 9 million pounds. A ferry will carry walkers.",
    STORM: "A storm cut power to nine villages. Click for apple cider prices. Schools stay shut.",
}
FILLER = " ".join(f"Crew {n} met at gate {n * 7} on day {n * 3}." for n in range(200))


@pytest.fixture(scope="module")
def summarize():
    """A tiny model that has learnt two summaries by heart."""
    model, processor = tiny_model("guided_moe", num_experts=1, guidance_attention=False)
    batch = processor(list(SAYS), text_target=list(SAYS.values()), return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(80):
        optimizer.zero_grad()
        model.train()(**batch).loss.backward()
        optimizer.step()
    model.generation_config.update(max_length=60, min_length=8)
    return AbstractivePipeline(model.eval(), processor, device="cpu")


@pytest.fixture
def read(summarize, monkeypatch):
    """The text that the model was last given, and the part of it that was steered."""
    seen = {}
    generate = summarize.model.generate

    def spy(**inputs):
        ids, decode = inputs["input_ids"], summarize.processor.decode_prediction
        seen.update(text=decode(ids[0]), steered=decode(ids[inputs["steering_mask"] > 0]))
        seen["delay"] = inputs["steering_delay"].item()
        return generate(**inputs)

    monkeypatch.setattr(summarize.model, "generate", spy)
    return seen


def test_each_sentence_has_its_sources_and_its_unsupported_facts(summarize):
    [result] = summarize(BRIDGE)
    assert result["summary_text"] == SAYS[BRIDGE]
    first_sources = [entry["sources"][0] for entry in result["sentences"]]
    assert [BRIDGE[source["start"] : source["end"]] for source in first_sources[:2]] == [CLOSED, COST]
    assert [entry["unsupported"] for entry in result["sentences"]] == [[], ["9 million"], []]


def test_an_invented_sentence_is_dropped(summarize):
    assert summarize(STORM)[0]["summary_text"] == "A storm cut power to nine villages. Schools stay shut."


@pytest.mark.parametrize(
    "limit", [{"max_words": 12}, {"max_length": 16}, {"max_new_tokens": 15}, {"sentences": 1}]
)
def test_a_limit_keeps_whole_sentences(summarize, limit):
    assert summarize(BRIDGE, **limit)[0]["summary_text"] == CLOSED


@settings(derandomize=True, max_examples=8, deadline=None, phases=["generate"])
@given(st.integers(2, 20), st.sampled_from(list(SAYS)))
def test_any_budget_holds_and_gives_something(summarize, max_words, text):
    summary = summarize(text, max_words=max_words)[0]["summary_text"]
    assert 1 <= count_words(summary) <= max_words
    assert summary.endswith(".")


def test_min_length_keeps_its_meaning_in_tokens(summarize):
    summary = summarize(BRIDGE, min_length=17, max_length=19)[0]["summary_text"]
    assert summary.startswith(f"{CLOSED} Repairs")
    assert summary.endswith(".")
    assert 17 <= len(summarize.processor.tokenizer(summary)["input_ids"]) + 1 <= 19


@pytest.mark.parametrize("text", ["Hello", COST, f"{COST} {COST}"])
def test_a_single_sentence_comes_back(summarize, text):
    assert summarize(text)[0]["summary_text"] == text.removeprefix(f"{COST} ")


@pytest.mark.parametrize("options", [{}, {"max_words": 9}, {"guidance": "pounds, power"}])
def test_batched_equals_single(summarize, options):
    texts = [STORM, COST, BRIDGE, "It rained. Then it stopped."]
    assert summarize(texts, **options) == [summarize(text, **options)[0] for text in texts]


@pytest.fixture
def ranking(summarize, monkeypatch):
    """A model that ranks its beams: a late detail, then the main point. Gives the minimum lengths used."""
    processor, minimums = summarize.processor, []
    beams = processor(BRIDGE, text_target="A ferry will carry walkers.")["labels"]
    beams += processor(BRIDGE, text_target=CLOSED)["labels"]

    def generate(input_ids, logits_processor, num_return_sequences=1, **settings):
        minimums.extend(logits_processor[-1].least)
        rows = [[processor.decoder_start_token_id, *ids] for ids in beams[:num_return_sequences]]
        return pad_sequence([*map(torch.tensor, rows)] * len(input_ids), batch_first=True, padding_value=1)

    monkeypatch.setattr(summarize.model, "generate", generate)
    monkeypatch.setattr(summarize.model.generation_config, "num_beams", 2)
    monkeypatch.setattr(summarize.model.config, "rank_beams", True)
    monkeypatch.setattr(summarize.model.config, "unaided_min_length", 5)
    return minimums


@pytest.mark.parametrize("options", [{}, {"guidance": [COST], "guidance_strength": 0}])
def test_an_unaided_summary_is_the_best_beam_from_a_lower_minimum(summarize, ranking, options):
    assert summarize(BRIDGE, **options)[0]["summary_text"] == CLOSED
    assert ranking == [5]


@pytest.mark.parametrize(
    "options",
    [{"guidance": [COST]}, {"query": "Cost?"}, {"max_words": 50}, {"sentences": 2}, {"num_beams": 2}],
)
def test_any_other_summary_is_the_likeliest_beam(summarize, ranking, options):
    answer = "Repairs will cost 4 million pounds. " * ("query" in options)  # which the model passed over
    assert summarize(BRIDGE, **options)[0]["summary_text"] == f"{answer}A ferry will carry walkers."
    assert ranking == [8]


def test_guided_and_unaided_records_share_a_batch(summarize, ranking):
    results = summarize([{"document": BRIDGE, "guidance": [COST]}, BRIDGE])
    assert [result["summary_text"] for result in results] == ["A ferry will carry walkers.", CLOSED]
    assert ranking == [8, 5]


def test_guidance_is_reported_as_the_sentences_that_it_steered(summarize, read):
    assert summarize(BRIDGE, guidance=["cost of repairs"])[0]["guidance"] == [COST]
    assert read == {"text": BRIDGE, "steered": COST, "delay": 0}


@pytest.mark.parametrize(
    ("options", "delay"),
    [({}, 1), ({"sentences": 1}, 0), ({"query": "What will it cost?"}, 0), ({"min_length": 20}, 0)],
)
def test_only_a_summary_with_room_and_no_query_opens_unsteered(summarize, read, options, delay):
    summarize(BRIDGE, guidance=[COST], **{"min_length": 50, **options})
    assert read["delay"] == delay


def test_a_query_brings_a_late_fact_of_a_long_input_into_the_window(summarize, read):
    [result] = summarize({"documents": [FILLER, f"{FILLER} {COST}"]}, query="What will the repairs cost?")
    assert result["guidance"][0] == COST
    assert COST in read["steered"]


def test_a_long_text_is_read_from_all_over_unless_truncation_is_asked(summarize, read):
    text = " ".join(f"Zq{n} xv{n}." for n in range(80)) + f" {BRIDGE} The old bridge will cost the council."
    summarize(text)
    assert CLOSED in read["text"]
    summarize(text, truncation=True)
    assert text.startswith(read["text"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (BRIDGE, {"max_word": 5}, "no option max_word"),
        (BRIDGE, {"guidance_strength": -1}, "guidance_strength"),
        (BRIDGE, {"max_words": 0}, "max_words"),
        ("市议会周一关闭了老桥。工程师发现了裂缝。", {}, "reads only English"),
        (" \n", {}, "no text"),
    ],
)
def test_bad_input_is_refused(summarize, text, options, message):
    with pytest.raises(ValueError, match=message):
        summarize(text, **options)
