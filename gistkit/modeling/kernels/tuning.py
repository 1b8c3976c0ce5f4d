"""Gives any transformers model the packed products, for generating on the CPU."""

from typing import Any, cast

from torch import nn
from transformers.activations import NewGELUActivation

from .packed_products import Linear


class TunedLinear(Linear):
    """Keeps its packed copy when its weight is read, as T5 does at every step."""

    __getattr__ = nn.Module.__getattr__  # type: ignore[assignment]


def tune(model: Any, precision: str) -> None:
    """Each layer packs its weight when it first runs. The parameters stay as they are."""
    for name, module in [*model.named_modules()]:
        if type(module) is NewGELUActivation:  # the same function, in one operator instead of eight
            model.set_submodule(name, nn.GELU("tanh"))
        if type(module) is nn.Linear:
            module.__class__ = TunedLinear
            # What a feed-forward block projects down has a few huge values, which eight bits would flatten.
            wide = precision == "int8" and name.endswith((".wo", ".down_proj"))
            cast(TunedLinear, module).precision = "float32" if wide else precision
