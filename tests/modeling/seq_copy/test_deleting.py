"""A model with a pretrained encoder, which copies in order and reads a word budget."""

import json
import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from stored_models import STORED, outputs
from tiny import tiny_model
from tiny.bases import base_folder
from tiny.seq_copy import DELETING
from transformers import AutoModel

from gistkit.modeling.seq_copy.processing import _draw_budgets
from gistkit.modeling.seq_copy.span_rules import SpanRules, SpanSettings
from gistkit.tokenization.words import count_words

TEXTS = [
    "The council closed the old Zyx bridge on Monday, after engineers found cracks in two piers.",
    "Prices rose",
    "Qorm, who is 61, says a storm cut the coast road to the coast road",
]
LINES = ["The council closed the old Zyx bridge", "council closed Zyx bridge", "council closed"]


@pytest.fixture(scope="module")
def pair():
    return tiny_model("seq_copy", pretrained=True, **DELETING)


def test_the_encoder_starts_from_the_base(pair):
    base = AutoModel.from_pretrained(base_folder("bert")).state_dict()
    assert all(tensor.equal(base[name]) for name, tensor in pair[0].encoder.state_dict().items())


@pytest.mark.parametrize("budget", [None, 5, 30])
def test_a_beams_score_is_the_forward_pass_under_its_budget(pair, budget):
    model, processor = pair
    inputs = processor(TEXTS, return_tensors="pt")
    found = model.generate(**inputs, max_words=budget, min_words=4, return_dict_in_generate=True)
    targets = {
        "labels": found.sequences.masked_fill(found.sequences == model.config.pad_token_id, -100),
        "copy_positions": found.copy_positions,
        "action_begins": found.action_begins,
    }

    def scores(words):
        return model(**inputs, **targets, budgets=torch.full([3], words)).action_log_probs.sum(-1)

    torch.testing.assert_close(scores(budget or 0), found.log_probs, atol=1e-4, rtol=1e-5)
    assert not torch.allclose(scores(8), found.log_probs, atol=1e-4)


@settings(derandomize=True, deadline=None, max_examples=12)
@given(budget=st.integers(1, 20), beams=st.integers(1, 4))
def test_lines_keep_their_order_and_both_bounds(pair, budget, beams):
    model, processor = pair
    options = {"max_words": budget, "num_beams": beams, "return_dict_in_generate": True}
    found = model.generate(**processor(TEXTS, return_tensors="pt"), **options)
    for row in found.copy_positions:
        assert (row[row >= 0].diff() > 0).all()
    assert all(count_words(line) <= budget for line in processor.batch_decode(found.sequences, TEXTS))


@pytest.mark.parametrize(("budget", "sizes"), [(4, [4, 2, 4]), (3, [3, 2, 3])])
def test_min_words_holds_where_the_source_and_the_budget_allow(pair, budget, sizes):
    model, processor = pair
    ids = model.generate(**processor(TEXTS, return_tensors="pt"), min_words=4, max_words=budget, num_beams=64)
    assert [*map(count_words, processor.batch_decode(ids, TEXTS))] == sizes


def test_padding_changes_no_line(pair):
    model, processor = pair
    batch = model.generate(**processor(TEXTS, return_tensors="pt"), max_words=6)
    for row, text in zip(batch, TEXTS, strict=True):
        alone = model.generate(**processor(text, return_tensors="pt"), max_words=6)
        assert row[row != 0].tolist() == alone[0].tolist()


@given(st.sets(st.integers(1, 30), min_size=1, max_size=6), st.integers(0, 99))
@settings(derandomize=True)
def test_each_reference_is_the_longest_that_fits_its_budget(sizes, seed):
    sizes = sorted(sizes, reverse=True)
    for number, budget in _draw_budgets(sizes, random.Random(seed)):
        assert sizes[number] == max(size for size in sizes if size <= (budget or 99))


def test_a_tiny_model_learns_a_line_for_each_budget():
    model, processor = tiny_model("seq_copy", pretrained=True, **DELETING)
    rows = [{"document": TEXTS[0], "references": LINES}, {"document": TEXTS[1], "summary": "Prices rose"}]
    batch = processor.collate([*map(processor.encode_for_loss, rows)])
    optimizer = torch.optim.Adam(
        [p for n, p in model.named_parameters() if not n.startswith("encoder.")], 0.02
    )
    for _ in range(50):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    inputs = processor(TEXTS[0], return_tensors="pt")
    lines = [model.generate(**inputs, max_words=int(budget))[0] for budget in batch.budgets[0, 1:]]
    assert [processor.decode(line, TEXTS[0]).lower() for line in lines] == [line.lower() for line in LINES]


def test_it_trains_in_bfloat16(pair):
    model, processor = pair
    batch = processor(TEXTS[0], LINES[0], return_tensors="pt")
    with torch.autocast("cpu", torch.bfloat16):
        loss = model(**batch).loss
    assert loss.item() == pytest.approx(model(**batch).loss.item(), rel=0.05)


def test_a_stored_one_gives_its_stored_outputs():
    folder = STORED / "seq-copy-pretrained"
    expected = json.loads((folder / "expected.json").read_text())
    found = outputs(folder, expected["record"])
    assert found["generated"] == expected["generated"]
    assert found["loss"] == pytest.approx(expected["loss"], rel=1e-4)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"in_order": True, "max_span_length": 0}, "in_order needs a model that copies"),
        ({"max_budget": -1}, "max_budget must be 0"),
        ({"encoder_config": {"num_hidden_layers": 1}}, "name one as the base"),
        ({"pretrained": True, "word_dropout": 0.1}, "for a model without a base"),
    ],
)
def test_settings_that_cannot_work_are_refused(config, message):
    with pytest.raises(ValueError, match=message):
        tiny_model("seq_copy", **config)


@pytest.mark.parametrize("budget", [2, 4, None])
def test_the_reward_ahead_is_that_of_the_best_words_that_fit(pair, budget):
    model, processor = pair
    source, _ = model.encode(
        **{k: v for k, v in processor("a b c d e", return_tensors="pt").items() if k != "word_begins"}
    )
    search = SpanSettings(num_beams=2, keep_reward=10.0, keep_threshold=0.5, max_words=budget)
    rules = SpanRules.build(model.config, search, source, None, torch.tensor([[0.9, 0.1, 0.6, 0.8, 0.7]]))
    found = rules.reward_ahead(words=torch.tensor([[0, 1, 2, 1]]), cursor=torch.tensor([[0, 1, 4, 5]]))
    assert found[0].tolist() == pytest.approx([7, 3, 0, 0] if budget == 2 else [10, 6, 2, 0], abs=1e-5)
