import pytest
import torch
from tiny.guided_moe import batch_of, shaken
from torch.nn import functional as F

from gistkit.modeling.kernels import outliers
from gistkit.modeling.kernels.packed_products import is_supported, pack

pytestmark = pytest.mark.skipif(not is_supported("int8"), reason="this CPU has no int8 kernel")


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_a_loud_input_leaves_the_others_their_bits():
    weight, bias, x = torch.randn(40, 64), torch.randn(40), torch.randn(2, 5, 64)
    x[..., 9] = 300
    expected = F.linear(x, weight, bias)
    assert (pack(weight, bias, "int8")(x) - expected).abs().max() > 5
    assert (pack(weight, bias, "int8", loud=torch.tensor([9]))(x) - expected).abs().max() < 0.5


def test_a_heavy_row_is_exact():
    weight, bias, x = torch.randn(40, 64), torch.randn(40), torch.randn(2, 5, 64)
    weight[7] *= 100
    found, expected = pack(weight, bias, "int8")(x), F.linear(x, weight, bias)
    torch.testing.assert_close(found[..., 7], expected[..., 7], atol=1e-2, rtol=0)
    torch.testing.assert_close(found, expected, atol=0.5, rtol=0)


@pytest.mark.parametrize("experts", [1, 4])
@torch.no_grad()
def test_a_model_spares_what_its_norms_make_loud(experts):
    model, processor = shaken(num_experts=experts)
    layer = model.decoder.layers[0]
    layer.cross_norm.bias[3] = 300
    model.tune("int8")(**batch_of(processor))
    x = layer.cross_norm(torch.randn(1, 20, model.config.hidden_size))
    block = (lambda: layer.experts(x)[0]) if experts > 1 else (lambda: layer.ffn.fc1(x))
    spared = block()
    reader = layer.experts if experts > 1 else layer.ffn.fc1
    reader.loud = None
    reader.set_precision("int8")
    plain = block()
    model.tune(None)
    assert outliers.loud_channels(layer.cross_norm)[0] == 3
    assert (spared - block()).norm() < (plain - block()).norm() / (2 if experts == 1 else 1.1)
