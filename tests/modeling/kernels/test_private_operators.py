"""A build of torch that lacks an operator, or has changed it, still gives the right summary."""

import pytest
import torch
from tiny.guided_moe import batch_of, shaken

from gistkit.modeling.kernels import packed_products
from gistkit.modeling.kernels.onednn_linear import onednn_linear

PRIVATE = [
    (torch.ops.mkldnn, "_reorder_linear_weight"),
    (torch.ops.mkldnn, "_linear_pointwise"),
]


@pytest.fixture(autouse=True)
def tried_anew():
    packed_products._works.cache_clear()
    yield
    packed_products._works.cache_clear()


@torch.no_grad()
def assert_tuning_is_harmless():
    model, processor = shaken(num_experts=1)
    model, batch = model.half().float(), batch_of(processor)  # weights that 16 bits hold
    expected = model(**batch).logits
    for precision, error in (("float32", 1e-4), ("bfloat16", 0.3), ("int8", 0.3)):
        assert (model.tune(precision)(**batch).logits - expected).norm() < error * expected.norm()
    with onednn_linear(torch.device("cpu")):
        torch.testing.assert_close(model.tune(None)(**batch).logits, expected, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("avx512", [False, True])
@pytest.mark.parametrize(("space", "name"), PRIVATE, ids=[name for _, name in PRIVATE])
def test_a_missing_operator(monkeypatch, space, name, avx512):
    def missing(*arguments):
        raise AttributeError(name)

    monkeypatch.setattr(torch.cpu, "_is_avx512_supported", lambda: avx512, raising=False)
    monkeypatch.setattr(space, name, missing, raising=False)
    assert_tuning_is_harmless()


def test_an_operator_that_gives_other_values(monkeypatch):
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", lambda x, *others: x, raising=False)
    assert not packed_products.is_supported("float32")
    assert_tuning_is_harmless()


def test_a_build_that_does_not_say_what_the_cpu_has(monkeypatch):
    for feature in ("avx2", "avx512", "avx512_bf16", "vnni"):
        monkeypatch.delattr(torch.cpu, f"_is_{feature}_supported", raising=False)
    assert not packed_products.is_supported("bfloat16")
    assert_tuning_is_harmless()
