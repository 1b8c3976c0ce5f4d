"""MatchSum (Zhong et al., 2020): the best summary is the one whose vector is nearest the document's."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers.modeling_outputs import MultipleChoiceModelOutput

from gistkit.modeling.base import IGNORED
from gistkit.modeling.encoders.base import EncoderBasedModel

from .configuration import MatchSumConfig

NO_MATCH = -2.0  # Below every cosine.


class MatchSumRanker(EncoderBasedModel):
    """Ranks whole candidate summaries. One encoder reads the document, the candidates and the reference."""

    config: MatchSumConfig

    def __init__(self, config: MatchSumConfig) -> None:
        super().__init__(config)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        candidate_ids: Tensor,
        candidate_mask: Tensor,
        candidate_sentences: Tensor | None = None,
        reference_ids: Tensor | None = None,
        reference_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> MultipleChoiceModelOutput:
        """Give logits (batch, candidates): each candidate's cosine with its document, and -2 for padding.

        Args:
            input_ids, attention_mask: (batch, windows, tokens). The whole document.
            candidate_ids, candidate_mask: (batch, candidates, tokens).
            candidate_sentences: Read by `generate` alone. The Trainer keeps only the columns named here.
            reference_ids, reference_mask: (batch, 1, tokens). Read only for the loss.
            labels: (batch, candidates). Each candidate's ROUGE; -100 is padding.
        """
        document = self.embed(input_ids, attention_mask)  # (batch, hidden)
        candidates = self.embed(candidate_ids.flatten(0, 1)[:, None], candidate_mask.flatten(0, 1)[:, None])
        scores = (candidates.unflatten(0, candidate_ids.shape[:2]) * document[:, None]).sum(-1)

        loss = None
        if labels is not None:
            present = labels != IGNORED
            better = (labels[:, :, None] > labels[:, None]) & present[:, None]  # (batch, i, j): i beats j
            ranks = better.sum(1)
            margins = self.config.rank_margin * (ranks[:, None] - ranks[:, :, None])
            losses = ((scores[:, None] - scores[:, :, None] + margins).relu() * better).sum(2)
            if reference_ids is not None and reference_mask is not None:
                ceiling = (self.embed(reference_ids, reference_mask) * document).sum(-1, keepdim=True)
                losses = losses + (scores - ceiling + self.config.reference_margin).relu() * present
            loss = losses.sum() / (present.sum() if num_items_in_batch is None else num_items_in_batch)
        return MultipleChoiceModelOutput(loss, scores.masked_fill(~candidate_mask.bool().any(-1), NO_MATCH))

    def embed(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """A unit vector for each text, given as (texts, windows, tokens).

        The paper reads one window. We read all, and weigh the k-th by its length over k.
        """
        texts, windows, tokens = input_ids.shape
        device = input_ids.device
        weights = attention_mask / torch.arange(1, windows + 1, device=device)[:, None]
        if self.config.pooling == "cls":
            weights = functional.pad(weights.sum(-1, keepdim=True), (0, tokens - 1))
        groups = torch.arange(texts, device=device)[:, None, None].expand_as(input_ids)
        flat = (tensor.flatten(0, 1) for tensor in (input_ids, attention_mask, groups, weights))
        ids, mask, groups, weights = flat
        return functional.normalize(self._pool_windows(ids, mask, groups, weights, texts), dim=-1)

    @torch.no_grad()
    def generate(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        candidate_ids: Tensor,
        candidate_mask: Tensor,
        candidate_sentences: Tensor,
        **trainer_arguments: Any,
    ) -> Tensor:
        """The sentence numbers of the best candidate: (batch, sentences), padded with -100.

        The Trainer's labels, references and search settings are not read.
        """
        best = self(input_ids, attention_mask, candidate_ids, candidate_mask).logits.argmax(1)
        return candidate_sentences[torch.arange(len(best), device=best.device), best]
