"""Causal attention on the CPU, for sequences whose keys and values lie scattered in one pool of slots.

The lanes of a vector are queries: a few tokens, times the heads that share a key. So a short draft costs no
more than one token, and the softmax needs no sum across lanes.
"""

import math
from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from . import jit
from .jit import FLOAT, INT, LONG, Floats, Halves, Kernel, Longs, Value, Variable, constant, loop

CHUNK = 32  # keys between two updates of the running softmax
MASKED = -1e30


class Plan:
    """One pass's work. A sequence is its new tokens, and all of its slots in order."""

    def __init__(self, sequences: Sequence[tuple[Sequence[int], Tensor]], heads_a_key: int) -> None:
        reading = min(len(tokens) for tokens, _ in sequences) * heads_a_key > 64
        self.lanes = lanes = 32 if reading and "avx512f" in jit.host_features() else 16
        blocks, start, row = [], 0, 0
        for tokens, slots in sequences:
            first, end = row * heads_a_key, (row + len(tokens)) * heads_a_key
            earlier = len(slots) - len(tokens) - row  # from a token's row to its position
            blocks += [(at, min(lanes, end - at), start, earlier) for at in range(first, end, lanes)]
            start, row = start + len(slots), row + len(tokens)
        self.count = len(blocks)
        self.blocks = torch.tensor(blocks[::-1])  # The longest come first, so that the threads end together.
        self.slots = torch.cat([slots for _, slots in sequences])


def attend(result: Tensor, queries: Tensor, keys: Tensor, values: Tensor, plan: Plan, scaling: float) -> None:
    """`result` and `queries` are [tokens, heads, size]. The float16 pools: [key heads, slots, size]."""
    key_heads, capacity, size = keys.shape
    kernel = _kernel(plan.lanes, size, key_heads, queries.shape[1] // key_heads, scaling)
    kernel(
        key_heads * plan.count, queries, keys, values, result, plan.blocks, plan.slots, plan.count, capacity
    )


@cache
def _kernel(lanes: int, size: int, key_heads: int, heads_a_key: int, scaling: float) -> Kernel:
    return Kernel(
        _attend, lanes=lanes, size=size, key_heads=key_heads, heads_a_key=heads_a_key, scaling=scaling
    )


def _attend(
    task: Value,
    queries: Floats,
    keys: Halves,
    values: Halves,
    result: Floats,
    blocks: Longs,
    slots: Longs,
    block_count: Value,
    capacity: Value,
    *,
    lanes: int,
    size: int,
    key_heads: int,
    heads_a_key: int,
    scaling: float,
) -> None:
    head = task // block_count
    first, count, start, earlier = (blocks.load(task % block_count * 4 + n) for n in range(4))
    keys, values, slots = keys + head * capacity * size, values + head * capacity * size, slots + start
    positions = (constant(LONG, range(lanes)) + first) // heads_a_key + earlier
    last = positions.lane(count - 1)
    at_once = 8 if jit.target_has("avx512f") else 4  # accumulators
    zeros = constant(FLOAT, [0] * lanes)

    def query_at(lane: Value) -> Value:
        token, within = (first + lane) // heads_a_key, (first + lane) % heads_a_key
        return ((token * key_heads + head) * heads_a_key + within) * size

    def slot_at(key: Value) -> Value:
        return slots.load(key.at_most(last)) * size

    columns, mixed, scores = jit.scratch(size * lanes), jit.scratch(size * lanes), jit.scratch(CHUNK * lanes)
    chunk_keys, chunk_values = jit.scratch(CHUNK * size), jit.scratch(CHUNK * size)
    for lane in loop(0, lanes):
        query = queries + query_at(lane.at_most(count - 1))
        for channel in loop(0, size):
            columns.store(channel * lanes + lane, query.load(channel) * (scaling * math.log2(math.e)))
    for channel in loop(0, size):
        mixed.store(channel * lanes, zeros)

    peak, total = Variable(zeros + MASKED), Variable(zeros)
    for chunk in loop(0, last + 1, CHUNK):
        old_peak = peak.get()
        for key in loop(0, CHUNK, at_once):
            for row in (key + n for n in range(at_once)):
                for pool, held in ((keys, chunk_keys), (values, chunk_values)):
                    held.store(row * size, pool.load(slot_at(chunk + row), size).to(FLOAT))
                    for line in range(0, size, 32):
                        pool.prefetch(slot_at(chunk + row + CHUNK) + line)
            sums = [Variable(zeros) for _ in range(at_once)]
            for channel in loop(0, size):
                column = columns.load(channel * lanes, lanes)
                for n, one in enumerate(sums):
                    one.set(column.math("fma", chunk_keys.load((key + n) * size + channel), one.get()))
            for n, one in enumerate(sums):
                score = ((chunk + key + n).to(INT) < positions.to(INT) + 1).where(one.get(), MASKED)
                scores.store((key + n) * lanes, score)
                peak.set(peak.get().at_least(score))
        fading = jit.exp2(old_peak - peak.get())
        total.set(total.get() * fading)
        for key in loop(0, CHUNK):
            share = jit.exp2(scores.load(key * lanes, lanes) - peak.get())
            scores.store(key * lanes, share)
            total.set(total.get() + share)
        for channel in loop(0, size, at_once):
            sums = [Variable(mixed.load((channel + n) * lanes, lanes) * fading) for n in range(at_once)]
            for key in loop(0, (last + 1 - chunk).at_most(CHUNK)):
                share, row = scores.load(key * lanes, lanes), chunk_values + (key * size + channel)
                for n, one in enumerate(sums):
                    one.set(share.math("fma", row.load(n), one.get()))
            for n, one in enumerate(sums):
                mixed.store((channel + n) * lanes, one.get())

    for lane in loop(0, count):
        out, weight = result + query_at(lane), constant(FLOAT, 1) / total.get().lane(lane)
        for channel in loop(0, size):
            out.store(channel, mixed.load(channel * lanes + lane) * weight)
