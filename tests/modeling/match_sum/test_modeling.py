from itertools import combinations

import pytest
import torch
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel

from gistkit.records import Selection, parse_record
from gistkit.tokenization.words import count_words

BRIDGE = RECORDS[0]


@pytest.fixture
def ranker():
    return tiny_model("match_sum")


@pytest.mark.parametrize("pooling", ["cls", "mean"])
def test_a_score_is_the_cosine_of_two_encodings(pooling):
    model, processor = tiny_model("match_sum", pooling=pooling)
    encoder = AutoModel.from_pretrained(base_folder("bert"))
    texts = ["A storm cut power. Schools stay shut.", "Apple prices rose."]
    states = [encoder(**processor.tokenizer(text, return_tensors="pt"))[0][0] for text in texts]
    cosine = torch.cosine_similarity(*(s[0] if pooling == "cls" else s.mean(0) for s in states), dim=0)
    assert processor.score_candidates(model, texts[0], texts) == pytest.approx([1, cosine.item()], abs=1e-6)
    assert processor.score_candidates(model, texts[0], []) == []


def test_the_end_of_a_long_document_counts(ranker):
    model, processor = ranker
    start, ending = " ".join(record["document"] for record in RECORDS), "Zq xj vw zq xj."
    with_it, without = (
        processor.score_candidates(model, f"{start} {end}", [ending])[0] for end in (ending, "A storm.")
    )
    assert with_it > without


def test_five_sentences_give_twenty_candidates_and_guidance_names_them(ranker):
    _, processor = ranker
    guidance = [sentence.text for sentence in parse_record(BRIDGE).sentences[1:]]
    features = processor.encode_record(BRIDGE | {"guidance": guidance})
    expected = [list(few) for size in (2, 3) for few in combinations(range(1, 6), size)]
    assert features["candidate_sentences"] == expected
    assert 3 in expected[torch.tensor(features["labels"]).argmax()]


def test_the_loss_is_the_sum_of_the_margins_that_are_missed():
    model, processor = tiny_model("match_sum", rank_margin=0.02, reference_margin=0.1)
    batch = processor.collate([processor.encode_record(BRIDGE)])
    batch["labels"] = torch.randperm(20)[None].float()  # 19 is the best, and there are no ties
    output = model(**batch)
    scores = output.logits[0, batch["labels"][0].argsort(descending=True)].tolist()
    reference = processor.score_candidates(model, BRIDGE, [BRIDGE["summary"]])[0]
    pairs = sum(max(0, scores[j] - scores[i] + 0.02 * (j - i)) for i, j in combinations(range(20), 2))
    ceiling = sum(max(0, score - reference + 0.1) for score in scores)
    assert output.loss.item() == pytest.approx((pairs + ceiling) / 20, abs=1e-5)


def test_padding_changes_neither_loss_nor_choice(ranker):
    model, processor = ranker
    short = {"document": "A storm cut the power. Schools stay shut all day.", "summary": "Schools shut."}
    rows = [processor.encode_record(record) for record in (BRIDGE, short)]
    alone = [processor.collate([row]) for row in rows]
    batch = processor.collate(rows)
    parts = sum(model(**one, num_items_in_batch=21).loss for one in alone)
    torch.testing.assert_close(model(**batch).loss, parts)
    assert model.generate(**batch).tolist() == [model.generate(**alone[0])[0].tolist(), [0, 1, -100]]


@pytest.mark.parametrize("sentences", [1, 2, 3, 4, 9])
def test_select_gives_as_many_sentences_as_asked(ranker, sentences):
    model, processor = ranker
    assert len(set(processor.select(model, parse_record(BRIDGE), sentences=sentences).chosen)) == min(
        sentences, 6
    )


@pytest.mark.parametrize("max_words", [8, 15, 30])
def test_select_keeps_a_word_budget(ranker, max_words):
    model, processor = ranker
    record = parse_record(BRIDGE)
    chosen = processor.select(model, record, max_words=max_words).chosen
    assert max_words - 8 < sum(count_words(record.sentences[index].text) for index in chosen) <= max_words


def test_select_returns_the_nearest_candidate_of_the_first_stage(ranker, caplog):
    model, processor = ranker
    record = parse_record(BRIDGE)
    first = Selection([5], [0, 1, 2, 3, 4, 5])
    chosen = processor.select(model, record, sentences=2, first_stage=lambda _: first).chosen
    pairs = list(combinations(range(1, 6), 2))
    texts = [" ".join(record.sentences[index].text for index in pair) for pair in pairs]
    assert (
        tuple(sorted(chosen))
        == max(zip(processor.score_candidates(model, record, texts), pairs, strict=True))[1]
    )
    assert not caplog.text  # the query is the first stage's business

    processor.select(model, record)
    assert "No extractor gives MatchSum a shortlist" in caplog.text
