"""A linear layer with 4-bit weights and 8-bit inputs, for x86 and Arm CPUs.

Two changes of basis, which cancel between weight and input, keep the rounding error small. Each input channel
is divided by a factor, so that loud channels get finer weights (as in AWQ, Lin 2023). Then each
group of 64 channels is mixed by a Hadamard matrix, which leaves no outliers (as in QuaRot, Ashkboos 2024).
"""

import math
import mmap
import operator
from collections.abc import Callable, Iterator
from functools import cache

import torch
from torch import Tensor, nn

from . import jit
from .jit import BYTE, FLOAT, INT, SHORT, Bytes, Floats, Halves, Ints, Kernel, Value, Variable, constant, loop

GROUP = 64  # input channels that share a scale
TILE = 32  # output channels that are stored together
# A tile's weights for one group: 16 lines of 64 bytes, and then 32 scales in float16. A line has four input
# channels for each of 16 outputs in its low four bits, and for the other 16 outputs in its high four bits.
LINES, WEIGHT_BYTES = 16, 17 * 64
# An input's group: its 64 bytes, a float32 scale, and an int32 that undoes ZERO.
SCALE_AT, OFFSET_AT, INPUT_BYTES = GROUP, GROUP + 4, GROUP + 8
ZERO = 8  # the code for a weight of nothing
ROWS = 8  # rows that are multiplied together
TASKS_A_THREAD = 4
UNROLL = 4  # lines in one round of the innermost loop
AHEAD = 4 * WEIGHT_BYTES  # how far ahead weights are fetched from memory
REACHES = (7.0, 7.6, 8.0, 8.4, 8.8, 9.3, 9.9)  # codes that are tried for a group's greatest weight


def is_supported() -> bool:
    features = jit.host_features()
    return jit.parallel_for() is not None and ({"avx2", "fma", "f16c"} <= features or "dotprod" in features)


def fits(layer: nn.Module) -> bool:
    return type(layer) is nn.Linear and layer.in_features % GROUP == 0


class Int4Linear(nn.Module):
    """Takes and gives float32. A row's result does not depend on the other rows."""

    codes: Tensor
    factors: Tensor
    bias: Tensor | None

    def __init__(self, codes: Tensor, factors: Tensor, bias: Tensor | None, out_features: int) -> None:
        super().__init__()
        self.in_features, self.out_features = len(factors), out_features
        shape = (-(-out_features // TILE), self.in_features // GROUP, WEIGHT_BYTES)
        if (codes.shape, codes.dtype, factors.dtype) != (shape, torch.uint8, torch.float32):
            raise ValueError("These are not the 4-bit weights of a layer of this size.")
        # Not buffers, which `to()` would cast or move from under the kernels.
        self.codes, self.factors, self.bias = codes, factors, bias

    @classmethod
    def quantize(cls, weight: Tensor, bias: Tensor | None, sample: Tensor) -> "Int4Linear":
        """`sample` holds typical inputs, one a row."""
        factors = _balance(weight, sample)
        tiles, groups = -(-len(weight) // TILE), len(factors) // GROUP
        # Unlike the heap, a mapping is sure to give its memory back.
        codes = torch.frombuffer(mmap.mmap(-1, tiles * groups * WEIGHT_BYTES), dtype=torch.uint8)
        codes = codes.view(tiles, groups, WEIGHT_BYTES)
        for part, rows in zip(codes.split(8), weight.split(8 * TILE), strict=True):
            part.copy_(_pack(rows.float() / factors))
        return cls(codes, factors, None if bias is None else bias.float(), len(weight))

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[-1] != self.in_features or not x.is_cpu:
            raise ValueError(f"This layer takes rows of {self.in_features} numbers, on the CPU.")
        rows = x.numel() // self.in_features
        y = torch.empty(*x.shape[:-1], len(self.codes) * TILE, dtype=torch.float32, device=x.device)
        self.write(y, x.float().contiguous(), rows, room_for(rows, self.in_features))
        return y[..., : self.out_features].contiguous()

    def write(
        self,
        y: Tensor,
        x: Tensor,
        rows: int,
        room: Tensor,
        *,
        norm: nn.Module | None = None,
        gate: Tensor | None = None,
        add: bool = False,
    ) -> None:
        """Put the product of the first rows in `y`, or add it. The buffers are not checked.

        The input is `x` after an RMS `norm`, or times the SiLU of `gate`. `y` is whole tiles wide.
        """
        tiles, groups, _ = self.codes.shape
        if norm is not None:
            _rounding(norm.variance_epsilon)(rows, x, norm.weight, self.factors, room, groups)
        else:
            _rounding(gated=gate is not None)(
                rows, x, 0 if gate is None else gate, self.factors, room, groups
            )
        tasks = min(tiles, TASKS_A_THREAD * torch.get_num_threads())
        multiply(tasks, room, self.codes, y, rows, groups, tiles, tasks, add)
        if self.bias is not None:
            y.view(-1, tiles * TILE)[:rows, : self.out_features] += self.bias


def room_for(rows: int, width: int) -> Tensor:
    """A buffer for rounded inputs."""
    return torch.empty((rows + ROWS) * width // GROUP * INPUT_BYTES, dtype=torch.uint8, device="cpu")


def _balance(weight: Tensor, sample: Tensor) -> Tensor:
    """Factors for the input channels that make them as loud as their weights, which minimizes the error."""
    # Each row counts alike, or the huge values of a text's first token would decide.
    loudness = nn.functional.normalize(sample.float(), dim=1).square().mean(0)
    heaviness = sum(rows.float().square().sum(0) for rows in weight.split(8 * TILE))
    # The floors are for channels that the sample happens to leave silent.
    loudness, heaviness = (one + 0.1 * one.median() + 1e-20 for one in (loudness, torch.as_tensor(heaviness)))
    factors = (heaviness / loudness) ** 0.25
    return factors / factors.median()


def _pack(weight: Tensor) -> Tensor:
    weight = nn.functional.pad(weight, (0, 0, 0, -len(weight) % TILE)).contiguous()
    tiles, groups = len(weight) // TILE, weight.shape[1] // GROUP
    codes, scales = torch.empty_like(weight, dtype=torch.uint8), weight.new_empty(tiles, TILE, groups)
    round_weights(len(weight), weight, codes, scales, groups)
    low, high = codes.view(tiles, 2, -1).unbind(1)
    lines = (low | high << 4).view(torch.int32).view(tiles, TILE // 2, groups, LINES).permute(0, 2, 3, 1)
    parts = lines.flatten(2), scales.transpose(1, 2).half()
    return torch.cat([part.contiguous().view(torch.uint8) for part in parts], 2)


def _hadamard(x: Value) -> Value:
    for bit in (1, 2, 4, 8, 16, 32):
        signs = constant(FLOAT, [-1.0 if lane & bit else 1.0 for lane in range(GROUP)])
        x = x.math("fma", signs, x.pick([lane ^ bit for lane in range(GROUP)]))
    return x * GROUP**-0.5


@Kernel
def round_weights(row: Value, weight: Floats, codes: Bytes, scales: Floats, groups: Value) -> None:
    for group in loop(row * groups, (row + 1) * groups):
        w = _hadamard(weight.load(group * GROUP, GROUP))
        least, most = w.fold(Value.at_most), w.fold(Value.at_least)
        # The codes reach further below zero than above, so the scale's sign puts the greatest weight there.
        unit = w / (least + most < 0).where(least.at_most(-1e-20) * -1, most.at_least(1e-20) * -1)
        best_fit, best_scale, best = constant(FLOAT, -1), constant(FLOAT, 0), w
        for reach in REACHES:
            whole = (unit * reach).math("rint").at_least(-ZERO).at_most(ZERO - 1)
            agreement = (whole * w).fold(operator.add)
            scale = agreement / (whole * whole).fold(operator.add).at_least(1)  # by least squares
            better = best_fit < scale * agreement
            best_fit = better.where(scale * agreement, best_fit)
            best_scale, best = better.where(scale, best_scale), better.where(whole, best)
        codes.store(group * GROUP, (best + ZERO).to(INT).to(BYTE))
        scales.store(group, best_scale)


@cache
def _rounding(epsilon: float | None = None, gated: bool = False) -> Kernel:
    return Kernel(_round_inputs, epsilon=epsilon, gated=gated)


def _round_inputs(
    row: Value,
    x: Floats,
    other: Floats,
    factors: Floats,
    rounded: Bytes,
    groups: Value,
    *,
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
        place.store(OFFSET_AT, whole.fold(operator.add) * -ZERO)


@Kernel
def multiply(
    task: Value,
    x: Bytes,
    codes: Bytes,
    y: Floats,
    rows: Value,
    groups: Value,
    tiles: Value,
    tasks: Value,
    add: Value,
) -> None:
    # As many rows at once as the CPU has registers for.
    most = ROWS if jit.target_has("avx512bw") or jit.target_has("dotprod") else ROWS // 2
    tile_bytes, passes = groups * WEIGHT_BYTES, (rows + (most - 1)) // most
    for tile in loop(task * tiles // tasks, (task + 1) * tiles // tasks):
        for turn in loop(0, passes):
            row, weights = turn * most, codes + tile * tile_bytes
            inputs = x + (row // ROWS * groups * ROWS + row % ROWS) * INPUT_BYTES
            # Where a tile takes several passes, each of them fetches its share of the next tile.
            ahead = weights + (passes > 1).where(tile_bytes + turn * tile_bytes // passes, AHEAD)
            outputs, left = y + (row * tiles + tile) * TILE, (rows - row).at_most(most)
            for count in range(1, most + 1):
                with jit.when((left > count - 1) & (left < count + 1)):
                    for column, totals in _multiply_tile(inputs, weights, count, groups, ahead, passes):
                        for (line, half), total in totals.items():
                            place = outputs + (line * tiles * TILE + column + half)
                            place.store(0, (add > 0).where(place.load(0, total.lanes) + total, total))


def _multiply_tile(
    x: Bytes, codes: Bytes, rows: int, groups: Value, ahead: Bytes, passes: Value
) -> Iterator[tuple[Value, dict[tuple[int, int], Value]]]:
    """For each vector of a line: its first column, and the results by row and half of the tile."""
    lanes, dot = _dot_product()
    cells = [(row, half) for row in range(rows) for half in (0, TILE // 2)]
    line_step, group_step = (constant(jit.LONG, size) // passes for size in (64, WEIGHT_BYTES))
    for column in loop(0, TILE // 2, lanes):
        totals = {cell: Variable(constant(FLOAT, [0] * lanes)) for cell in cells}
        for group in loop(0, groups):
            weights, fetched = codes + group * WEIGHT_BYTES, ahead + group * group_step
            inputs = [x + (group * ROWS + row) * INPUT_BYTES for row in range(rows)]
            sums = {cell: Variable(Ints(inputs[cell[0]] + OFFSET_AT).load().spread(lanes)) for cell in cells}
            for first in loop(0, LINES, UNROLL):
                for line in (first + n for n in range(UNROLL)):
                    fetched.prefetch(line * line_step)
                    both = weights.load(line * 64 + column * 4, 4 * lanes)
                    halves = {0: both & 15, TILE // 2: both >> 4}
                    for row, half in cells:
                        four = Ints(inputs[row]).load(line).spread(lanes)
                        sums[row, half].set(dot(sums[row, half].get(), halves[half], four))
            fetched.prefetch(LINES * line_step)
            for (row, half), total in totals.items():
                scale = Halves(weights + LINES * 64).load(column + half, lanes).to(FLOAT)
                scale = scale * Floats(inputs[row] + SCALE_AT).load()
                total.set(sums[row, half].get().to(FLOAT).math("fma", scale, total.get()))
        yield column, {cell: total.get() for cell, total in totals.items()}


def _dot_product() -> tuple[int, Callable[[Value, Value, Value], Value]]:
    """The lanes of the CPU's vectors, and how it adds four products of bytes to each lane."""
    lanes = 16 if jit.target_has("avx512bw") else 8 if jit.target_has("avx2") else 4

    def dot(sums: Value, codes: Value, four: Value) -> Value:
        inputs = four.view(BYTE, 4 * lanes)
        if lanes == 4:
            return jit.call("llvm.aarch64.neon.sdot.v4i32.v16i8", INT, 4, sums, codes, inputs)
        if jit.target_has("avx512vnni" if lanes == 16 else "avxvnni"):
            return jit.call(
                f"llvm.x86.avx512.vpdpbusd.{32 * lanes}", INT, lanes, sums, codes.view(INT, lanes), four
            )
        first, second = (
            ("avx512.pmaddubs.w.512", "avx512.pmaddw.d.512")
            if lanes == 16
            else ("avx2.pmadd.ub.sw", "avx2.pmadd.wd")
        )
        pairs = jit.call(f"llvm.x86.{first}", SHORT, 2 * lanes, codes, inputs)
        return sums + jit.call(f"llvm.x86.{second}", INT, lanes, pairs, constant(SHORT, [1] * 2 * lanes))

    return lanes, dot
