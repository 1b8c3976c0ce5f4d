"""Which instructions the CPU has."""

import torch


def cpu_has(feature: str) -> bool:
    """Whether the CPU has these instructions, such as "avx512". torch's way to ask is private, and may go."""
    return bool(getattr(torch.cpu, f"_is_{feature}_supported", bool)())
