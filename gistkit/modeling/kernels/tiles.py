"""What the compiled matrix products share: weights in tiles of 32 outputs, streamed from memory."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from . import jit
from .jit import Bytes, Floats, Value, loop

TILE, HALVES = 32, (0, 16)  # output channels that are stored together, and where each half of them starts
ROWS = 8  # the most rows that are multiplied together
TASKS_A_THREAD = 4
AHEAD = 4352  # bytes: how far ahead weights are fetched from memory

#: For some rows, their count, a tile, and what to fetch meanwhile, with the number of passes that share it:
#: each vector's first column, with its results by row and half.
TileProduct = Callable[
    [Value, int, Bytes, Bytes, Value], Iterator[tuple[Value, dict[tuple[int, int], Value]]]
]


def lanes() -> int:
    """Within a kernel: how many 32-bit numbers the CPU's vectors hold."""
    return 16 if jit.target_has("avx512bw") else 8 if jit.target_has("avx2") else 4


def tasks_for(tiles: int) -> int:
    return min(tiles, TASKS_A_THREAD * torch.get_num_threads())


def in_whole_tiles(rows: Tensor) -> Tensor:
    """A weight or a bias in float32, with outputs of zero added."""
    return F.pad(rows.float(), (0, 0) * (rows.ndim - 1) + (0, -len(rows) % TILE)).contiguous()


def multiply_tiles(
    product: TileProduct,
    weights: Bytes,
    tile_bytes: Value,
    bias: Floats,
    y: Floats,
    rows: Value,
    tiles: Value,
    share: tuple[Value, Value],
    add: Value,
) -> None:
    """Within a kernel: the outputs of task `share[0]` of `share[1]`. With `add`, `y` is added to."""
    task, tasks = share
    most = ROWS // 2 if lanes() == 8 else ROWS  # AVX2 has half as many registers.
    passes = (rows + (most - 1)) // most
    for tile in loop(task * tiles // tasks, (task + 1) * tiles // tasks):
        for turn in loop(0, passes):
            first, own = turn * most, weights + tile * tile_bytes
            # Where a tile takes several passes, each of them fetches its share of the next tile.
            ahead = own + (passes > 1).where(tile_bytes + turn * tile_bytes // passes, AHEAD)
            left = (rows - first).at_most(most)
            for count in range(1, most + 1):
                with jit.when((left > count - 1) & (left < count + 1)):
                    for column, totals in product(first, count, own, ahead, passes):
                        for (row, half), total in totals.items():
                            output = tile * TILE + column + half
                            place = y + ((first + row) * tiles * TILE + output)
                            before = (add > 0).where(place.load(0, total.lanes), 0)
                            place.store(0, before + (total + bias.load(output, total.lanes)))


def checked(x: Tensor, width: int) -> Tensor:
    """The input as a kernel reads it."""
    if x.shape[-1] != width or not x.is_cpu:
        raise ValueError(f"This layer takes rows of {width} numbers, on the CPU.")
    return x.float().contiguous()


def in_huge_pages(size: int) -> Tensor:
    """Aligned bytes for weights, which stream faster from the huge pages that numpy asks for."""
    memory = torch.from_numpy(np.empty(size + 64, np.uint8))
    return memory[-memory.data_ptr() % 64 :][:size]
