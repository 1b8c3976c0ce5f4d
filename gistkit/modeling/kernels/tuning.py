"""Gives any transformers model the packed products, for generating on the CPU."""

from collections.abc import Callable
from typing import Any, cast

from torch import Tensor, nn

from .packed_products import Linear, pack


class TunedLinear(Linear):
    """It may have no bias. Its packed copy outlives a look at its weight, which T5 takes at every step."""

    __getattr__ = nn.Module.__getattr__  # type: ignore[assignment]

    def pack(self, read: Callable[[str], Tensor] | None = None) -> None:
        assert self.precision is not None
        weight = self.weight.detach()
        bias = weight.new_zeros(len(weight)) if self.bias is None else self.bias.detach()
        self._products = [[pack(weight, bias, self.precision, self.brief)]]
        self._stamp = self._current_stamp()


def tune(model: Any, precision: str) -> None:
    """Each layer packs its weight when it first runs. The parameters stay as they are."""
    for name, module in model.named_modules():
        if type(module) is nn.Linear:
            module.__class__ = TunedLinear
            # What a feed-forward block projects down has a few huge values, which eight bits would flatten.
            wide = precision == "int8" and name.endswith((".wo", ".down_proj"))
            cast(TunedLinear, module).precision = "float32" if wide else precision
