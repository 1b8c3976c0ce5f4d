"""transformers' own greedy, beam and sampling search, over gistkit's cache."""

from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from transformers import GenerationMixin
from transformers.generation.utils import ALL_CACHE_NAMES, GenerationMode

from gistkit.modeling.kernels.decoding_cache import DecodingCache

from .stacks import GuidedDecoder, GuidedEncoderOutput

CACHE_NAME = ALL_CACHE_NAMES[0]  # "past_key_values" in transformers 5.17, "cache" later

_searching: ContextVar[DecodingCache | None] = ContextVar("searching", default=None)


class GuidedGenerationMixin(GenerationMixin):
    """The few hooks that give `generate()` a DecodingCache, and tell the cache which inputs are finished."""

    device: Any
    decoder: GuidedDecoder
    lm_head: nn.Linear

    def _new_cache(self, max_steps: int, stop_ids: Tensor | None) -> DecodingCache:
        return DecodingCache(max_steps, self.device.type != "cpu", stop_ids)

    def _next_logits(self, ids: Tensor, encoded: GuidedEncoderOutput, cache: DecodingCache) -> Tensor:
        """The logits [rows, 1, vocabulary] that follow the summaries `ids`. Finished inputs leave first."""
        assert encoded.document is not None
        inputs = len(encoded.document.states)
        if cache.steps == 0:
            cache.start(inputs, len(ids) // inputs, encoded.document.states)
            cache.prompt_length = ids.shape[1]
        elif cache.stop_ids is not None and not cache.fixed:
            stopped = torch.isin(ids[:, cache.prompt_length :], cache.stop_ids).any(1)
            cache.release(stopped.view(inputs, -1).all(1))
        logits = self._step_logits(ids, encoded, cache)
        if len(logits) == len(ids):
            return logits
        everyone = logits.new_zeros(inputs, cache.beams, logits.shape[-1])  # search ignores the finished
        everyone[cache.inputs] = logits.view(len(cache.inputs), cache.beams, -1)
        return everyone.view(len(ids), 1, -1)

    def _step_logits(self, ids: Tensor, encoded: GuidedEncoderOutput, cache: DecodingCache) -> Tensor:
        for length in range(cache.steps + 1, ids.shape[1] + 1):
            hidden = self.decoder.step(ids[:, :length], encoded, cache)
        return self.lm_head(hidden)

    def _prepare_cache_for_generation(
        self,
        generation_config: Any,
        model_kwargs: dict[str, Any],
        generation_mode: Any,
        *args: Any,
        **kw: Any,
    ) -> None:
        if model_kwargs.get(CACHE_NAME) is not None or generation_mode == GenerationMode.ASSISTED_GENERATION:
            raise ValueError("This model keeps its own cache: it takes no other, and no assistant model.")
        if generation_config.use_cache is not False:
            stop_ids = generation_config._eos_token_tensor if generation_config.num_beams == 1 else None
            model_kwargs[CACHE_NAME] = self._new_cache(generation_config.max_length, stop_ids)

    def prepare_inputs_for_generation(self, input_ids: Tensor, **kwargs: Any) -> dict[str, Any]:
        """The decoder gets the whole summary so far, which steering reads; the cache says what is new."""
        passed = {name: kwargs.get(name) for name in ("encoder_outputs", "output_attentions")}
        return {"decoder_input_ids": input_ids, "decoding_cache": kwargs.get(CACHE_NAME), **passed}

    def _beam_search(self, *args: Any, **kwargs: Any) -> Any:
        token = _searching.set(kwargs.get(CACHE_NAME))
        try:
            return super()._beam_search(*args, **kwargs)
        finally:
            _searching.reset(token)

    def _beam_search_has_unfinished_sequences(
        self, can_improve: Tensor, is_finished: Tensor, hits_stop: Tensor, early_stopping: bool | str
    ) -> Tensor:
        if (cache := _searching.get()) is not None and not cache.fixed:
            cache.release(~can_improve[:, 0] | (is_finished.all(-1) & (early_stopping is True)))
        return super()._beam_search_has_unfinished_sequences(
            can_improve, is_finished, hits_stop, early_stopping
        )
