"""Runs any model's float32 linear layers through oneDNN: on some CPUs, twice as fast as torch's default.

Nothing is packed or replaced, so it suits inputs of many rows, which pay for laying out a weight each time.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from .cpu import cpu_has
from .packed_products import is_supported


class _OneDNNLinear(TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if func is F.linear and len(args) == 3 and not types and args[1].dtype == torch.float32:
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **kwargs or {})


def onednn_linear(device: torch.device) -> AbstractContextManager[Any]:
    """A context for inference on the CPU. Anywhere else it does nothing."""
    plain = device.type == "cpu" and not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")
    faster = is_supported("float32") and cpu_has("avx512")  # with only AVX2 it is slower
    return _OneDNNLinear() if plain and faster else nullcontext()
