"""The forward pass of a 4-bit model of Llama's shape, as kernels that work in fixed buffers.

transformers' own layers give nearly the same result, but their many small operators take longer. Keys and
values are kept in float16.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor

from .attention import Plan, attend
from .int4 import Int4Linear
from .integers import room_for
from .jit import HALF, Floats, Halves, Kernel, Longs, Value, loop

MODEL_TYPES = ("granite", "llama", "mistral", "qwen2", "qwen3", "smollm3")


def is_supported(model: Any) -> bool:
    if model.config.model_type not in MODEL_TYPES or model.config.hidden_act != "silu":
        return False
    layer = model.model.layers[0]
    products = layer.self_attn.q_proj, layer.self_attn.o_proj, layer.mlp.down_proj
    quantized = all(isinstance(one, Int4Linear) for one in products)
    return quantized and layer.self_attn.head_dim % 32 == 0


class LlamaSlots:
    """Does what `SlotCache` does."""

    def __init__(self, model: Any, capacity: int) -> None:
        self.model, self.capacity, config = model, capacity, model.config
        self.heads, self.key_heads = config.num_attention_heads, config.num_key_value_heads
        self.size = model.model.layers[0].self_attn.head_dim
        # Pages that are never written take no memory.
        pool = self.key_heads, capacity, self.size
        self._pools = [
            (_empty(*pool, dtype=torch.half), _empty(*pool, dtype=torch.half)) for _ in model.model.layers
        ]
        self._reserve(0)

    def _reserve(self, rows: int) -> None:
        inner, width = self.model.config.intermediate_size, self.heads * self.size
        self._queries, self._mixed = (_empty(rows, self.heads, self.size) for _ in range(2))
        self._keys, self._values = (_empty(rows, self.key_heads, self.size) for _ in range(2))
        self._gate, self._up = _empty(rows, inner), _empty(rows, inner)
        self._rounded = room_for(rows, max(inner, width, self.model.config.hidden_size))

    def run(self, sequences: Sequence[tuple[list[int], Tensor]], scored: int) -> Tensor:
        body, plan = self.model.model, Plan(sequences, self.heads // self.key_heads)
        x = body.embed_tokens(torch.tensor([token for tokens, _ in sequences for token in tokens]))
        # Granite scales what each layer adds. Dividing the whole stream by that changes no layer's norm.
        config = self.model.config
        x *= getattr(config, "embedding_multiplier", 1) / getattr(config, "residual_multiplier", 1)
        positions = torch.cat([torch.arange(len(slots) - len(new), len(slots)) for new, slots in sequences])
        written = torch.cat([slots[-len(tokens) :] for tokens, slots in sequences])
        cos, sin = (part.contiguous() for part in body.rotary_emb(x, positions[None]))
        if (rows := len(x)) > len(self._gate):
            self._reserve(rows)
        queries, keys, values, room = self._queries, self._keys, self._values, self._rounded
        for layer, pools in zip(body.layers, self._pools, strict=True):
            attention, mlp = layer.self_attn, layer.mlp
            attention.q_proj.weights.write(queries, x, rows, room, norm=layer.input_layernorm)
            attention.k_proj.weights.write(keys, x, rows, room, norm=layer.input_layernorm)
            attention.v_proj.weights.write(values, x, rows, room, norm=layer.input_layernorm)
            if hasattr(attention, "q_norm"):
                queries[:rows], keys[:rows] = attention.q_norm(queries[:rows]), attention.k_norm(keys[:rows])
            store = _storing(
                self.size, self.heads, self.key_heads, bool(getattr(attention, "use_rope", True))
            )
            store(rows, queries, keys, values, cos, sin, written, *pools, self.capacity)
            if not scored and layer is body.layers[-1]:
                break  # Its keys and values are all that is wanted.
            attend(self._mixed, queries, *pools, plan, attention.scaling)
            attention.o_proj.weights.write(x, self._mixed, rows, room, add=True)
            mlp.gate_proj.weights.write(self._gate, x, rows, room, norm=layer.post_attention_layernorm)
            mlp.up_proj.weights.write(self._up, x, rows, room, norm=layer.post_attention_layernorm)
            mlp.down_proj.weights.write(x, self._up, rows, room, gate=self._gate, add=True)
        return self.model.lm_head(body.norm(x[rows - scored :])) / getattr(config, "logits_scaling", 1)


def _empty(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.empty(shape, dtype=dtype, device="cpu")


@cache
def _storing(size: int, heads: int, key_heads: int, rotates: bool) -> Kernel:
    return Kernel(_rotate_and_store, size=size, heads=heads, key_heads=key_heads, rotates=rotates)


def _rotate_and_store(
    row: Value,
    queries: Floats,
    keys: Floats,
    values: Floats,
    cos: Floats,
    sin: Floats,
    written: Longs,
    key_pool: Halves,
    value_pool: Halves,
    capacity: Value,
    *,
    size: int,
    heads: int,
    key_heads: int,
    rotates: bool,
) -> None:
    """Gives a token's queries and keys their rotary positions, and puts its keys and values in its slot."""

    def rotate(target: Floats | Halves, head: Floats) -> None:
        for at in loop(0, size // 2, 16):
            first, second = head.load(at, 16), head.load(at + size // 2, 16)
            if rotates:
                c, s = cos.load(row * size + at, 16), sin.load(row * size + at, 16)
                first, second = first * c - second * s, second * c + first * s
            target.store(at, first.to(target.kind))
            target.store(at + size // 2, second.to(target.kind))

    for head in loop(row * heads, (row + 1) * heads):
        rotate(queries + head * size, queries + head * size)
    for head in loop(0, key_heads):
        source, slot = (row * key_heads + head) * size, (head * capacity + written.load(row)) * size
        rotate(key_pool + slot, keys + source)
        value_pool.store(slot, values.load(source, size).to(HALF))
