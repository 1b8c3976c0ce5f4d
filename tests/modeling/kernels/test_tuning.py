import torch
from tiny.writers import save_tiny_t5
from transformers import AutoModelForSeq2SeqLM

from gistkit.modeling.kernels import tuning


def test_a_tuned_t5_keeps_its_tokens(tmp_path):
    model = AutoModelForSeq2SeqLM.from_pretrained(save_tiny_t5(tmp_path))
    ids = torch.arange(3, model.config.vocab_size)[None]
    expected = model.generate(ids, max_length=24)
    tuning.tune(model, "float32")
    assert isinstance(model.lm_head, tuning.TunedLinear)
    assert torch.equal(model.generate(ids, max_length=24), expected)
