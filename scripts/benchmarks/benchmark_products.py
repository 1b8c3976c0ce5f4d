"""Quantized matrix products on the CPU, on one of SmolLM3's layers. Needs the `experiments` extra."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from benchmark_runners import fastest
from torch import Tensor

from gistkit.modeling.kernels.int4 import Int4Linear
from gistkit.modeling.kernels.integers import GROUP

INPUTS, OUTPUTS, ROWS = 2048, 11008, (1, 6, 256)
COPIES = 12  # of the layer, so that its weights come from memory and not from a cache

Product = Callable[[Tensor], object]


def ours() -> Product:
    return Int4Linear.quantize(torch.randn(OUTPUTS, INPUTS), None, torch.randn(8, INPUTS))


def torch_int8() -> Product:
    """Without the time for scaling."""
    weight = torch.randint(-127, 127, (OUTPUTS, INPUTS), dtype=torch.int8)
    return lambda x: torch._int_mm(x.to(torch.int8), weight.T)


def torch_int4() -> Product:
    codes = torch.randint(16, (OUTPUTS, INPUTS), dtype=torch.int32)
    packed = torch.ops.aten._convert_weight_to_int4pack_for_cpu(codes, 1)
    scales = torch.rand(INPUTS // GROUP, OUTPUTS, 2).bfloat16()
    return lambda x: torch.ops.aten._weight_int4pack_mm_for_cpu(x.bfloat16(), packed, GROUP, scales)


def onnx_runtime() -> Product:
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    random, shape = np.random.default_rng(0), (OUTPUTS, INPUTS // GROUP)
    weights = {
        "w": random.integers(256, size=(*shape, GROUP // 2), dtype=np.uint8),
        "s": random.random(shape, np.float32),
    }
    settings = {"K": INPUTS, "N": OUTPUTS, "bits": 4, "block_size": GROUP, "accuracy_level": 4}
    node = helper.make_node("MatMulNBits", ["x", *weights], ["y"], domain="com.microsoft", **settings)
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    graph = helper.make_graph(
        [node], "layer", [x], [y], [numpy_helper.from_array(w, n) for n, w in weights.items()]
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry(
        "session.force_spinning_stop", "1"
    )  # or the copies' threads would compete
    session = onnxruntime.InferenceSession(
        helper.make_model(graph, ir_version=9, opset_imports=versions).SerializeToString(), options
    )
    return lambda x: session.run(None, {"x": x.numpy()})


def run_all(layers: list[Product], x: Tensor) -> None:
    for layer in layers:
        layer(x)


def main() -> None:
    print("Billions of weights multiplied a second, for rows:", *ROWS)
    for make in (ours, torch_int8, torch_int4, onnx_runtime):
        layers = [make() for _ in range(COPIES)]
        seconds = {rows: fastest(partial(run_all, layers, torch.randn(rows, INPUTS)), 3)[0] for rows in ROWS}
        speeds = (f"{COPIES * rows * INPUTS * OUTPUTS / time / 1e9:.0f}" for rows, time in seconds.items())
        print("|", " | ".join([make.__name__, *speeds]), "|", flush=True)


if __name__ == "__main__":
    main()
