"""Measures a model from its config, and says at once when it would not fit the disk or the memory."""

import shutil
from copy import deepcopy
from pathlib import Path
from typing import Any

import psutil
import torch
from accelerate import init_empty_weights
from transformers import AutoModelForCausalLM, PreTrainedConfig, PreTrainedModel

BESIDES = 1_500_000_000  # bytes of memory for torch, and for a prompt's keys and values
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def skeleton(config: PreTrainedConfig, kind: Any = AutoModelForCausalLM) -> PreTrainedModel:
    """The model without weights. What it computes from its config, such as rotary frequencies, is there."""
    with init_empty_weights(include_buffers=False):
        model = kind.from_config(deepcopy(config), dtype=torch.float32, trust_remote_code=False)
    model.tie_weights()
    return model.eval()


def as_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def memory_of(device: torch.device) -> int:
    if device.type in ("cuda", "xpu"):
        return torch.get_device_module(device).get_device_properties(device).total_memory
    if device.type == "mps":
        return torch.mps.recommended_max_memory()
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    return (
        min(psutil.virtual_memory().total, int(limit)) if limit.isdigit() else psutil.virtual_memory().total
    )


def fits_memory(weights: float, device: torch.device) -> bool:
    return weights + min(weights, BESIDES) <= memory_of(device)


def check_memory(name: str, weights: float, device: torch.device) -> None:
    if not fits_memory(weights, device):
        raise OSError(
            f"{name} needs about {as_size(weights + min(weights, BESIDES))} of memory, and the {device.type} "
            f"device has {as_size(memory_of(device))}. Choose a smaller model or a lower precision."
        )


def check_disk(name: str, writes: dict[Path, float]) -> None:
    """`writes` has the bytes that are about to be written in each folder, which need not exist yet."""
    needed: dict[int, float] = {}
    for folder, size in writes.items():
        existing = next(one for one in (folder.absolute(), *folder.absolute().parents) if one.exists())
        disk, free = existing.stat().st_dev, shutil.disk_usage(existing).free
        needed[disk] = needed.get(disk, 0) + size
        if size and needed[disk] > free:
            raise OSError(
                f"{name} needs {as_size(needed[disk])} on the disk of {existing}, which has {as_size(free)} "
                "free. Make room, or set HF_HOME to a folder on another disk."
            )
