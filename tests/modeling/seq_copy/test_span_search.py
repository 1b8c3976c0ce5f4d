from itertools import pairwise

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import tiny_model

from gistkit.modeling.seq_copy import span_search
from gistkit.modeling.seq_copy.span_rules import repeats_ngram
from gistkit.tokenization.words import count_words

TEXTS = [
    "The council closed the old Zyx bridge on Monday, after engineers found cracks in two piers.",
    "Prices rose",
    "Qorm, who is 61, says a storm cut the coast road to the coast road",
]


@pytest.fixture(scope="module")
def pair():
    return tiny_model("seq_copy", read_copied=True)


def search(pair, texts=TEXTS, **options):
    model, processor = pair
    return model.generate(**processor(texts, return_tensors="pt"), return_dict_in_generate=True, **options)


def lengths(found):
    return ((found.sequences != 0).sum(-1) - 1).tolist()


def test_the_state_after_a_span_is_the_state_after_feeding_its_tokens(pair, monkeypatch):
    model, processor = pair
    source, first = model.encode(
        **{k: v for k, v in processor(TEXTS[0], return_tensors="pt").items() if k != "word_begins"}
    )
    real, runs = span_search.copy_run, []

    def watched(*arguments):
        runs.append((*arguments[3:], real(*arguments)))
        return runs[-1][-1]

    monkeypatch.setattr(span_search, "copy_run", watched)
    search(pair, TEXTS[0], num_beams=4, min_length=10)
    assert max(int((beam.length - written).max()) for beam, written, _ in runs) > 1
    for beam, _, states in runs:
        for k in (beam.score[0] > -torch.inf).nonzero()[:, 0]:
            size = beam.length[0, k]
            fed = model.read(source, first, beam.tokens[:, k, :size], beam.positions[:, k, :size])
            torch.testing.assert_close(torch.cat(states, -1)[k], torch.cat(fed, -1)[0, -1])


def test_one_beam_takes_the_likeliest_action_at_each_step(pair):
    model, processor = pair
    found = search(pair, TEXTS[0], num_beams=1, no_repeat_ngram_size=0, max_length=40)
    source, first = model.encode(processor(TEXTS[0], return_tensors="pt").input_ids)
    states = model.read(source, first, found.sequences[:, :-1], found.copy_positions[:, :-1])
    scores = model.score_actions(source, torch.cat(states, -1))[0]
    scores[:, :3] = -torch.inf  # padding, the unknown word and the start mark
    begins = found.action_begins[0].nonzero()[:, 0].tolist()
    checked = [(step, end) for step, end in pairwise(begins) if step < 34]
    assert len(checked) > 3
    for step, end in checked:
        start = int(found.copy_positions[0, step])
        span = model.config.output_size + 5 * start + end - step - 1
        assert scores[step].argmax() == (span if start >= 0 else found.sequences[0, step])


@settings(derandomize=True, deadline=None, max_examples=15)
@given(beams=st.integers(1, 4), fewest=st.integers(1, 9), room=st.integers(1, 6), size=st.integers(1, 3))
def test_lengths_and_repeats_are_bounded_in_tokens(pair, beams, fewest, room, size):
    options = {"min_new_tokens": fewest, "max_new_tokens": fewest + room, "no_repeat_ngram_size": size}
    found = search(pair, num_beams=beams, **options)
    for row, length in zip(found.sequences.tolist(), lengths(found), strict=True):
        assert fewest <= length < fewest + room
        assert row[length] == 3 and min(row[:length]) > 3
        ngrams = [tuple(row[n : n + size]) for n in range(length - size + 1)]
        assert len(set(ngrams)) == len(ngrams)


@pytest.mark.parametrize("budget", [1, 3, 6])
def test_max_words_holds_for_the_written_text(pair, budget):
    texts = pair[1].batch_decode(search(pair, max_words=budget).sequences, TEXTS)
    assert all(count_words(text) <= budget for text in texts)


def test_a_share_of_the_source_bounds_each_row(pair):
    sizes = lengths(search(pair, [TEXTS[0] * 2], min_source_share=0.2, max_source_share=0.3, max_length=40))
    assert 6 <= sizes[0] <= 10


def test_spans_can_be_held_to_single_words(pair):
    found = search(pair, max_span_length=1, min_length=8, generated_token_ids=[])
    assert (found.action_begins.sum(-1) - 1).tolist()[0] == lengths(found)[0] >= 8
    assert (found.copy_positions[0] >= 0).sum() == lengths(found)[0]


def test_the_keep_reward_draws_the_search_to_the_words_likely_to_be_kept(monkeypatch):
    keeping = tiny_model("seq_copy", keep_head=True)
    logits = torch.where(torch.isin(torch.arange(18), torch.tensor([4, 5, 6])), 9.0, -9.0)
    monkeypatch.setattr(keeping[0].keep_head, "forward", lambda states: logits[None, :, None])
    found = search(keeping, TEXTS[0], keep_reward=1000.0, keep_threshold=0.5, num_beams=1, max_length=4)
    assert found.copy_positions.tolist() == [[4, 5, 6, -1]]
    assert found.log_probs < 0  # the reward is no part of the probability
    with pytest.raises(ValueError, match="trained with keep_head"):
        search(tiny_model("seq_copy"), keep_reward=1.0)


def test_samples_differ_and_top_one_is_greedy(pair):
    torch.manual_seed(0)
    samples = search(pair, TEXTS[0], do_sample=True, num_return_sequences=5).sequences
    assert len(samples.unique(dim=0)) > 1
    assert search(pair, do_sample=True, top_k=1, no_repeat_ngram_size=0).sequences.equal(
        search(pair, num_beams=1, no_repeat_ngram_size=0).sequences
    )


def test_repeats_are_sought_within_each_rows_length():
    tokens = torch.tensor([[1, 2, 1, 2], [1, 2, 1, 2], [1, 2, 2, 1]])
    assert repeats_ngram(tokens, torch.tensor([4, 3, 4]), 2).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_beam": 2}, "no option num_beam"),
        ({"num_beams": 0}, "at least 1"),
        ({"num_return_sequences": 9}, "exceed"),
    ],
)
def test_a_wrong_option_is_named(pair, options, message):
    with pytest.raises(ValueError, match=message):
        search(pair, **options)
