"""Compiles small vector kernels for this CPU with llvmlite, and runs them on torch's threads.

A kernel is a Python function that runs once, on `Value`s, and so writes its own machine code. A Python
loop in it is therefore unrolled, and one over `loop()` is a loop in the machine code.
"""

import ctypes
import inspect
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache, partialmethod
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import torch
from llvmlite import ir

BYTE, SHORT, INT, LONG = (ir.IntType(bits) for bits in (8, 16, 32, 64))
HALF, FLOAT, POINTER = ir.HalfType(), ir.FloatType(), ir.PointerType()

_builder: ContextVar[ir.IRBuilder] = ContextVar("builder")
_features: ContextVar[frozenset[str]] = ContextVar("features")
_compiling = threading.Lock()


class Value:
    """A number or a vector. In arithmetic, a number stands for a vector that holds it in every lane."""

    def __init__(self, code: ir.Value) -> None:
        self.code = code
        self.lanes = getattr(code.type, "count", 0)
        self.kind = code.type.element if self.lanes else code.type

    def _apply(self, on_integers: str, on_floats: str, other: "Value | float") -> "Value":
        left, right = self._beside(other)
        if self.kind == FLOAT:
            return Value(getattr(_builder.get(), on_floats)(left, right))
        return Value(getattr(_builder.get(), on_integers)(left, right))

    def _beside(self, other: "Value | float") -> tuple[ir.Value, ir.Value]:
        other = other if isinstance(other, Value) else constant(self.kind, other)
        lanes = max(self.lanes, other.lanes)
        return self.spread(lanes).code, other.spread(lanes).code

    __add__ = __radd__ = partialmethod(_apply, "add", "fadd")
    __mul__ = __rmul__ = partialmethod(_apply, "mul", "fmul")
    __sub__ = partialmethod(_apply, "sub", "fsub")
    __truediv__ = __floordiv__ = partialmethod(_apply, "udiv", "fdiv")
    __mod__ = partialmethod(_apply, "urem", "frem")
    __and__ = partialmethod(_apply, "and_", "")
    __lshift__ = partialmethod(_apply, "shl", "")
    __rshift__ = partialmethod(_apply, "lshr", "")

    def __lt__(self, other: "Value | float") -> "Value":
        compare = _builder.get().fcmp_ordered if self.kind == FLOAT else _builder.get().icmp_signed
        return Value(compare("<", *self._beside(other)))

    def __gt__(self, other: "Value | float") -> "Value":
        left, right = map(Value, self._beside(other))
        return right < left

    def where(self, yes: "Value", no: "Value | float") -> "Value":
        yes, no = (Value(side).spread(self.lanes) if self.lanes else Value(side) for side in yes._beside(no))
        return Value(_builder.get().select(self.code, yes.code, no.code))

    def at_least(self, other: "Value | float") -> "Value":
        left, right = map(Value, self._beside(other))
        return (right < left).where(left, right)

    def at_most(self, other: "Value | float") -> "Value":
        left, right = map(Value, self._beside(other))
        return (left < right).where(left, right)

    def spread(self, lanes: int) -> "Value":
        if self.lanes == lanes:
            return self
        empty = ir.VectorType(self.kind, 1)(ir.Undefined)
        return Value(_builder.get().insert_element(empty, self.code, INT(0))).pick([0] * lanes)

    def pick(self, lanes: Sequence[int]) -> "Value":
        order = ir.VectorType(INT, len(lanes))([INT(lane) for lane in lanes])
        return Value(_builder.get().shuffle_vector(self.code, self.code, order))

    def lane(self, lane: "Value | int") -> "Value":
        return Value(_builder.get().extract_element(self.code, _long(lane)))

    def fold(self, combine: Callable[["Value", "Value"], "Value"]) -> "Value":
        """One number from all lanes, such as their sum."""
        if self.lanes == 1:
            return self.lane(0)
        half = self.lanes // 2
        return combine(self.pick(range(half)), self.pick(range(half, self.lanes))).fold(combine)

    def to(self, kind: ir.Type) -> "Value":
        """The same numbers in another type. Integers are signed."""
        builder = _builder.get()
        if kind == self.kind:
            return self
        if HALF in (self.kind, kind):
            convert = builder.fptrunc if kind == HALF else builder.fpext
        elif FLOAT in (self.kind, kind):
            convert = builder.sitofp if kind == FLOAT else builder.fptosi
        else:
            convert = builder.trunc if kind.width < self.kind.width else builder.sext
        return Value(convert(self.code, _shaped(kind, self.lanes)))

    def view(self, kind: ir.Type, lanes: int) -> "Value":
        """The same bits in another type."""
        return Value(_builder.get().bitcast(self.code, _shaped(kind, lanes)))

    def math(self, name: str, *others: "Value") -> "Value":
        """One of LLVM's functions of floats, such as "sqrt"."""
        suffix = f"v{self.lanes}f32" if self.lanes else "f32"
        spread = (other.spread(self.lanes) for other in others)
        return call(f"llvm.{name}.{suffix}", self.kind, self.lanes, self, *spread)


class Array:
    """A tensor's memory. A kernel's argument is annotated with the subclass that it needs."""

    kind: ir.Type

    def __init__(self, start: "ir.Value | Array") -> None:
        self.address: ir.Value = start.address if isinstance(start, Array) else start

    def __add__(self, index: Value | int) -> Any:
        return type(self)(_builder.get().gep(self.address, [_long(index)], source_etype=self.kind))

    def load(self, index: Value | int = 0, lanes: int = 0) -> Value:
        return Value(_builder.get().load((self + index).address, typ=_shaped(self.kind, lanes), align=1))

    def store(self, index: Value | int, value: Value) -> None:
        _builder.get().store(value.code, (self + index).address, align=1)

    def prefetch(self, index: Value | int) -> None:
        hints = (constant(INT, hint) for hint in (0, 3, 1))  # to read, into the nearest cache, as data
        call("llvm.prefetch.p0", ir.VoidType(), 0, Value((self + index).address), *hints)


class Bytes(Array):
    kind = BYTE


class Ints(Array):
    kind = INT


class Longs(Array):
    kind = LONG


class Halves(Array):
    kind = HALF


class Floats(Array):
    kind = FLOAT


class Variable:
    """A value that changes within a loop."""

    def __init__(self, first: Value) -> None:
        self._type = first.code.type
        self._address = _allocate(self._type, 1)
        self.set(first)

    def get(self) -> Value:
        return Value(_builder.get().load(self._address, typ=self._type))

    def set(self, value: Value) -> None:
        _builder.get().store(value.code, self._address)


def scratch(size: int) -> Floats:
    """Memory of a task's own."""
    return Floats(_allocate(FLOAT, size))


def constant(kind: ir.Type, number: float | Sequence[float]) -> Value:
    if isinstance(number, Sequence):
        return Value(ir.VectorType(kind, len(number))([kind(one) for one in number]))
    return Value(kind(number))


def call(name: str, kind: ir.Type, lanes: int, *arguments: Value) -> Value:
    """Call one of LLVM's intrinsics, which returns `lanes` numbers of this kind."""
    builder, codes = _builder.get(), [argument.code for argument in arguments]
    signature = ir.FunctionType(_shaped(kind, lanes), [code.type for code in codes])
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return Value(builder.call(function, codes))


def exp2(x: Value) -> Value:
    """2 to the power of x <= 0. Tiny results are zero, as numbers near float32's limit are slow."""
    bounded = x.at_least(-64)
    whole = bounded.math("rint")
    power = constant(FLOAT, 0).spread(x.lanes)
    for degree in reversed(range(7)):  # Taylor's series, for the rest
        term = constant(FLOAT, math.log(2) ** degree / math.factorial(degree))
        power = power.math("fma", bounded - whole, term)
    return (x > -64).where(power * ((whole.to(INT) + 127) << 23).view(FLOAT, x.lanes), 0)


def loop(start: Value | int, stop: Value | int, step: int = 1) -> Iterator[Value]:
    """Like `range`, in the machine code."""
    builder, index = _builder.get(), Variable(Value(_long(start)))
    test, body, after = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    builder.cbranch((index.get() < stop).code, body, after)
    builder.position_at_end(body)
    yield index.get()
    index.set(index.get() + step)
    builder.branch(test)
    builder.position_at_end(after)


def when(condition: Value) -> Any:
    """A `with` block that runs if the condition holds."""
    return _builder.get().if_then(condition.code)


def target_has(feature: str) -> bool:
    """Within a kernel: whether the CPU that it is written for has these instructions, by LLVM's name."""
    return feature in _features.get()


@cache
def host_features() -> frozenset[str]:
    if llvm.get_process_triple().startswith("arm64-apple"):  # LLVM lists none there.
        return frozenset({"neon", "dotprod"})
    return frozenset(name for name, present in llvm.get_host_cpu_features().items() if present)


class Kernel:
    """`write(task, ...)` describes one task. Calling the kernel runs tasks 0 to `tasks` - 1, in parallel.

    Nothing checks a tensor's type, size or contiguity: the caller must. `fixed` arguments are compiled in.
    """

    def __init__(self, write: Callable[..., None], **fixed: Any) -> None:
        self.write, self.fixed = write, fixed
        self._address = 0
        self._engine: Any = None  # It owns the machine code.

    def __call__(self, tasks: int, *arguments: torch.Tensor | int) -> None:
        numbers = [one if isinstance(one, int) else one.data_ptr() for one in arguments]
        shared = (ctypes.c_int64 * (2 + len(numbers)))(0, tasks, *numbers)
        parallel_for()(0, tasks, 1, self._address or self._compile(), shared)

    def source(self, features: frozenset[str]) -> str:
        """LLVM's code for one thread, which takes the next task until none is left."""
        module = ir.Module()
        function = ir.Function(module, ir.FunctionType(ir.VoidType(), [LONG, LONG, POINTER]), "run")
        builder = ir.IRBuilder(function.append_basic_block())
        _builder.set(builder)
        _features.set(features)
        take, work, done = (function.append_basic_block() for _ in range(3))
        shared = Longs(function.args[2])
        parameters = [*inspect.signature(self.write).parameters.values()][1:]
        arguments = [
            shared.load(place)
            if parameter.annotation is Value
            else parameter.annotation(builder.inttoptr(shared.load(place).code, POINTER))
            for place, parameter in enumerate(parameters, 2)
            if parameter.name not in self.fixed
        ]
        tasks = shared.load(1)
        builder.branch(take)
        builder.position_at_end(take)
        task = Value(builder.atomic_rmw("add", shared.address, LONG(1), "monotonic"))
        builder.cbranch((task < tasks).code, work, done)
        builder.position_at_end(work)
        self.write(task, *arguments, **self.fixed)
        builder.branch(take)
        builder.position_at_end(done)
        builder.ret_void()
        return str(module)

    def _compile(self) -> int:
        with _compiling:
            if not self._address:
                llvm.initialize_native_target()
                llvm.initialize_native_asmprinter()
                features = host_features()
                machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
                    features=",".join(f"+{name}" for name in sorted(features)), opt=3, jit=True
                )
                self._engine = llvm.create_mcjit_compiler(optimized(self.source(features), machine), machine)
                self._engine.finalize_object()
                self._address = self._engine.get_function_address("run")
        return self._address


def optimized(source: str, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=1)
    options.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return module


@cache
def parallel_for() -> Any:
    """torch's thread pool, from its stable C interface, or None before torch 2.10."""
    library = next(Path(torch.__file__).with_name("lib").glob("*torch_cpu.[sd]*"), None)
    function = getattr(ctypes.CDLL(str(library)), "torch_parallel_for", None) if library else None
    if function:
        function.argtypes = [ctypes.c_int64] * 3 + [ctypes.c_void_p] * 2
    return function


def _allocate(kind: ir.Type, size: int) -> ir.Value:
    builder = _builder.get()
    with builder.goto_entry_block():
        address = builder.alloca(kind, INT(size))
    address.type, address.align = POINTER, 64
    return address


def _long(number: Value | int) -> ir.Value:
    return number.code if isinstance(number, Value) else LONG(number)


def _shaped(kind: ir.Type, lanes: int) -> ir.Type:
    return ir.VectorType(kind, lanes) if lanes else kind
