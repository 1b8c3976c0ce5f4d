"""This process's part of a run under `accelerate launch` or `torchrun`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

_PATIENCE = timedelta(days=7)  # A process that finishes early waits for the slowest.


@dataclass(frozen=True)
class Shard:
    """Process `rank` takes every `count`-th row. `wait` returns when all processes have called it."""

    rank: int = 0
    count: int = 1
    device: str | None = None
    wait: Callable[[], None] = lambda: None


@contextmanager
def launched_shard(device: str | None = None) -> Iterator[Shard]:
    """The shard that the launcher gave this process, on a device of its own; without one, all the rows."""
    if int(os.environ.get("WORLD_SIZE", "1")) < 2 or "RANK" not in os.environ:
        yield Shard(device=device)
        return
    import torch
    from accelerate import PartialState

    on_cpu = device == "cpu" or not torch.accelerator.is_available()
    state = PartialState(cpu=on_cpu, timeout=_PATIENCE)
    if device is None or ":" not in device:
        device = "cpu" if on_cpu else str(state.device)
    yield Shard(state.process_index, state.num_processes, device, state.wait_for_everyone)
    state.destroy_process_group()
