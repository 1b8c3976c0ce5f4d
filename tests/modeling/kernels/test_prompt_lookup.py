from types import SimpleNamespace

import pytest
import torch
from tiny.writers import save_tiny_t5
from transformers import AutoModelForSeq2SeqLM

from gistkit.modeling.kernels import tuning
from gistkit.modeling.pretrained import load_writer

GREEDY = {"do_sample": False, "max_new_tokens": 20}


def test_there_is_no_drafting_where_transformers_has_none(tmp_path):
    model, _ = load_writer(save_tiny_t5(tmp_path))
    tuning.tune(model, "float32")
    assert tuning.drafting(model, 1, GREEDY)
    assert not tuning.drafting(model, 2, GREEDY)
    assert not tuning.drafting(model, 1, GREEDY | {"num_beams": 2})


@pytest.mark.parametrize(
    "search", [{"max_length": 24}, {"max_length": 9, "min_length": 9, "no_repeat_ngram_size": 3}]
)
def test_t5_drafts_from_its_source_and_keeps_its_tokens(tmp_path, search):
    model = AutoModelForSeq2SeqLM.from_pretrained(save_tiny_t5(tmp_path))
    ids = torch.arange(3, model.config.vocab_size)[None]  # Any token that it writes can be continued.
    expected, widths = model.generate(ids, **search), []
    assert not tuning.drafting(model, 1, search)
    tuning.tune(model, "float32")
    model.lm_head.register_forward_hook(lambda _, __, logits: widths.append(logits.shape[1]))
    assert torch.equal(model.generate(ids, **search, **tuning.drafting(model, 1, search)), expected)
    assert max(widths) == 6


def test_a_draft_stops_before_the_limit_and_holds_no_end():
    config = SimpleNamespace(prompt_lookup_num_tokens=5, max_length=6, _eos_token_tensor=torch.tensor([1]))
    lookup = tuning.SourceLookup(torch.tensor([[7, 8, 9, 10, 11, 12, 1]]), config)
    drafts = [lookup.get_candidates(torch.tensor([[0, last]]))[0].tolist() for last in (7, 11, 99)]
    assert drafts == [[[0, 7, 8, 9, 10]], [[0, 11, 12]], [[0, 99]]]
