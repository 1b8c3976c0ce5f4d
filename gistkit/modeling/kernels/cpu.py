"""Which instructions the CPU has."""

import torch


def cpu_has(feature: str) -> bool:
    """Whether the CPU has these instructions, such as "avx512". torch's way to ask is private, and may go."""
    return bool(getattr(torch.cpu, f"_is_{feature}_supported", bool)())


def can_compile() -> bool:
    """Whether gistkit's own kernels run here. They, and llvmlite, are imported only when they are wanted."""
    from . import jit

    features = jit.host_features()
    return jit.parallel_for() is not None and ({"avx2", "fma", "f16c"} <= features or "dotprod" in features)
