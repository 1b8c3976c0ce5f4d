"""One decoder step as a CUDA graph: launching its kernels one by one takes longer than running them.

GISTKIT_CUDA_GRAPHS=0 in the environment switches this off.
"""

import logging
import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from .decoding_cache import DecodingCache

logger = logging.getLogger("gistkit")


@dataclass
class _Lane:
    """A stream, and the latest graph that was captured on it, whose memory the next one reuses."""

    stream: Any
    graph: Any = None


_capturing = threading.Lock()  # torch allows one capture at a time in a process.
_idle: dict[torch.device, list[_Lane]] = defaultdict(list)  # Searches that overlap must share no memory.
_failed: set[torch.device] = set()


class Replay:
    """A captured step. A graph holds addresses, so this keeps alive the weights that it was captured with."""

    def __init__(self, graph: Any, arguments: list[Tensor], output: Tensor, weights: list[Tensor]) -> None:
        self._graph, self._arguments, self._output = graph, arguments, output
        self._weights = [(weight, weight.detach()) for weight in weights]

    def is_current(self) -> bool:
        """Whether the weights still lie where they did. Moving or casting a model gives them new memory."""
        return all(weight.data_ptr() == captured.data_ptr() for weight, captured in self._weights)

    def __call__(self, *values: Tensor) -> Tensor:
        for argument, value in zip(self._arguments, values, strict=True):
            argument.copy_(value)
        self._graph.replay()
        return self._output


class ReplayingCache(DecodingCache):
    """Captures the decoder's second step, by when all its memory exists, and replays it from then on."""

    def __init__(self, max_steps: int, decoder: nn.Module) -> None:
        super().__init__(max_steps, fixed=True)
        self._decoder = decoder
        self._replay: Replay | None = None

    def run_step(self, step: Callable[..., Tensor], *arguments: Tensor) -> Tensor:
        if self.steps == 2 and can_capture(arguments[0].device) and _is_replayable(self._decoder):
            self._replay = capture(step, *arguments, weights=self._decoder.parameters())
        if self._replay and not self._replay.is_current():
            self._replay = None
        return (self._replay or step)(*arguments)


def _is_replayable(decoder: nn.Module) -> bool:
    """Hooks, as on offloaded or sharded weights, and autocast's cache of casts cannot be replayed."""
    hooked = (hasattr(m, "_hf_hook") or m._forward_hooks or m._forward_pre_hooks for m in decoder.modules())
    return not (decoder.training or torch.is_autocast_enabled("cuda") or any(hooked))


def can_capture(device: torch.device) -> bool:
    return device.type == "cuda" and device not in _failed and os.environ.get("GISTKIT_CUDA_GRAPHS") != "0"


def capture(step: Callable[..., Tensor], *examples: Tensor, weights: Iterable[Tensor] = ()) -> Replay | None:
    """A replay of `step` for arguments of these shapes, or None if it cannot be captured.

    `step` has run once before, reads `weights`, and may be repeated without harm.
    """
    arguments, device = [example.clone() for example in examples], examples[0].device
    with _capturing:
        lane = _idle[device].pop() if _idle[device] else _Lane(torch.cuda.Stream(device))
        try:
            output = _record(lane, step, arguments)
        except torch.OutOfMemoryError:  # The step itself may still fit, and so may a later graph.
            return None
        except RuntimeError as error:
            _failed.add(device)
            reason = str(error).partition("\n")[0]
            logger.warning(
                "A CUDA graph cannot be captured on %s, so generation is slower: %s", device, reason
            )
            return None
    replay = Replay(lane.graph, arguments, output, list(weights))
    weakref.finalize(replay, _idle[device].append, lane)
    return replay


def _record(lane: _Lane, step: Callable[..., Tensor], arguments: list[Tensor]) -> Tensor:
    graph, usual = torch.cuda.CUDAGraph(), torch.cuda.current_stream(arguments[0].device)
    lane.stream.wait_stream(usual)
    try:
        with torch.cuda.stream(lane.stream):
            if lane.graph is None:  # cuBLAS must set up its workspace for this stream before a capture
                step(*arguments)
            graph.capture_begin(lane.graph.pool() if lane.graph else None, capture_error_mode="thread_local")
            try:
                output = step(*arguments)
            finally:
                graph.capture_end()
    finally:
        usual.wait_stream(lane.stream)
    lane.graph = graph
    return output
