"""One decoder step as a CUDA graph: launching its kernels one by one takes longer than running them."""

import threading
from collections.abc import Callable

import torch
from torch import Tensor

_kept = threading.local()  # For each device, a stream and the latest graph, whose memory the next one reuses.


def capture(step: Callable[..., Tensor], *examples: Tensor) -> Callable[..., Tensor]:
    """A function that does what `step` does, on arguments of these shapes. `step` has run once before."""
    arguments = [example.clone() for example in examples]
    device = arguments[0].device
    kept = vars(_kept)
    stream, previous = kept.get(str(device)) or (torch.cuda.Stream(device), None)
    graph = torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream(device))
    with torch.cuda.stream(stream):
        if previous is None:
            step(*arguments)  # cuBLAS sets up its workspace for this stream, which it cannot while captured
        graph.capture_begin(previous.pool() if previous else None, capture_error_mode="thread_local")
        try:
            output = step(*arguments)
        finally:
            graph.capture_end()
    torch.cuda.current_stream(device).wait_stream(stream)
    kept[str(device)] = (stream, graph)

    def replay(*values: Tensor) -> Tensor:
        for argument, value in zip(arguments, values, strict=True):
            argument.copy_(value)
        graph.replay()
        return output

    return replay
