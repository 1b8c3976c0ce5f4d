"""Turns a chat model's linear layers into 4-bit ones, and makes a model of the resulting tensors."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from .kernels import int4
from .kernels.int4 import Int4Linear
from .progress import report

EXACT = 16  # The likeliest tokens, whose logits are worked out again from the original weights.
SAMPLE = Path(__file__).with_name("quantizing_sample.txt")  # a request and its reply, to find loud channels


class Int4Head(nn.Module):
    """The output layer. `weight` is mapped from a file, so only the rows that are needed take memory."""

    def __init__(self, rounded: Int4Linear, weight: Tensor) -> None:
        super().__init__()
        self.rounded, self.weight = rounded, weight

    def forward(self, x: Tensor) -> Tensor:
        logits = self.rounded(x)
        best = logits.topk(min(EXACT, len(self.weight)), sorted=False).indices
        exact = (self.weight[best] * x[..., None, :]).sum(-1)
        return logits.scatter_(-1, best, exact + self.rounded.weights.bias[best])


def can_quantize(model: PreTrainedModel) -> bool:
    """Whether nearly all of the weights are in plain linear layers. Those of fused experts are not."""
    ends = {model.get_input_embeddings().weight, model.get_output_embeddings().weight}
    fitting = {layer.weight for layer in model.modules() if int4.fits(layer)} - ends
    rest = model.num_parameters() - sum(map(Tensor.numel, ends))
    return int4.fits(model.get_output_embeddings()) and sum(map(Tensor.numel, fitting)) > 0.9 * rest


def quantize(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> dict[str, Tensor]:
    """The tensors for `assemble`. The model, which was loaded from `folder`, is of no use afterwards."""
    originals, tensors = model.state_dict(), {}
    embeddings, head = _ends(model)

    def read(name: str) -> Tensor:
        # Through a mapping of its own, so that the pages are given back once the layer is done.
        for file in folder.glob("model*.safetensors"):
            with safe_open(file, "pt") as stored:
                if name in stored.keys():  # noqa: SIM118
                    return stored.get_tensor(name)
        return originals[name]

    def quantize_layer(name: str, layer: nn.Linear, x: Tensor) -> Tensor:
        report(f"Quantizing, {100 * [*layers].index(name) // len(layers)}%")
        rounded = Int4Linear.quantize(read(f"{name}.weight"), layer.bias, x.flatten(0, -2))
        tensors.update({f"{name}.codes": rounded.weights.codes, f"{name}.factors": rounded.weights.factors})
        return rounded(x)

    layers = {name: layer for name, layer in model.named_modules() if int4.fits(layer)}
    for name, layer in layers.items():
        forward: Callable[[Tensor], Tensor] = partial(quantize_layer, name, layer)
        layer.forward = forward
    large = {f"{name}.weight" for name in (*layers, embeddings)}
    for name, parameter in model.named_parameters():
        if name not in large:
            parameter.data = parameter.data.float()
    model.get_input_embeddings().register_forward_hook(_in_float32)
    request, reply = SAMPLE.read_text(encoding="utf-8").split("\n---\n")
    turns = [{"role": "user", "content": request}, {"role": "assistant", "content": reply}]
    ids = tokenizer.apply_chat_template(turns, enable_thinking=False, return_dict=False)
    with torch.no_grad():
        model(torch.tensor([ids[-getattr(model.config, "max_position_embeddings", 0) :]]), use_cache=False)
    for name, tensor in originals.items():
        if name in (f"{embeddings}.weight", f"{head}.weight"):
            if (
                name == f"{embeddings}.weight"
                or tensor.data_ptr() != originals[f"{embeddings}.weight"].data_ptr()
            ):
                tensors[name] = tensor
        elif name.removesuffix("weight") + "codes" not in tensors:
            tensors[name] = tensor.to(
                torch.float32 if tensor.is_floating_point() else tensor.dtype, copy=True
            )
    return tensors


def assemble(model: PreTrainedModel, tensors: Mapping[str, Tensor]) -> PreTrainedModel:
    """Fill a model that has no weights. It then computes in float32, on the CPU."""
    embeddings, head = _ends(model)
    for name in [name.removesuffix(".codes") for name in tensors if name.endswith(".codes")]:
        parts = tensors[f"{name}.codes"], tensors[f"{name}.factors"], tensors.get(f"{name}.bias")
        model.set_submodule(name, Int4Linear(*parts, model.get_submodule(name).out_features))
    table = model.get_input_embeddings()
    del table.weight  # It keeps its stored dtype, so it must not count as the model's first parameter.
    table.weight = tensors[f"{embeddings}.weight"]
    table.register_forward_hook(_in_float32)
    model.set_submodule(
        head, Int4Head(model.get_submodule(head), tensors.get(f"{head}.weight", table.weight))
    )
    model.load_state_dict({name: tensors[name] for name in model.state_dict()}, assign=True)
    model.is_quantized = True
    return model.requires_grad_(False).eval()


def _ends(model: PreTrainedModel) -> tuple[str, str]:
    """The names of the input embeddings and of the output layer."""
    names = {module: name for name, module in model.named_modules()}
    return names[model.get_input_embeddings()], names[model.get_output_embeddings()]


def _in_float32(module: nn.Module, inputs: object, output: Tensor) -> Tensor:
    return output.float()
