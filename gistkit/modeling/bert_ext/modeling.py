"""BertExt (Liu and Lapata, 2019): an encoder reads the sentences, and layers above it score them."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import MultipleChoiceModelOutput

from gistkit.modeling.base import IGNORED
from gistkit.modeling.encoders.base import EncoderBasedModel

from .configuration import BertExtConfig

FEATURES = 8  # The processor's numbers for each sentence. The first is its place in its document.


class SentenceLayer(nn.Module):
    """A pre-norm Transformer layer of plain Linears: torch's own skips LoRA's adapters at inference."""

    def __init__(self, size: int, config: BertExtConfig) -> None:
        super().__init__()
        self.heads = config.sentence_heads
        self.attention_norm = nn.LayerNorm(size)
        self.attention_in = nn.Linear(size, 3 * size)
        self.attention_out = nn.Linear(size, size)
        self.ffn_norm = nn.LayerNorm(size)
        self.ffn_in = nn.Linear(size, config.sentence_ffn_size)
        self.ffn_out = nn.Linear(config.sentence_ffn_size, size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        projected = self.attention_in(self.attention_norm(states)).unflatten(-1, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)  # each (windows, heads, sentences, head)
        attended = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        states = states + self.dropout(self.attention_out(attended.transpose(1, 2).flatten(2)))
        return states + self.dropout(self.ffn_out(functional.gelu(self.ffn_in(self.ffn_norm(states)))))


class BertExtScorer(EncoderBasedModel):
    """Scores every sentence of a document, in time and memory that are linear in its length."""

    config: BertExtConfig

    def __init__(self, config: BertExtConfig) -> None:
        super().__init__(config)
        hidden = self.encoder.config.hidden_size
        size = config.sentence_size or hidden
        if size % 2 or size % config.sentence_heads:
            raise ValueError(f"sentence_size ({size}) must be even, and a multiple of sentence_heads.")
        self.narrow = nn.Identity() if size == hidden else nn.Linear(hidden, size)
        self.features = (
            nn.Sequential(nn.Linear(FEATURES, size), nn.LayerNorm(size), nn.GELU(), nn.Linear(size, size))
            if config.use_features
            else None
        )
        self.dropout = nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(SentenceLayer(size, config) for _ in range(config.sentence_layers))
        self.norm = nn.LayerNorm(size)
        self.score = nn.Linear(size, 1)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        sentence_ids: Tensor,
        sentence_features: Tensor,
        trigram_ids: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> MultipleChoiceModelOutput:
        """Give logits (batch, sentences), in which padding has the lowest float.

        Args:
            input_ids: (batch, windows, tokens). A window holds whole sentences, each as [CLS] ... [SEP].
            sentence_ids: (batch, windows, tokens). Each token's sentence; -1 is padding.
            sentence_features: (batch, sentences, FEATURES).
            trigram_ids: Read by `generate` alone. The Trainer keeps only the columns that are named here.
            labels: (batch, sentences). From 0 to 1; -100 is padding.
        """
        batch, count, _ = sentence_features.shape
        present = torch.arange(count, device=input_ids.device) <= sentence_ids.flatten(1).amax(1)[:, None]

        vectors = self._read(input_ids, sentence_ids, count).view(batch, count, -1).to(self.norm.weight.dtype)
        states = self.narrow(self.dropout(vectors))  # (batch, sentences, size)
        places = sentence_features[..., 0].clamp(max=self.config.max_position)
        states = states + _sinusoids(places, states.shape[-1]).to(states.dtype)
        if self.features is not None:
            numbers = torch.cat([1 / (1 + places[..., None]), sentence_features[..., 1:]], dim=-1)
            states = states + self.features(numbers.to(vectors.dtype))
        logits = self.score(self.norm(self._relate(states, present))).squeeze(-1).float()

        loss = None
        if labels is not None:
            labelled = labels != IGNORED
            losses = functional.binary_cross_entropy_with_logits(
                logits, labels.clamp(min=0).float(), reduction="none"
            )
            items = labelled.sum() if num_items_in_batch is None else num_items_in_batch
            loss = (losses * labelled).sum() / items
        return MultipleChoiceModelOutput(loss, logits.masked_fill(~present, torch.finfo(logits.dtype).min))

    @torch.no_grad()
    def generate(
        self,
        input_ids: Tensor,
        sentence_ids: Tensor,
        sentence_features: Tensor,
        trigram_ids: Tensor | None = None,
        sentences: int | None = None,
        **trainer_arguments: Any,
    ) -> Tensor:
        """The numbers of the best sentences, the best first: (batch, sentences), padded with -100.

        A sentence that shares one of `trigram_ids` (batch, sentences, trigrams; -1 is padding) with a chosen
        one is taken only for want of others. The Trainer's labels and search settings are not read.
        """
        logits = self(input_ids, sentence_ids, sentence_features).logits
        free = logits > torch.finfo(logits.dtype).min
        blocked = torch.zeros_like(free)
        rows = torch.arange(len(logits), device=logits.device)
        chosen = []
        for _ in range(sentences or self.config.summary_sentences):
            fresh = free & ~blocked
            best = logits.masked_fill(~fresh.where(fresh.any(1, keepdim=True), free), -torch.inf).argmax(1)
            chosen.append(best.where(free.any(1), IGNORED))
            free[rows, best] = False
            for row, trigrams in enumerate(() if trigram_ids is None else trigram_ids):
                taken = trigrams[best[row]]
                blocked[row] |= torch.isin(trigrams, taken[taken >= 0]).any(1)
        return torch.stack(chosen, dim=1)

    def _read(self, input_ids: Tensor, sentence_ids: Tensor, count: int) -> Tensor:
        """A vector for each sentence: (batch * sentences, hidden)."""
        offsets = count * torch.arange(len(input_ids), device=input_ids.device)[:, None, None]
        groups, numbers = (sentence_ids + offsets).flatten(0, 1), sentence_ids.flatten(0, 1)
        mask = numbers >= 0  # (batch * windows, tokens)
        firsts = numbers != functional.pad(numbers, (1, -1), value=-1)
        has_types = self.config.interval_segments and getattr(self.encoder.config, "type_vocab_size", 0) > 1
        types = (numbers - numbers[:, :1]) % 2 if has_types else None
        weights = firsts if self.config.pooling == "cls" else mask
        return self._pool_windows(
            input_ids.flatten(0, 1), mask.long(), groups, weights, len(input_ids) * count, types
        )

    def _relate(self, states: Tensor, present: Tensor) -> Tensor:
        """Run the sentence layers over windows of consecutive sentences."""
        batch, count, size = states.shape
        window = min(count, self.config.sentence_window)
        states = functional.pad(states, (0, 0, 0, -count % window)).view(-1, window, size)
        mask = functional.pad(present, (0, -count % window)).view(-1, window)
        mask = mask | ~mask.any(1, keepdim=True)  # a window of padding must attend to something
        for layer in self.layers:
            states = layer(states, mask)
        return states.view(batch, -1, size)[:, :count]


def _sinusoids(places: Tensor, size: int) -> Tensor:
    angles = places[..., None].float() / 10_000 ** (torch.arange(0, size, 2, device=places.device) / size)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
