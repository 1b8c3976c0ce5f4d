import pytest
import torch

from gistkit.modeling.kernels.onednn_linear import onednn_linear

CPU = torch.device("cpu")


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64])
@torch.no_grad()
def test_the_products_are_torchs_own(bias, dtype):
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(24, 10, bias, dtype=dtype), torch.randn(3, 7, 24, dtype=dtype)
    for inputs in (rows, rows[:, 0], rows.transpose(0, 1)):
        with onednn_linear(CPU):
            outputs = layer(inputs)
        torch.testing.assert_close(outputs, layer(inputs))


@pytest.fixture(autouse=True)
def wide_vectors(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_supported", lambda: True)


def test_gradients_still_flow():
    layer = torch.nn.Linear(2, 1)
    with onednn_linear(CPU):
        layer(torch.tensor([[1.0, 2.0]])).backward()
    assert layer.weight.grad.tolist() == [[1.0, 2.0]]
