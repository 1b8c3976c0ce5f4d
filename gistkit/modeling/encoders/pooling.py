"""Read any number of windows with an encoder, and pool their tokens into vectors."""

import torch
from torch import Tensor
from tqdm.auto import tqdm
from transformers import AutoModel, PreTrainedConfig, PreTrainedModel

TOKENS_AT_ONCE = 4096  # On a CPU, without gradients. It bounds memory however long the input is.


def make_encoder(config: PreTrainedConfig) -> PreTrainedModel:
    """The encoder without its pooler, which would get no gradient and so stall distributed training."""
    encoder = AutoModel.from_config(config)
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder


def pool_windows(
    encoder: PreTrainedModel,
    input_ids: Tensor,
    attention_mask: Tensor,
    groups: Tensor,
    weights: Tensor,
    count: int,
    token_type_ids: Tensor | None = None,
) -> Tensor:
    """The weighted mean of the token states in each of `count` groups: (count, hidden), in float32.

    All tensors are (windows, tokens). Windows of padding alone are not read, and an empty group is zero.
    """
    lengths = attention_mask.sum(1)
    order = lengths.argsort(descending=True, stable=True)[: int(lengths.count_nonzero())]
    at_once = TOKENS_AT_ONCE if input_ids.is_cpu else 16 * TOKENS_AT_ONCE
    step = len(order) if torch.is_grad_enabled() else max(1, at_once // input_ids.shape[1])

    groups, weights = groups.clamp(min=0), weights.float() * attention_mask
    sums = weights.new_zeros(count, encoder.config.hidden_size)
    for rows in tqdm(order.split(step), desc="Reading", delay=2, disable=None, leave=False):
        part = rows, slice(int(lengths[rows[0]]))
        types = {} if token_type_ids is None else {"token_type_ids": token_type_ids[part]}
        states = encoder(input_ids=input_ids[part], attention_mask=attention_mask[part], **types)[0]
        weighted = states.float() * weights[part][..., None]  # (windows, tokens, hidden)
        sums.index_add_(0, groups[part].flatten(), weighted.flatten(0, 1))
    totals = weights.new_zeros(count).index_add_(0, groups.flatten(), weights.flatten())
    return sums / totals.clamp(min=1e-9)[:, None]
