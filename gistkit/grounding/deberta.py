"""A faster way to run a DeBERTa-v3 classifier on a CPU, for inference alone.

transformers projects the relative positions again at each call, and gathers their scores. Here they are
projected once, a strided view lines them up, and one fused kernel attends.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from gistkit.modeling.kernels.outliers import loud_channels
from gistkit.modeling.kernels.packed_products import is_supported, pack


def can_speed_up(model: Any) -> bool:
    config = model.config
    return (
        type(model).__name__ == "DebertaV2ForSequenceClassification"
        and model.device.type == "cpu"
        and is_supported("float32")
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not config.type_vocab_size
        and model.deberta.encoder.conv is None
    )


class FastDeberta:
    """Gives the model's logits for at most `window` token ids. `precision` is that of its products.

    With "unpacked", it starts sooner and runs a little slower.
    """

    @torch.no_grad()
    def __init__(self, model: Any, window: int, precision: str) -> None:
        self.model, encoder = model, model.deberta.encoder
        buckets = encoder.get_rel_pos(torch.empty(1, window, 0))[0]
        positions = encoder.get_rel_embedding()
        # For each distance from a key to its query, from the greatest to the least, its position's row.
        rows = torch.cat([buckets[1:, 0].flip(0), buckets[0]]) + len(positions) // 2
        rows = rows.clamp(0, len(positions) - 1)
        norms = [model.deberta.embeddings.LayerNorm, *(layer.output.LayerNorm for layer in encoder.layer)]
        self.layers = [
            _Layer(layer, below, positions, rows, precision)
            for layer, below in zip(encoder.layer, norms, strict=False)
        ]

    @torch.no_grad()
    def __call__(self, ids: Sequence[int]) -> Tensor:
        states = self.model.deberta.embeddings(torch.tensor([ids]))[0]
        for layer in self.layers:
            states = layer(states, 1 if layer is self.layers[-1] else len(ids))  # It classifies by the first.
        return self.model.classifier(self.model.pooler(states[None]))[0]


class _Layer:
    def __init__(self, layer: Any, below: Any, positions: Tensor, rows: Tensor, precision: str) -> None:
        self.layer, attention = layer, layer.attention.self
        self.heads = attention.num_attention_heads
        self.scale = (3 * attention.attention_head_size) ** -0.5
        parts = attention.query_proj, attention.key_proj, attention.value_proj
        weight, bias = torch.cat([p.weight for p in parts]), torch.cat([p.bias for p in parts])
        self.project = pack(weight, bias, precision, loud=loud_channels(below))
        mix, widen, narrow = layer.attention.output, layer.intermediate.dense, layer.output.dense
        self.mix = pack(mix.dense.weight, mix.dense.bias, precision)
        self.widen = pack(widen.weight, widen.bias, precision, loud=loud_channels(mix.LayerNorm))
        self.narrow = pack(narrow.weight, narrow.bias, precision)
        self.dtype = torch.bfloat16 if precision == "bfloat16" else torch.float32
        queries, keys = (self.scale * F.linear(positions, p.weight.float(), p.bias) for p in parts[:2])
        self.position_keys = self._by_head(keys[rows]).contiguous()
        self.position_queries = self._by_head(queries[rows.flip(0)]).contiguous()

    def __call__(self, states: Tensor, kept: int) -> Tensor:
        """The next states of the first `kept` tokens."""
        queries, keys, values = map(self._by_head, self.project(states).chunk(3, dim=1))
        bias = _by_distance(queries, self.position_keys) + _by_distance(keys, self.position_queries).mT
        read = F.scaled_dot_product_attention(
            queries[None, :, :kept], keys[None], values[None], bias[None, :, :kept], scale=self.scale
        )
        read = read[0].transpose(0, 1).flatten(1)
        states = self.layer.attention.output.LayerNorm(self.mix(read.float()).add_(states[:kept]))
        wide = self.layer.intermediate.intermediate_act_fn(self.widen(states))
        return self.layer.output.LayerNorm(self.narrow(wide).add_(states))

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.to(self.dtype).unflatten(1, (self.heads, -1)).transpose(0, 1)


def _by_distance(vectors: Tensor, table: Tensor) -> Tensor:
    """[heads, i, j]: vector i times the row of the table that lies j - i after its middle."""
    heads, length, _ = vectors.shape
    middle = table.shape[1] // 2
    products = vectors @ table[:, middle - length + 1 : middle + length].mT
    return products.as_strided((heads, length, length), (products.stride(0), 2 * length - 2, 1), length - 1)
