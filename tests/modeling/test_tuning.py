import pytest
import torch
from tiny.writers import save_tiny_chat, save_tiny_t5
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from gistkit.modeling.kernels import packed_products, tuning
from gistkit.modeling.kernels.packed_products import is_supported

pytestmark = pytest.mark.skipif(not is_supported("float32"), reason="this CPU has no packed products")


@pytest.mark.parametrize(
    ("kind", "save"), [(AutoModelForSeq2SeqLM, save_tiny_t5), (AutoModelForCausalLM, save_tiny_chat)]
)
def test_a_tuned_model_writes_the_same_tokens_and_packs_each_weight_once(kind, save, tmp_path, monkeypatch):
    model = kind.from_pretrained(save(tmp_path))
    ids, packed, pack = torch.tensor([[5, 9, 70, 33, 2]]), [], packed_products.pack
    stock = model.generate(ids, min_new_tokens=8, max_new_tokens=8)
    monkeypatch.setattr(packed_products, "pack", lambda *given, loud: packed.append(1) or pack(*given))
    tuning.tune(model, "float32")
    assert torch.equal(model.generate(ids, min_new_tokens=8, max_new_tokens=8), stock)
    assert len(packed) == sum(isinstance(module, torch.nn.Linear) for module in model.modules())
