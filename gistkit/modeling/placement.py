"""Models that accelerate or a quantizer has placed, and that must stay where they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch


def is_placed(model: Any) -> bool:
    """Whether the model is spread over devices, offloaded or quantized. It cannot be moved or cast."""
    hooked = any(hasattr(module, "_hf_hook") for module in model.modules())
    return hooked or bool(getattr(model, "hf_device_map", None) or getattr(model, "is_quantized", False))


def input_device(model: Any) -> torch.device:
    """Where the inputs go. An offloaded weight lies on `meta` until its layer runs on another device."""
    # A copy that DataParallel has made holds its weights as plain tensors.
    copied = (
        weight for module in model.modules() for weight in vars(module).get("_former_parameters", {}).values()
    )
    device = next(chain(model.parameters(), copied)).device
    if device.type != "meta":
        return device
    # accelerate's offloading functions give a module a sequence of hooks, and `dispatch_model` a single one.
    outer = (module._hf_hook for module in model.modules() if hasattr(module, "_hf_hook"))
    hooks = (hook for one in outer for hook in getattr(one, "hooks", [one]))
    places = (getattr(hook, "execution_device", None) for hook in hooks)
    return next((torch.device(place) for place in places if place is not None), device)


def one_device(device_map: Any) -> Any:
    """A device map for a small model that runs only whole: the first device of this one that can compute."""
    if isinstance(device_map, dict):
        return next((place for place in device_map.values() if place != "disk"), "cpu")
    if device_map in ("auto", "balanced", "balanced_low_0", "sequential", "disk"):
        return torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    return device_map


@contextmanager
def without_device_map(model: Any) -> Iterator[None]:
    """transformers' Pipeline takes the first entry of the map for its device, and fails if that is "disk"."""
    hidden = {name: vars(model).pop(name) for name in ["hf_device_map"] if name in vars(model)}
    try:
        yield
    finally:
        vars(model).update(hidden)
