"""Matrix products on the CPU, with weights that are packed once.

A packed weight is a copy beside the parameter, so a tuned model saves, moves and trains like any other.
The copy is dropped when the parameter may have changed, and made again when it is next needed.
"""

import math
import platform
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .cpu import can_compile, cpu_has
from .outliers import Packer, Product, sparing_inputs, sparing_outputs

PRECISIONS = ("float32", "bfloat16", "int8")
UNPACKED = "unpacked"  # As a layer's precision: float32, straight from the parameter.
TYPICAL_ROWS = 16  # oneDNN chooses a layout for this many rows; it serves any number.


def is_supported(precision: str) -> bool:
    """Whether this build of torch has a fast kernel for the precision on this CPU."""
    return _packer(precision) is not None


def pack(weight: Tensor, bias: Tensor, precision: str, loud: Tensor | None = None) -> Product:
    """`F.linear` with this weight and bias, for float32 inputs. A packed product keeps neither tensor.

    `loud` names the channels of the input that are too large for int8.
    """
    if precision == UNPACKED:
        return _unpacked(weight.float(), bias)
    packer = _packer(precision)
    if packer is None:
        raise ValueError(f"This build of torch has no fast {precision} kernel for this CPU.")
    if precision == "float32" and can_compile() and (scale := _scale_of_halves(weight)):
        packer = partial(_pack_halves, scale=scale)
    if precision == "int8":
        packer = partial(sparing_outputs, packer)
        if loud is not None:
            packer = partial(sparing_inputs, packer, channels=loud)
    return packer(weight.float(), bias.float().clone())


def _packer(precision: str) -> Packer | None:
    """The fastest kernel for this precision that both the CPU and this build of torch support."""
    if precision == "int8":
        from .integers import pack_int8

        return pack_int8 if can_compile() else None
    if not torch.backends.mkldnn.is_available() or platform.machine().lower() not in ("x86_64", "amd64"):
        return None
    packer = {"float32": _pack_float32, "bfloat16": cpu_has("avx512_bf16") and _pack_bfloat16}.get(precision)
    return packer if callable(packer) and _works(packer) else None


@cache
def _works(packer: Packer) -> bool:
    """The operators are private, so any build may lack or change them. Each is tried on a known product."""
    with torch.no_grad(), torch.autocast("cpu", enabled=False):
        weight = torch.eye(32, dtype=torch.float32, device="cpu").flip(0)
        try:
            return torch.allclose(
                packer(weight, weight[0])(2 * weight), 2 * weight.flip(0) + weight[0], atol=0.05
            )
        except (AttributeError, RuntimeError, TypeError):
            return False


def _scale_of_halves(weight: Tensor) -> float | None:
    """The power of two by which these weights fit float16 exactly, or None if they do not.

    BART's weights fit as they are, and a bfloat16 checkpoint's once they are scaled.
    """

    def fits(scale: float) -> bool:
        pieces = (piece if scale == 1 else piece * scale for piece in weight.split(64))
        return all(torch.equal(piece.half().to(piece.dtype), piece) for piece in pieces)

    if fits(1.0):
        return 1.0
    scale = 2.0 ** (15 - math.frexp(max(weight.max().item(), -weight.min().item()))[1])
    return scale if fits(scale) else None


def _unpacked(weight: Tensor, bias: Tensor) -> Product:
    if not cpu_has("avx512"):  # With only AVX2, oneDNN is slower than torch's default.
        return lambda x: F.linear(x, weight, bias)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


def _pack_halves(weight: Tensor, bias: Tensor, scale: float = 1.0) -> Product:
    from .halves import pack_halves

    if scale != 1:
        scaled, back = _pack_halves(weight * scale, bias * scale), weight.new_tensor(1 / scale)
        return lambda x: scaled(x).mul_(back)
    return pack_halves(weight, bias)


def _pack_float32(weight: Tensor, bias: Tensor) -> Product:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_ROWS)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def _pack_bfloat16(weight: Tensor, bias: Tensor) -> Product:
    packed, bias = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), TYPICAL_ROWS), bias.bfloat16()
    return lambda x: torch.ops.mkldnn._linear_pointwise(x.bfloat16(), packed, bias, "none", [], "").float()


class Packable(nn.Module):
    """A module with (weight, bias) pairs, named in `pairs`. A 3-D weight is a stack of matrices."""

    pairs: tuple[tuple[str, str], ...]
    precision: str | None = None
    loud: Callable[[], Tensor] | None = None  # gives the first pair's loud channels: see `pack`
    _products: list[list[Product]] | Future[list[list[Product]]] | None = None
    _stamp: list[tuple[int, int]] | None = None

    def set_precision(self, precision: str | None) -> None:
        """Pack at this precision when next used. None runs torch's own product."""
        self.precision, self._products = precision, None

    def pack_on(self, pool: Executor, read: Callable[[str], Tensor]) -> None:
        """Pack in the background, from the values that `read` gives. The first product waits for it."""
        self._products, self._stamp = pool.submit(self._pack, read), self._current_stamp()

    def _pack(self, read: Callable[[str], Tensor]) -> list[list[Product]]:
        assert self.precision is not None
        products = []
        for names in self.pairs:
            weight = read(names[0]).detach()
            bias = (
                weight.new_zeros(len(weight))
                if self._parameters[names[1]] is None
                else read(names[1]).detach()
            )
            stack = zip(weight, bias, strict=True) if weight.ndim == 3 else [(weight, bias)]
            loud = self.loud() if self.loud and names == self.pairs[0] else None
            products.append([pack(w, b, self.precision, loud=loud) for w, b in stack])
        return products

    def packed(self, x: Tensor) -> list[list[Product]] | None:
        """The packed products for this input, by pair and matrix, or None where torch's own must run."""
        if self.precision is None:
            return None
        parametrized = "parametrizations" in self._modules  # as by LoRA on fused experts
        plain = x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        if self.training or torch.is_grad_enabled() or parametrized or not plain:
            return None
        if self._products is None or self._stamp != self._current_stamp():
            self._products, self._stamp = self._pack(self.get_parameter), self._current_stamp()
        products = self._products
        if isinstance(products, Future):
            products = self._products = products.result()
        return products

    def _current_stamp(self) -> list[tuple[int, int]]:
        tensors = (p for p in self._parameters.values() if p is not None)
        return [(p.data_ptr(), 0 if p.is_inference() else p._version) for p in tensors]

    def __getattr__(self, name: str) -> Any:
        # A caller may change a parameter through `.data`, as peft's merge does, and that cannot be detected.
        if self._products is not None and any(name in pair for pair in self.pairs):
            self._products = None
        return super().__getattr__(name)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_products": None}


class Linear(Packable, nn.Linear):
    """A linear layer that can be packed."""

    pairs = (("weight", "bias"),)

    def forward(self, input: Tensor) -> Tensor:
        if products := self.packed(input):
            return products[0][0](input)
        return F.linear(input, self.weight, self.bias)
