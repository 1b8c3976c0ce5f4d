"""A linear layer with 4-bit weights, for x86 and Arm CPUs.

Each input channel is multiplied by a factor and its weights are divided by it, so that loud channels get
finer weights (as in AWQ, Lin 2023).
"""

import math
import mmap

import torch
from torch import Tensor, nn

from . import integers
from .integers import GROUP, INT4
from .tiles import TILE, in_whole_tiles


def fits(layer: nn.Module) -> bool:
    return type(layer) is nn.Linear and layer.in_features % GROUP == 0


class Int4Linear(nn.Module):
    """Takes and gives float32."""

    def __init__(self, codes: Tensor, factors: Tensor, bias: Tensor | None, outputs: int) -> None:
        super().__init__()
        if (codes.shape, codes.dtype, factors.dtype) != (
            _shape(outputs, len(factors)),
            torch.uint8,
            torch.float32,
        ):
            raise ValueError("These are not the 4-bit weights of a layer of this size.")
        bias = in_whole_tiles(factors.new_zeros(outputs) if bias is None else bias)
        # Not buffers, which `to()` would cast or move from under the kernels.
        self.weights = integers.Weights(codes, factors, bias, outputs, INT4)

    @classmethod
    def quantize(cls, weight: Tensor, bias: Tensor | None, sample: Tensor) -> "Int4Linear":
        """`sample` holds typical inputs, one a row."""
        factors, shape = _balance(weight, sample), _shape(*weight.shape)
        # Unlike the heap, a mapping is sure to give its memory back.
        codes = torch.frombuffer(mmap.mmap(-1, math.prod(shape)), dtype=torch.uint8).view(shape)
        integers.quantize(codes, weight, factors, INT4)
        return cls(codes, factors, bias, len(weight))

    def forward(self, x: Tensor) -> Tensor:
        return self.weights(x)


def _shape(outputs: int, inputs: int) -> tuple[int, int, int]:
    return -(-outputs // TILE), inputs // GROUP, INT4.size


def _balance(weight: Tensor, sample: Tensor) -> Tensor:
    """Factors for the input channels that make them as loud as their weights, which minimizes the error."""
    # Each row counts alike, or the huge values of a text's first token would decide.
    loudness = nn.functional.normalize(sample.float(), dim=1).square().mean(0)
    heaviness = sum(rows.float().square().sum(0) for rows in weight.split(8 * TILE))
    # The floors are for channels that the sample happens to leave silent.
    loudness, heaviness = (one + 0.1 * one.median() + 1e-20 for one in (loudness, torch.as_tensor(heaviness)))
    factors = (heaviness / loudness) ** 0.25
    return factors / factors.median()
