"""What the models that pick sentences share: a BERT-like encoder, and reading many texts with it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn
from tqdm.auto import tqdm
from transformers import AutoModel, GenerationConfig

from gistkit.modeling.base import GistPreTrainedModel

from .configuration import EncoderBasedConfig

TOKENS_AT_ONCE = 4096  # On a CPU, without gradients. It bounds memory however long the input is.


class EncoderBasedModel(GistPreTrainedModel):
    """A model around a BERT-like `encoder`. Its `generate` returns sentence numbers, not tokens."""

    accepts_loss_kwargs = True
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init__(self, config: EncoderBasedConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config)
        self.encoder.pooler = None  # It would get no gradient, and so stall distributed training.
        self.generation_config = GenerationConfig()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.get_input_embeddings()

    def _linear_kernels(self) -> AbstractContextManager[object]:
        """The context in which pretrained layers run. By default they use torch's own kernels."""
        return nullcontext()

    def _batches(self, lengths: Tensor, tokens: int | None) -> Iterator[tuple[Tensor, int]]:
        """The rows and width of each batch of texts of similar `lengths`, with progress if it takes long.

        A batch has up to `tokens` on a CPU, and eight times as many elsewhere; None is no limit.
        Empty texts are left out.
        """
        order = lengths.argsort(descending=True, stable=True)[: int(lengths.count_nonzero())]
        limit = tokens and tokens * (1 if lengths.is_cpu else 8)
        quiet = True if self.training else None
        with tqdm(total=len(order), desc="Scoring", delay=2, leave=False, disable=quiet) as bar:
            while len(order):
                width = int(lengths[order[0]])
                size = max(1, limit // width) if limit else len(order)
                rows, order = order[:size], order[size:]
                yield rows, width
                bar.update(len(rows))

    def _pool_windows(
        self,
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
        groups, weights = groups.clamp(min=0), weights.float() * attention_mask
        sums = weights.new_zeros(count, self.encoder.config.hidden_size)
        limit = None if torch.is_grad_enabled() else TOKENS_AT_ONCE
        for rows, width in self._batches(attention_mask.sum(1), limit):
            part = rows, slice(width)
            types = {} if token_type_ids is None else {"token_type_ids": token_type_ids[part]}
            states = self.encoder(input_ids=input_ids[part], attention_mask=attention_mask[part], **types)[0]
            weighted = states.float() * weights[part][..., None]  # (windows, tokens, hidden)
            sums.index_add_(0, groups[part].flatten(), weighted.flatten(0, 1))
        totals = weights.new_zeros(count).index_add_(0, groups.flatten(), weights.flatten())
        return sums / totals.clamp(min=1e-9)[:, None]
