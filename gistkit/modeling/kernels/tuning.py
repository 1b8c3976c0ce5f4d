"""Gives any transformers model the packed products, for generating on the CPU."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from torch import Tensor, nn

from .packed_products import Linear, pack

LOOKUP = {"prompt_lookup_num_tokens": 5, "max_matching_ngram_size": 3}


class TunedLinear(Linear):
    """It may have no bias. Its packed copy outlives a look at its weight, which T5 takes at every step."""

    __getattr__ = nn.Module.__getattr__  # type: ignore[assignment]

    def pack(self, read: Callable[[str], Tensor] | None = None) -> None:
        assert self.precision is not None
        weight = self.weight.detach()
        bias = weight.new_zeros(len(weight)) if self.bias is None else self.bias.detach()
        self._products = [[pack(weight, bias, self.precision, self.brief)]]
        self._stamp = self._current_stamp()


def drafting(model: Any, inputs: int, search: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments for `generate` that draft tokens from the prompt, where that keeps a greedy search's result.

    transformers drafts for one input only, and needs a cache from which it can take wrong guesses back.
    """
    own, layers = model.generation_config, getattr(model.config, "layer_types", None) or ()
    greedy = search.keys() <= {"do_sample", "max_new_tokens"} and search.get("do_sample") is False
    plain = (own.num_beams or 1) == 1 and own.use_cache is not False and not own.cache_implementation
    rewinds = model.is_backend_compatible() and set(layers) <= {"full_attention"}
    return LOOKUP if inputs == 1 and model.device.type == "cpu" and greedy and plain and rewinds else {}


def tune(model: Any, precision: str) -> None:
    """Each layer packs its weight when it first runs. The parameters stay as they are."""
    for name, module in model.named_modules():
        if type(module) is nn.Linear:
            module.__class__ = TunedLinear
            # What a feed-forward block projects down has a few huge values, which eight bits would flatten.
            wide = precision == "int8" and name.endswith((".wo", ".down_proj"))
            cast(TunedLinear, module).precision = "float32" if wide else precision
