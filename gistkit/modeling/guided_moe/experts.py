"""Top-1 experts, and the loss that balances them."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers.activations import ACT2FN

from .configuration import GuidedMoEConfig


class Experts(nn.Module):
    """Y = P_i * E_i(z), for the expert i that the router finds most probable. No token is dropped.

    The experts are fused into 3-D parameters, so that an idle one still has a gradient under DDP.
    """

    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__()
        experts, width, inner = config.num_experts, config.hidden_size, config.decoder_ffn_dim
        self.router = nn.Parameter(torch.empty(experts, width))
        self.up_proj = nn.Parameter(torch.empty(experts, inner, width))
        self.up_bias = nn.Parameter(torch.empty(experts, inner))
        self.down_proj = nn.Parameter(torch.empty(experts, width, inner))
        self.down_bias = nn.Parameter(torch.empty(experts, width))
        self.activation = ACT2FN[config.activation_function]
        self.dropout = nn.Dropout(config.expert_dropout)

    def forward(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """The output, and the router's probabilities [rows, length, experts]."""
        tokens = hidden.flatten(0, 1)  # [tokens, width]
        with torch.autocast(tokens.device.type, enabled=False):
            logits = F.linear(tokens.float(), self.router.float())
        probabilities = logits.softmax(-1)
        gate, choice = probabilities.max(-1)
        if tokens.is_cpu:
            output = self.one_by_one(tokens, choice)
        elif _has_grouped_kernel(tokens):
            output = self.grouped(tokens.bfloat16(), choice)
        else:
            output = self.all_at_once(tokens, choice)
        output = (output * gate[:, None]).to(hidden.dtype)
        return output.view_as(hidden), probabilities.unflatten(0, hidden.shape[:2])

    def one_by_one(self, tokens: Tensor, choice: Tensor) -> Tensor:
        """Each expert takes its own tokens. It asks the device how many they are, so it suits a CPU."""
        order = choice.argsort(stable=True)
        groups = tokens[order].split(choice.bincount().tolist())
        outputs = [
            down(self.dropout(self.activation(up(own))))
            for own, up, down in zip(groups, *self.products(tokens), strict=False)
            if len(own)
        ]
        return torch.cat(outputs)[order.argsort()]

    def products(self, tokens: Tensor) -> list[list[Callable[[Tensor], Tensor]]]:
        """Each expert's up projection, and each one's down projection, as functions."""
        # Unbound at once: indexing would make a gradient of the whole stack for each expert.
        return [
            [
                partial(F.linear, weight=w, bias=b)
                for w, b in zip(weights.unbind(), biases.unbind(), strict=True)
            ]
            for weights, biases in ((self.up_proj, self.up_bias), (self.down_proj, self.down_bias))
        ]

    def grouped(self, tokens: Tensor, choice: Tensor) -> Tensor:
        """Two grouped products for all the experts. The casts are here because they ignore autocast."""
        dtype = tokens.dtype
        expert, order = choice.sort(stable=True)
        numbers = torch.arange(len(self.up_bias), device=choice.device)
        ends = torch.searchsorted(expert, numbers, right=True, out_int32=True)
        inner = F.grouped_mm(tokens[order], self.up_proj.to(dtype).mT, offs=ends)
        inner = self.dropout(self.activation(inner + F.embedding(expert, self.up_bias).to(dtype)))
        output = F.grouped_mm(inner.to(dtype), self.down_proj.to(dtype).mT, offs=ends)
        output = output + F.embedding(expert, self.down_bias).to(dtype)
        return torch.empty_like(output).index_copy_(0, order, output)

    def all_at_once(self, tokens: Tensor, choice: Tensor) -> Tensor:
        """Every expert takes every token: for accelerators that have no grouped product at this precision."""
        inner = self.dropout(self.activation(tokens @ self.up_proj.mT + self.up_bias[:, None]))
        output = inner @ self.down_proj.mT + self.down_bias[:, None]  # [experts, tokens, width]
        return output[choice, torch.arange(len(choice), device=choice.device)]


def _has_grouped_kernel(tokens: Tensor) -> bool:
    if not tokens.is_cuda or not hasattr(F, "grouped_mm") or tokens.shape[-1] % 8:
        return False
    dtype = torch.get_autocast_dtype("cuda") if torch.is_autocast_enabled("cuda") else tokens.dtype
    return dtype == torch.bfloat16 and torch.cuda.get_device_capability(tokens.device)[0] in (9, 10)


def balance(probabilities: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
    """N * sum(f_i * P_i), summed over layers, and each expert's count of tokens [layers, experts].

    `probabilities` is [layers, rows, length, experts]; `real` [rows, length] is false on padding.
    """
    experts = probabilities.shape[-1]
    weight = real[None, :, :, None].to(probabilities.dtype)
    total = weight.sum().clamp_min(1)
    chosen = probabilities.argmax(-1, keepdim=True) == torch.arange(experts, device=real.device)
    counts = (chosen * weight).sum((1, 2))
    mean_probability = (probabilities * weight).sum((1, 2)) / total
    return experts * (counts / total * mean_probability).sum(), counts
