"""Greedy search with kept prefixes, batches and drafts gives the tokens of `generate`."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny.writers import save_tiny_chat, save_wide_chat
from transformers import AutoModelForCausalLM, AutoTokenizer

from gistkit.modeling import decoding
from gistkit.modeling.decoding import Decoder
from gistkit.modeling.lookup import Drafter
from gistkit.modeling.progress import watching
from gistkit.request import Request
from gistkit.writing.local_chat import LocalChatWriter

TEXT = [*range(10, 90)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """With six tokens to choose from it repeats itself, so that some drafts are right."""
    model = AutoModelForCausalLM.from_pretrained(save_tiny_chat(tmp_path_factory.mktemp("chat")))
    model.lm_head.weight.data[6:] = 0
    return model


def stock(model, prompt, most):
    return model.generate(torch.tensor([prompt]), max_new_tokens=most, do_sample=False)[
        0, len(prompt) :
    ].tolist()


@pytest.fixture
def passes(model):
    """The number of tokens in each forward pass."""
    sizes = []
    hook = model.get_input_embeddings().register_forward_hook(lambda _, ids, __: sizes.append(ids[0].numel()))
    yield sizes
    hook.remove()


PROMPTS = st.builds(
    lambda n, rest: TEXT[:n] + rest,
    st.sampled_from([0, 7, 30]),
    st.lists(st.integers(3, 8), min_size=1, max_size=12),
)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(PROMPTS, min_size=1, max_size=4), min_size=2, max_size=3),
    st.sampled_from([1, 90, 999]),
    st.integers(1, 14),
)
def test_any_calls_give_stock_tokens_however_small_the_pool(model, calls, slots, most):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "MOST_SLOTS", slots)
        patch.setattr(decoding, "READ_AT_ONCE", 16)
        decoder = Decoder(model, [2])
        for prompts in calls:
            assert decoder.write(prompts, most) == [stock(model, prompt, most) for prompt in prompts]


def test_a_prefix_is_read_once_within_a_call_and_between_calls(model, passes):
    decoder = Decoder(model, [2])
    decoder.write([[*TEXT, 3, 4], [9, 9, 9], [*TEXT, 5, 6, 7]], 1)
    assert passes == [2, 81, 2, 3]
    passes.clear()
    decoder.write([[*TEXT, 8, 8]], 1)
    assert passes == [1, 1]


def test_drafts_save_passes_in_a_batch_too(model, passes):
    written = Decoder(model, []).write([TEXT, TEXT[:9]], 60)
    assert [*map(len, written)] == [60, 60]
    assert len(passes) < 60 and max(passes[2:]) > 2


def test_a_draft_follows_the_longest_match_while_it_is_likely():
    drafter = Drafter([1, 2, 3, 4, 5, 6, 9, 3, 7, 1, 2, 3])
    assert (drafter.guess(0.2), drafter.guess(0.9)) == ([4, 5, 6, 9], [])
    drafter.add(50)
    assert drafter.guess(0.0) == []


def test_nothing_is_kept_from_before_the_model_changed(tmp_path):
    model = AutoModelForCausalLM.from_pretrained(save_tiny_chat(tmp_path))
    decoder = Decoder(model, [2])
    before = decoder.write([TEXT], 8)
    with torch.no_grad():
        model.model.layers[0].self_attn.v_proj.weight.neg_()
    assert before != decoder.write([TEXT], 8) == [stock(model, TEXT, 8)]


@pytest.mark.parametrize(
    ("changes", "own", "search", "fast"),
    [
        ({}, {"do_sample": True, "temperature": 0.6}, {}, True),
        ({}, {"repetition_penalty": 3.0}, {"no_repeat_ngram_size": 2}, True),
        ({}, {"suppress_tokens": [*range(3, 300)]}, {}, False),
        ({}, {}, {"num_beams": 2}, False),
        ({"model_type": "mistral", "sliding_window": 8}, {}, {}, False),
    ],
)
def test_a_writer_follows_every_search_option(tmp_path, changes, own, search, fast):
    folder = save_wide_chat(tmp_path, dtype=torch.float32, **changes)
    model, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    model.generation_config.update(**own)
    turn, seen = [{"role": "user", "content": "The council closed the old bridge."}], []
    with watching(lambda *said: seen.append(said)):
        [reply] = LocalChatWriter(model, tokenizer).reply([turn], 30, Request(search=search))
    ids = tokenizer.apply_chat_template(
        turn, add_generation_prompt=True, return_tensors="pt", return_dict=False
    )
    expected = model.generate(ids, max_new_tokens=30, do_sample=False, **search)[0, ids.shape[1] :]
    assert reply.text == tokenizer.decode(expected, skip_special_tokens=True).strip()
    assert (seen[0] == ("Reading", "")) == fast
    assert seen[-1][0] == "Writing" and len({draft for _, draft in seen}) > 5


def test_the_time_left_is_told_while_a_long_prompt_is_read(model, monkeypatch):
    seconds, seen = iter(range(0, 99, 2)), []
    monkeypatch.setattr(decoding, "READ_AT_ONCE", 20)
    monkeypatch.setattr(decoding, "monotonic", lambda: next(seconds))
    with watching(lambda stage, _: seen.append(stage)):
        Decoder(model, [2]).write([[*TEXT, 3]], 1)
    assert seen == ["Reading", *(f"Reading, about {left} s left" for left in (12, 6, 3))]
