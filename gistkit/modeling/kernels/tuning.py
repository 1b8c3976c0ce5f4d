"""Gives any transformers model the packed products, for generating on the CPU."""

from collections.abc import Mapping
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.generation.candidate_generator import PromptLookupCandidateGenerator

from .drafting import continuation
from .packed_products import Linear

LOOKUP = {"prompt_lookup_num_tokens": 5, "max_matching_ngram_size": 3}
DRAFTING_SEQ2SEQ = ("t5", "mt5")  # Those that are known to score several tokens in a step.
_GREEDY_OPTIONS = {"do_sample", "max_new_tokens", "max_length", "min_length", "no_repeat_ngram_size"}


class TunedLinear(Linear):
    """Keeps its packed copy when its weight is read, as T5 does at every step."""

    __getattr__ = nn.Module.__getattr__  # type: ignore[assignment]


class SourceLookup(PromptLookupCandidateGenerator):
    """Drafts from the encoder's input, where transformers would look only at the decoder's own tokens."""

    def __init__(self, source: Tensor, config: Any) -> None:
        super().__init__(num_output_tokens=config.prompt_lookup_num_tokens, max_length=config.max_length)
        ends = [] if config._eos_token_tensor is None else config._eos_token_tensor.tolist()
        self.source = [token for token in source[0].tolist() if token not in ends]

    def get_candidates(self, input_ids: Tensor, **unused: Any) -> tuple[Tensor, None]:
        most = min(self.num_output_tokens, self.max_length - input_ids.shape[1] - 1)
        guessed = continuation(self.source, input_ids[0].tolist(), max(most, 0))
        return torch.cat([input_ids, input_ids.new_tensor([guessed])], 1), None


def _drafter(model: Any, **arguments: Any) -> Any:
    config, source = arguments["generation_config"], arguments["inputs_tensor"]
    if config.prompt_lookup_num_tokens and not source.is_floating_point():
        return SourceLookup(source, config)
    return type(model)._get_candidate_generator(model, **arguments)


def drafting(model: Any, inputs: int, search: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments for `generate` that draft tokens from the source, where that keeps a greedy search's result.

    transformers drafts for one input only, and needs a cache from which it can take wrong guesses back.
    """
    own = model.generation_config
    greedy = search.keys() <= _GREEDY_OPTIONS and not search.get("do_sample", own.do_sample)
    plain = (own.num_beams or 1) == 1 and own.use_cache is not False and not own.cache_implementation
    rewinds = "_get_candidate_generator" in vars(model)  # as `tune` left it
    return LOOKUP if inputs == 1 and model.device.type == "cpu" and greedy and plain and rewinds else {}


def tune(model: Any, precision: str) -> None:
    """Each layer packs its weight when it first runs. The parameters stay as they are."""
    if model.config.model_type in DRAFTING_SEQ2SEQ:
        model._get_candidate_generator = partial(_drafter, model)
    for name, module in [*model.named_modules()]:
        if type(module) is NewGELUActivation:  # the same function, in one operator instead of eight
            model.set_submodule(name, nn.GELU("tanh"))
        if type(module) is nn.Linear:
            module.__class__ = TunedLinear
            # What a feed-forward block projects down has a few huge values, which eight bits would flatten.
            wide = precision == "int8" and name.endswith((".wo", ".down_proj"))
            cast(TunedLinear, module).precision = "float32" if wide else precision
