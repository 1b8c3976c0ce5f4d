"""Makes DeBERTa skip the relative positions that are too far apart for a short text. Results are the same.

In every layer, transformers projects all 512 of them and scores each token against each. For one sentence,
that is more work than the rest of the model.
"""

from copy import copy
from typing import Any

from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class NearAttention(DisentangledSelfAttention):
    def disentangled_attention_bias(
        self, query: Tensor, key: Tensor, relative_pos: Any, table: Tensor, scale_factor: int
    ) -> Any:
        near, middle = copy(self), self.pos_ebd_size  # a shallow copy, as threads may share the layer
        near.pos_ebd_size = reach = min(middle, max(query.shape[-2], key.shape[-2]))
        rows = table[middle - reach : middle + reach]
        return DisentangledSelfAttention.disentangled_attention_bias(
            near, query, key, relative_pos, rows, scale_factor
        )


def keep_positions_near(model: nn.Module) -> None:
    """Changes a DeBERTa-v2 or v3 in place, and no other model."""
    for module in model.modules():
        if type(module) is DisentangledSelfAttention:
            module.__class__ = NearAttention
