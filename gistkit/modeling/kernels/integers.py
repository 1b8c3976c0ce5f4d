"""Matrix products in integers: weights of 4 or 7 bits, and inputs of 8, with a scale for each 64 channels.

Each group of 64 channels is first mixed by a Hadamard matrix, in the weight and the input alike. That leaves
the product as it was, and no outliers to round (as in QuaRot, Ashkboos 2024).
"""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from . import jit, tiles
from .jit import (
    BYTE,
    FLOAT,
    INT,
    LONG,
    SHORT,
    Bytes,
    Floats,
    Halves,
    Ints,
    Kernel,
    Value,
    Variable,
    constant,
    loop,
)
from .outliers import Product
from .tiles import HALVES, ROWS, TILE

GROUP = 64  # input channels that share a scale
STEPS = GROUP // 4  # The CPU multiplies four channels in a step.
UNROLL = 4  # steps in one round of the innermost loop
# An input's group: its 64 bytes, a float32 scale, and an int32 that undoes the weights' `zero`.
SCALE_AT, OFFSET_AT, INPUT_BYTES = GROUP, GROUP + 4, GROUP + 8


@dataclass(frozen=True, eq=False)
class Format:
    """How a tile's weights for one group are stored: lines of 64 bytes, and then 32 scales in float16.

    A line has a step's four channels for each of 16 outputs. The other 16 are in the next line or, with
    one line a step, in the high four bits.
    """

    zero: int  # the code for a weight of nothing
    lines: int  # for each step
    reaches: tuple[float, ...]  # the codes, counted from `zero`, that are tried for a group's greatest weight

    @property
    def size(self) -> int:
        return (STEPS * self.lines + 1) * 64


INT4 = Format(8, 1, (7.0, 7.6, 8.0, 8.4, 8.8, 9.3, 9.9))
INT8 = Format(64, 2, (63.0,))  # Seven bits: AVX2 sums pairs of products in 16, and Arm takes codes as signed.


def quantize(codes: Tensor, weight: Tensor, factors: Tensor, form: Format) -> None:
    """Fill `codes` [tiles, groups, bytes], for inputs that will be multiplied by `factors`."""
    for part, rows in zip(codes.split(8), weight.split(8 * TILE), strict=True):
        rows, (count, groups, _) = tiles.in_whole_tiles(rows) / factors, part.shape
        whole, scales = torch.empty_like(rows, dtype=torch.uint8), rows.new_empty(count, TILE, groups)
        _kernel(_round_weights, form)(len(rows), rows, whole, scales, groups)
        whole = whole.view(count, 2, -1)
        if form.lines == 1:
            whole = whole[:, 0] | whole[:, 1] << 4
        lines = whole.view(torch.int32).view(count, form.lines * TILE // 2, groups, STEPS).permute(0, 2, 3, 1)
        pieces = lines.flatten(2), scales.transpose(1, 2).half()
        torch.cat([piece.contiguous().view(torch.uint8) for piece in pieces], 2, out=part)


@dataclass(frozen=True)
class Weights:
    """`bias` is whole tiles long. A row's product does not depend on the other rows."""

    codes: Tensor
    factors: Tensor
    bias: Tensor
    outputs: int
    form: Format

    def __call__(self, x: Tensor) -> Tensor:
        width = len(self.factors)
        x, rows = tiles.checked(x, width), x.numel() // width
        y = x.new_empty(*x.shape[:-1], len(self.bias))
        self.write(y, x, rows, room_for(rows, width))
        return y[..., : self.outputs].contiguous() if self.outputs % TILE else y

    def write(
        self,
        y: Tensor,
        x: Tensor,
        rows: int,
        room: Tensor,
        *,
        norm: Any = None,
        gate: Tensor | None = None,
        add: bool = False,
    ) -> None:
        """Put the product of the first rows in `y`, or add it. The buffers are not checked.

        The input is `x` after an RMS `norm`, or times the SiLU of `gate`. `y` is whole tiles wide.
        """
        count, groups, _ = self.codes.shape
        epsilon, other = (norm.variance_epsilon, norm.weight) if norm else (None, x if gate is None else gate)
        rounding = _kernel(_round_inputs, self.form, epsilon=epsilon, gated=gate is not None)
        rounding(rows, x, other, self.factors, room, groups)
        tasks = tiles.tasks_for(count)
        _kernel(_multiply, self.form)(tasks, room, self.codes, self.bias, y, rows, groups, count, tasks, add)


def pack_int8(weight: Tensor, bias: Tensor) -> Product:
    if spare := -weight.shape[1] % GROUP:
        padded = pack_int8(F.pad(weight, (0, spare)), bias)
        return lambda x: padded(F.pad(x, (0, spare)))
    shape = -(-len(weight) // TILE), weight.shape[1] // GROUP, INT8.size
    codes, factors = tiles.in_huge_pages(math.prod(shape)).view(shape), weight.new_ones(weight.shape[1])
    quantize(codes, weight, factors, INT8)
    return Weights(codes, factors, tiles.in_whole_tiles(bias), len(weight), INT8)


def room_for(rows: int, width: int) -> Tensor:
    """A buffer for rounded inputs."""
    return torch.empty((rows + ROWS) * width // GROUP * INPUT_BYTES, dtype=torch.uint8, device="cpu")


@cache
def _kernel(write: Callable[..., None], form: Format, **fixed: Any) -> Kernel:
    return Kernel(write, form=form, **fixed)


def _hadamard(x: Value) -> Value:
    for bit in (1, 2, 4, 8, 16, 32):
        signs = constant(FLOAT, [-1.0 if lane & bit else 1.0 for lane in range(GROUP)])
        x = x.math("fma", signs, x.pick([lane ^ bit for lane in range(GROUP)]))
    return x * GROUP**-0.5


def _round_weights(
    row: Value, weight: Floats, codes: Bytes, scales: Floats, groups: Value, *, form: Format
) -> None:
    for group in loop(row * groups, (row + 1) * groups):
        w = _hadamard(weight.load(group * GROUP, GROUP))
        least, most = w.fold(Value.at_most), w.fold(Value.at_least)
        # The codes reach further below zero than above, so the scale's sign puts the greatest weight there.
        unit = w / (least + most < 0).where(least.at_most(-1e-20) * -1, most.at_least(1e-20) * -1)
        best_fit, best_scale, best = constant(FLOAT, -1), constant(FLOAT, 0), w
        for reach in form.reaches:
            whole = (unit * reach).math("rint").at_least(-form.zero).at_most(form.zero - 1)
            agreement = (whole * w).fold(operator.add)
            scale = agreement / (whole * whole).fold(operator.add).at_least(1)  # by least squares
            better = best_fit < scale * agreement
            best_fit = better.where(scale * agreement, best_fit)
            best_scale, best = better.where(scale, best_scale), better.where(whole, best)
        codes.store(group * GROUP, (best + form.zero).to(INT).to(BYTE))
        scales.store(group, best_scale)


def _round_inputs(
    row: Value,
    x: Floats,
    other: Floats,
    factors: Floats,
    rounded: Bytes,
    groups: Value,
    *,
    form: Format,
    epsilon: float | None,
    gated: bool,
) -> None:
    """Lays the rows out as [block, group, row within the block]. `other` is a norm's weight, or the gate."""
    start, gain = row * groups * GROUP, constant(FLOAT, 1 / 127)
    if epsilon is not None:
        squares = Variable(constant(FLOAT, [0] * GROUP))
        for group in loop(0, groups):
            some = x.load(start + group * GROUP, GROUP)
            squares.set(some.math("fma", some, squares.get()))
        gain = gain / (squares.get().fold(operator.add) / (groups * GROUP).to(FLOAT) + epsilon).math("sqrt")
    for group in loop(0, groups):
        some = x.load(start + group * GROUP, GROUP) * factors.load(group * GROUP, GROUP)
        if epsilon is not None:
            some = some * other.load(group * GROUP, GROUP)
        if gated:
            gate = other.load(start + group * GROUP, GROUP)
            small = jit.exp2(gate.math("fabs") * -math.log2(math.e))
            some = some * gate * (gate < 0).where(small, 1) / (small + 1)
        mixed = _hadamard(some)
        reach = mixed.math("fabs").fold(Value.at_least).at_least(1e-20)
        whole = (mixed * (constant(FLOAT, 127) / reach)).math("rint").to(INT)
        place = rounded + ((row // ROWS * groups + group) * ROWS + row % ROWS) * INPUT_BYTES
        place.store(0, whole.to(BYTE))
        place.store(SCALE_AT, reach * gain)
        place.store(OFFSET_AT, whole.fold(operator.add) * -form.zero)


def _multiply(
    task: Value,
    x: Bytes,
    codes: Bytes,
    bias: Floats,
    y: Floats,
    rows: Value,
    groups: Value,
    count: Value,
    tasks: Value,
    add: Value,
    *,
    form: Format,
) -> None:
    product = partial(_multiply_tile, form, x, groups)
    tiles.multiply_tiles(product, codes, groups * form.size, bias, y, rows, count, (task, tasks), add)


def _multiply_tile(
    form: Format, x: Bytes, groups: Value, first: Value, rows: int, codes: Bytes, ahead: Bytes, passes: Value
) -> Iterator[tuple[Value, dict[tuple[int, int], Value]]]:
    lanes, cells = tiles.lanes(), [(row, half) for row in range(rows) for half in HALVES]
    x = x + (first // ROWS * groups * ROWS + first % ROWS) * INPUT_BYTES
    line_share, group_share = (constant(LONG, size) // passes for size in (64, form.size))
    for column in loop(0, TILE // 2, lanes):
        totals = {cell: Variable(constant(FLOAT, [0] * lanes)) for cell in cells}
        for group in loop(0, groups):
            weights, fetched = codes + group * form.size, ahead + group * group_share
            inputs = [x + (group * ROWS + row) * INPUT_BYTES for row in range(rows)]
            sums = {cell: Variable(Ints(inputs[cell[0]] + OFFSET_AT).load().spread(lanes)) for cell in cells}
            for steps in loop(0, STEPS, UNROLL):
                for step in (steps + n for n in range(UNROLL)):
                    loaded = []
                    for line in (step * form.lines + n for n in range(form.lines)):
                        fetched.prefetch(line * line_share)
                        loaded.append(weights.load(line * 64 + column * 4, 4 * lanes))
                    halves = loaded if form.lines == 2 else [loaded[0] & 15, loaded[0] >> 4]
                    for (row, half), one in sums.items():
                        four = Ints(inputs[row]).load(step).spread(lanes)
                        one.set(_dot(one.get(), halves[HALVES.index(half)], four))
            fetched.prefetch(STEPS * form.lines * line_share)
            for (row, half), total in totals.items():
                scale = Halves(weights + (form.size - 64)).load(column + half, lanes).to(FLOAT)
                scale = scale * Floats(inputs[row] + SCALE_AT).load()
                total.set(sums[row, half].get().to(FLOAT).math("fma", scale, total.get()))
        yield column, {cell: total.get() for cell, total in totals.items()}


def _dot(sums: Value, codes: Value, four: Value) -> Value:
    """Adds four products of bytes to each lane."""
    lanes, inputs = sums.lanes, four.view(BYTE, codes.lanes)
    if lanes == 4:
        return jit.call("llvm.aarch64.neon.sdot.v4i32.v16i8", INT, 4, sums, codes, inputs)
    if jit.target_has("avx512vnni" if lanes == 16 else "avxvnni"):
        return jit.call(
            f"llvm.x86.avx512.vpdpbusd.{32 * lanes}", INT, lanes, sums, codes.view(INT, lanes), four
        )
    names = {16: ("avx512.pmaddubs.w.512", "avx512.pmaddw.d.512"), 8: ("avx2.pmadd.ub.sw", "avx2.pmadd.wd")}
    pairs = jit.call(f"llvm.x86.{names[lanes][0]}", SHORT, 2 * lanes, codes, inputs)
    return sums + jit.call(f"llvm.x86.{names[lanes][1]}", INT, lanes, pairs, constant(SHORT, [1] * 2 * lanes))
