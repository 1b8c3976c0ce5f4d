"""A float32 product with weights that are stored in float16, which halves the memory traffic."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from . import tiles
from .jit import FLOAT, LONG, Bytes, Floats, Halves, Kernel, Value, Variable, constant, loop
from .outliers import Product
from .tiles import HALVES, TILE


def pack_halves(weight: Tensor, bias: Tensor) -> Product:
    outputs, width = weight.shape
    whole, bias = tiles.in_whole_tiles(weight).view(-1, TILE, width), tiles.in_whole_tiles(bias)
    halves = tiles.in_huge_pages(whole.numel() * 2).view(torch.float16).view(-1, width, TILE)
    halves.copy_(whole.transpose(1, 2))

    def product(x: Tensor) -> Tensor:
        x = tiles.checked(x, width)
        y, tasks = x.new_empty(*x.shape[:-1], len(bias)), tiles.tasks_for(len(halves))
        _multiply(tasks, x, halves, bias, y, x.numel() // width, width, len(halves), tasks)
        return y[..., :outputs].contiguous() if outputs % TILE else y

    return product


@Kernel
def _multiply(
    task: Value,
    x: Floats,
    halves: Bytes,
    bias: Floats,
    y: Floats,
    rows: Value,
    width: Value,
    count: Value,
    tasks: Value,
) -> None:
    product = partial(_multiply_tile, x, width)
    tiles.multiply_tiles(product, halves, width * 64, bias, y, rows, count, (task, tasks), constant(LONG, 0))


def _multiply_tile(
    x: Floats, width: Value, first: Value, rows: int, halves: Bytes, ahead: Bytes, passes: Value
) -> Iterator[tuple[Value, dict[tuple[int, int], Value]]]:
    lanes, step = tiles.lanes(), constant(LONG, 64 * 256) // passes  # in 256ths of a byte
    inputs = [x + (first + row) * width for row in range(rows)]
    for column in loop(0, TILE // 2, lanes):
        totals = {
            (row, half): Variable(constant(FLOAT, [0] * lanes)) for row in range(rows) for half in HALVES
        }
        for channel in loop(0, width):
            ahead.prefetch(channel * step >> 8)
            weights = {
                half: Halves(halves).load(channel * TILE + column + half, lanes).to(FLOAT) for half in HALVES
            }
            for (row, half), total in totals.items():
                total.set(weights[half].math("fma", inputs[row].load(channel), total.get()))
        yield column, {cell: total.get() for cell, total in totals.items()}
