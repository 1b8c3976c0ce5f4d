"""The 4-bit product, and the other kernels that are compiled for the CPU."""

import gc
import shutil
import subprocess

import llvmlite.binding as llvm
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional as F

from gistkit.modeling.kernels import jit
from gistkit.modeling.kernels.attention import Plan, attend
from gistkit.modeling.kernels.cpu import can_compile
from gistkit.modeling.kernels.halves import pack_halves
from gistkit.modeling.kernels.int4 import Int4Linear
from gistkit.modeling.kernels.integers import pack_int8, room_for

pytestmark = pytest.mark.skipif(not can_compile(), reason="this CPU or torch has no 4-bit kernels")

AVX2 = frozenset({"avx", "avx2", "fma", "f16c"})
AVX512 = AVX2 | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}


def error(found, expected):
    return float((found - expected).norm() / expected.norm())


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 27), st.integers(1, 5), st.integers(40, 300))
def test_a_product_is_near_floats_and_each_row_is_its_own(rows, groups, outputs):
    torch.manual_seed(rows)
    weight, bias, x = torch.randn(outputs, 64 * groups), torch.randn(outputs), torch.randn(rows, 64 * groups)
    layer = Int4Linear.quantize(weight, bias, torch.randn(50, 64 * groups))
    assert error(layer(x), F.linear(x, weight, bias)) < 0.14
    assert torch.equal(layer(x[None]), torch.cat([layer(row[None]) for row in x])[None])


def test_loud_channels_make_the_error_smaller_and_silent_ones_do_no_harm():
    torch.manual_seed(0)
    weight, x = torch.randn(96, 256), torch.randn(80, 256)
    x[:, [3, 200]] *= 100
    x[:, 64:128], weight[:32] = 0, 0
    layer = Int4Linear.quantize(weight, None, x[:40])
    assert error(layer(x[40:]), x[40:] @ weight.T) < 0.04  # It would be 0.09 without the factors.
    assert not layer(x)[:, :32].any() and not layer(x * 0).any()
    assert layer(x[:0]).shape == (0, 96)


def test_tensors_of_the_wrong_size_are_refused():
    layer = Int4Linear.quantize(torch.randn(32, 64), None, torch.randn(4, 64))
    with pytest.raises(ValueError, match="rows of 64"):
        layer(torch.randn(2, 128))
    with pytest.raises(ValueError, match="not the 4-bit weights"):
        Int4Linear(layer.weights.codes, layer.weights.factors, None, 64)


def attention_and_expected(lengths, heads_a_key):
    torch.manual_seed(0)
    keys, values = torch.randn(2, 2, 400, 32).half()
    sequences = [([0] * new, torch.randperm(400)[: old + new]) for old, new in lengths]
    queries = 3 * torch.randn(sum(new for _, new in lengths), 2 * heads_a_key, 32)
    attend(found := torch.empty_like(queries), queries, keys, values, Plan(sequences, heads_a_key), 0.2)
    expected = []
    for (old, new), (_, slots), own in zip(
        lengths, sequences, queries.split([n for _, n in lengths]), strict=True
    ):
        mask = torch.ones(new, old + new, dtype=torch.bool).tril(old)
        held = (pool[:, slots].float().repeat_interleave(heads_a_key, 0) for pool in (keys, values))
        expected.append(F.scaled_dot_product_attention(own.transpose(0, 1), *held, mask, scale=0.2))
    return found, torch.cat(expected, 1).transpose(0, 1)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 150), st.integers(1, 40)), min_size=1, max_size=3))
def test_attention_over_scattered_slots_equals_torchs(lengths):
    assert error(*attention_and_expected(lengths, heads_a_key=3)) < 1e-5


def results():
    """What each of the kernels gives."""
    torch.manual_seed(0)
    x, gate, room = torch.randn(11, 128), torch.randn(11, 128), room_for(11, 128)
    layer = Int4Linear.quantize(torch.randn(64, 128), None, x)
    layer.weights.write(gated := torch.ones(11, 64), x, 11, room, gate=gate, add=True)
    others = (pack(torch.randn(40, 128), torch.randn(40))(x) for pack in (pack_int8, pack_halves))
    return layer(x), gated, *others, attention_and_expected([(40, 5)], heads_a_key=3)[0]


@pytest.mark.parametrize("features", [AVX2, AVX2 | {"avxvnni"}, AVX512], ids=["avx2", "avxvnni", "avx512"])
def test_lesser_x86_cpus_give_the_same_results(features, monkeypatch):
    if not features <= jit.host_features():
        pytest.skip("this CPU lacks these instructions")
    expected = results()
    monkeypatch.setattr(jit, "host_features", lambda: features)
    for kernel in [one for one in gc.get_objects() if type(one) is jit.Kernel]:
        monkeypatch.setattr(kernel, "_address", 0)
        monkeypatch.setattr(kernel, "_engine", None)
    assert all(error(*pair) < 1e-5 for pair in zip(results(), expected, strict=True))


ARM_MAIN = """
#include <stdio.h>
#include <stdlib.h>
void run(long, long, long *);
int main(int count, char **words) {  // An argument is a number, or b and the size of a buffer on stdin.
    long shared[32] = {0}, sizes[32] = {0};
    for (int n = 1; n < count; n++) {
        if (words[n][0] != 'b') { shared[n] = atol(words[n]); continue; }
        shared[n] = (long)malloc(sizes[n] = atol(words[n] + 1));
        fread((void *)shared[n], 1, sizes[n], stdin);
    }
    run(0, 1, shared);
    for (int n = 1; n < count; n++) fwrite((void *)shared[n], 1, sizes[n], stdout);
}
"""


@pytest.mark.skipif(
    not (shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc")),
    reason="needs Debian's qemu-user and gcc-aarch64-linux-gnu",
)
def test_an_emulated_arm_cpu_gives_the_same_results(tmp_path, monkeypatch):
    expected = results()
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("aarch64-linux-gnu").create_target_machine(
        features="+dotprod", reloc="pic", codemodel="small"
    )
    (tmp_path / "main.c").write_text(ARM_MAIN)

    def emulate(kernel, *arguments):
        program = tmp_path / str(id(kernel))
        if not program.exists():
            module = jit.optimized(kernel.source(frozenset({"neon", "dotprod"})), machine)
            (tmp_path / "run.o").write_bytes(machine.emit_object(module))
            subprocess.run(
                ["aarch64-linux-gnu-gcc", "-static", "main.c", "run.o", "-o", program],
                cwd=tmp_path,
                check=True,
            )
        buffers = [one.view(-1).view(torch.uint8) for one in arguments if torch.is_tensor(one)]
        words = [f"b{one.nbytes}" if torch.is_tensor(one) else str(int(one)) for one in arguments]
        given = torch.cat(buffers).numpy().tobytes()
        out = subprocess.run(
            ["qemu-aarch64", program, *words], input=given, capture_output=True, check=True
        ).stdout
        for buffer, part in zip(
            buffers,
            torch.frombuffer(bytearray(out), dtype=torch.uint8).split([*map(len, buffers)]),
            strict=True,
        ):
            buffer.copy_(part)

    monkeypatch.setattr(jit.Kernel, "__call__", emulate)
    assert all(error(*pair) < 1e-5 for pair in zip(results(), expected, strict=True))
