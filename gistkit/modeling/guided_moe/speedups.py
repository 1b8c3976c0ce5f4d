"""What makes GuidedMoESummarizer faster on a CPU: packed weights, and tokens drafted from the source.

The model gives the same results without this module, and its saved code leaves it out.
"""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import torch
from torch import Tensor

from gistkit.modeling.kernels.decoding_cache import DecodingCache
from gistkit.modeling.kernels.drafting import Lookahead, continuation
from gistkit.modeling.kernels.outliers import Product, loud_channels
from gistkit.modeling.kernels.packed_products import PRECISIONS, UNPACKED, Linear, Packable, is_supported
from gistkit.modeling.placement import is_placed

from .experts import Experts
from .stacks import GuidedEncoderOutput

logger = logging.getLogger("gistkit")

PACKING_THREADS = 4  # FBGEMM packs a weight on one thread.


class PackedExperts(Packable, Experts):
    pairs = (("up_proj", "up_bias"), ("down_proj", "down_bias"))

    def products(self, tokens: Tensor) -> list[list[Product]]:
        return self.packed(tokens) or super().products(tokens)


def pack_weights(
    model: Any, precision: str | None, read: Callable[[str], Tensor] | None, brief: bool
) -> None:
    """The body of `GuidedMoESummarizer.tune`."""
    if precision not in (*PRECISIONS, None):
        raise ValueError(f"Unknown precision {precision!r}: choose one of {', '.join(PRECISIONS)}.")
    if precision not in ("float32", None) and not is_supported(str(precision)):
        logger.warning("This CPU has no fast %s arithmetic, so the model runs in float32.", precision)
        precision = "float32"
    usable = precision if precision and is_supported(precision) and not is_placed(model) else None

    # An untuned model has the plain classes, since quantizers such as bitsandbytes pass over a subclass.
    classes: dict[type, type] = {torch.nn.Linear: Linear, Experts: PackedExperts}
    if not usable:
        classes = {packable: plain for plain, packable in classes.items()}
    for module in model.modules():
        if type(module) in classes and module._parameters.get("bias", True) is not None:  # LoRA's have none
            module.__class__ = classes[type(module)]
        if isinstance(module, Packable):
            module.set_precision(usable)

    if usable == "int8":  # The norm before a feed-forward block tells which of its inputs are large.
        for layer in (*model.encoder.layers, *model.encoder.guidance_layers):
            layer.ffn.fc1.loud = partial(loud_channels, layer.self_norm)
        for layer in model.decoder.layers:
            reader = layer.experts if layer.has_experts else layer.ffn.fc1
            reader.loud = partial(loud_channels, layer.cross_norm)
    if usable == "float32" and brief:  # A summary runs these only once, so packing them would save nothing.
        readers = (layer.cross_attn for layer in model.decoder.layers)
        for module in (*model.encoder.modules(), *(m for one in readers for m in (one.k_proj, one.v_proj))):
            if isinstance(module, Linear):
                module.precision = UNPACKED
    if usable and read:
        pool = ThreadPoolExecutor(min(PACKING_THREADS, torch.get_num_threads()))
        for name, module in model.named_modules():
            if isinstance(module, Packable) and module.precision == usable:
                module.pack_on(pool, partial(_read_within, read, name))
        pool.shutdown(wait=not brief)


def _read_within(read: Callable[[str], Tensor], module: str, name: str) -> Tensor:
    return read(f"{module}.{name}")


def drafted_logits(
    model: Any, ids: Tensor, encoded: GuidedEncoderOutput, cache: DecodingCache
) -> Tensor | None:
    """The next logits of a search with one input and one beam, and None for any other.

    The decoder also scores the tokens that would follow if the summary went on as its source does.
    """
    assert encoded.document is not None
    if not model.draft_tokens or len(ids) > 1 or cache.fixed or encoded.document.ids is None:
        return None
    source, summary = encoded.document.ids[0].tolist(), ids[0].tolist()
    if cache.lookahead is None or cache.lookahead.after(summary) is None:
        room = min(cache.max_steps, model.config.max_position_embeddings) - len(summary)
        guessed = summary + continuation(source, summary, max(0, min(model.draft_tokens, room)))
        start = 0 if cache.lookahead is None else len(summary) - 1
        hidden = model.decoder.run(ids.new_tensor([guessed]), start, encoded, cache)
        cache.lookahead = Lookahead(guessed, model.lm_head(hidden[:, len(summary) - 1 - start :]))
    return cache.lookahead.after(summary)
