"""A chat model's keys and values, in one pool with a slot for each token.

A sequence is a list of slots, so sequences share a prefix without a copy, and a batch has no padding.
"""

from collections.abc import Sequence
from inspect import signature
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from transformers import DynamicCache, PreTrainedModel

if TYPE_CHECKING:
    from .kernels.llama import LlamaSlots


def can_use_slots(model: PreTrainedModel) -> bool:
    """Whether every layer attends to all earlier tokens, and takes a mask as it is given."""
    config = model.config.get_text_config()
    layers = getattr(config, "layer_types", None)
    full = set(layers) == {"full_attention"} if layers else not getattr(config, "sliding_window", None)
    masks = config._attn_implementation in ("sdpa", "eager")
    return full and masks and model.is_backend_compatible() and not getattr(config, "kv_lora_rank", None)


def bytes_a_slot(model: PreTrainedModel) -> int:
    config = model.config.get_text_config()
    size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    key_heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    return 2 * config.num_hidden_layers * key_heads * size * model.dtype.itemsize


def slots_for(model: PreTrainedModel, capacity: int) -> "SlotCache | LlamaSlots":
    if model.device.type == "cpu":
        from .kernels import llama

        if llama.is_supported(model):
            return llama.LlamaSlots(model, capacity)
    return SlotCache(model, capacity)


class SlotCache(DynamicCache):
    """Runs the model on the new tokens of several sequences, as one row."""

    def __init__(self, model: PreTrainedModel, capacity: int) -> None:
        super().__init__()
        self.model, self.capacity = model, capacity
        self._pools: dict[int, tuple[Tensor, Tensor]] = {}
        renamed = "cache" in signature(model.forward).parameters  # within transformers 5
        self._argument = "cache" if renamed else "past_key_values"
        self._used = self._cleared = 0  # slots

    def run(self, sequences: Sequence[tuple[list[int], Tensor]], scored: int) -> Tensor:
        """The logits after the last `scored` tokens. A sequence is its new tokens, and all its slots."""
        model = self.model
        ids = torch.tensor([token for tokens, _ in sequences for token in tokens])
        positions = torch.cat([torch.arange(len(slots) - len(new), len(slots)) for new, slots in sequences])
        self._written = torch.cat([slots[-len(tokens) :] for tokens, slots in sequences]).to(model.device)
        self._used = 1 + max(int(slots.max()) for _, slots in sequences)
        logits = model(
            input_ids=ids[None].to(model.device),
            position_ids=positions[None].to(model.device),
            attention_mask=self._mask(sequences, positions),
            use_cache=True,
            logits_to_keep=torch.arange(len(ids) - scored, len(ids), device=model.device),
            **{self._argument: self},
        ).logits[0]
        self._cleared = max(self._cleared, self._used)
        return logits

    def _mask(self, sequences: Sequence[tuple[list[int], Tensor]], positions: Tensor) -> Tensor:
        held = []  # for each token, the position that each slot has in its sequence
        for tokens, slots in sequences:
            row = torch.full([self._used], self.capacity).index_copy_(0, slots, torch.arange(len(slots)))
            held.append(row.expand(len(tokens), -1))
        hidden = (torch.cat(held) > positions[:, None]).to(self.model.device)
        return hidden[None, None].to(self.model.dtype) * torch.finfo(self.model.dtype).min

    def update(
        self, keys: Tensor, values: Tensor, layer_idx: int, *unused: Any, **_: Any
    ) -> tuple[Tensor, ...]:
        """Each layer calls this with its new keys and values, and attends to what it returns."""
        if layer_idx not in self._pools:
            shape = (*keys.shape[:2], self.capacity, keys.shape[3])
            self._pools[layer_idx] = keys.new_empty(shape), keys.new_empty(shape)
        for pool, new in zip(self._pools[layer_idx], (keys, values), strict=True):
            pool[:, :, self._cleared : self._used] = 0  # A mask cannot hide a NaN in an unwritten slot.
            pool.index_copy_(2, self._written.to(pool.device), new.to(pool.dtype))
        return tuple(pool[:, :, : self._used] for pool in self._pools[layer_idx])
