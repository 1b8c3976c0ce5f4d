"""HierGRUQueryScorer: scores the sentences of many documents for a query (Zeng et al.)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm
from transformers import AutoModel, GenerationConfig
from transformers import initialization as init
from transformers.utils import ModelOutput

from gistkit.modeling.base import IGNORED, GistPreTrainedModel
from gistkit.modeling.kernels.onednn_linear import onednn_linear
from gistkit.modeling.kernels.state_cache import StateCache

from .configuration import HierGRUConfig
from .layers import (
    SentenceAttention,
    SentencePooling,
    WordAttention,
    WordConvolution,
    masked_mean,
    sentence_matches,
    token_match,
)
from .losses import hinge_loss, listwise_loss, sample_windows
from .scoring import choose, weigh_parts

UNSCORED = -1e4


@dataclass
class HierGRUOutput(ModelOutput):
    """`logits` [batch, sentences] are the network's scores; padding and unsampled sentences get -10,000."""

    loss: Tensor | None = None
    logits: Tensor | None = None


@dataclass
class HierGRUSelection(ModelOutput):
    """`sequences` [batch, chosen] are indices, best first. `scores` and `parts` are [batch, sentences]."""

    sequences: Tensor | None = None
    scores: Tensor | None = None
    parts: dict[str, Tensor] | None = None


class HierGRUQueryScorer(GistPreTrainedModel):
    """A pretrained encoder, a word BiGRU with attention, and a sentence BiGRU that attends to the query."""

    config_class = HierGRUConfig
    base_model_prefix = "hier_gru"
    accepts_loss_kwargs = True
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init__(self, config: HierGRUConfig, encoder: Any = None) -> None:
        """`encoder` is a pretrained one to start from."""
        super().__init__(config)
        self.encoder: Any = encoder or AutoModel.from_config(config.encoder_config)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.words: nn.Module
        self.sentences: nn.Module
        if config.variant == "hier_gru":
            self.words = WordAttention(config, self.encoder.config.hidden_size)
            self.sentences = SentenceAttention(config)
        else:
            self.words = WordConvolution(config, self.get_input_embeddings().embedding_dim)
            self.sentences = SentencePooling(config)
        self.generation_config = GenerationConfig(max_length=config.summary_sentences)
        self.remembered: StateCache | None = None
        self.post_init()
        if config.frozen_encoder:
            self.encoder.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        if self.training and not mode:  # predictions never come from rounded vectors
            self.remembered = None
        return super().train(mode)

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.GRU | nn.Linear):
            bound = (module.hidden_size if isinstance(module, nn.GRU) else module.in_features) ** -0.5
            for parameter in module.parameters(recurse=False):
                init.uniform_(parameter, -bound, bound)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.get_input_embeddings()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        query_input_ids: Tensor,
        query_attention_mask: Tensor,
        features: Tensor | None = None,
        surface: Tensor | None = None,
        term_ids: Tensor | None = None,
        word_counts: Tensor | None = None,
        fragments: Tensor | None = None,
        labels: Tensor | None = None,
        gains: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> HierGRUOutput:
        """`input_ids` are [batch, sentences, tokens]; `labels` [batch, positives] are sentence indices.

        `term_ids`, `word_counts` and `fragments` are for `generate()`, which gets the same batch.
        """
        config = self.config
        mask = attention_mask[..., 0].bool()  # [batch, sentences]
        if labels is not None:
            positive = (labels[..., None] == torch.arange(mask.shape[1], device=mask.device)).any(1)
            if self.training:
                relevance = torch.zeros_like(mask) if surface is None else surface[..., 0]
                mask = sample_windows(
                    mask, positive, relevance, config.training_sentences, config.training_window
                )

        scores = self._score(
            input_ids, attention_mask.bool(), query_input_ids, query_attention_mask, features, mask
        )
        logits = torch.full(mask.shape, UNSCORED, device=mask.device).masked_scatter(mask, scores.float())
        if labels is None:
            return HierGRUOutput(logits=logits)

        if config.objective == "hinge":
            losses = hinge_loss(logits, positive, mask, config.margin, sample=self.training)
        elif gains is None:
            raise ValueError("The listwise objective needs the gains from the processor.")
        else:
            losses = listwise_loss(logits, gains, mask, config.gain_power)
        items = (labels != IGNORED).sum(1)
        total = items.sum().clamp(min=1) if num_items_in_batch is None else num_items_in_batch
        return HierGRUOutput(loss=(losses * items).sum() / total, logits=logits)

    def _score(
        self,
        ids: Tensor,
        tokens: Tensor,
        query_ids: Tensor,
        query_mask: Tensor,
        features: Tensor | None,
        mask: Tensor,
    ) -> Tensor:
        """The scores of the sentences under `mask`, in one flat row."""
        query_mask = query_mask.bool()
        asked = query_mask[:, :1]  # [batch, 1]: false where the centroid stands in for the query
        readable = query_mask | ~asked
        query_words = self._embed(query_ids, readable)  # [batch, query tokens, hidden]

        # Words to sentences, a chunk of about equally long sentences at a time.
        ids, tokens, owners = ids[mask], tokens[mask], mask.nonzero()[:, 0]
        lengths, order = tokens.sum(1).sort(descending=True, stable=True)
        chunks = []
        for start, end, width in self._chunks(lengths.tolist()):
            rows = order[start:end]
            present = tokens[rows, :width]
            words = self._embed(ids[rows, :width], present)  # [chunk, tokens, hidden]
            outputs = [self.words(words, present)]
            if self.config.num_features:
                match = token_match(words, present, query_words[owners[rows]], query_mask[owners[rows]])
                outputs += [masked_mean(words, present), match]
            chunks.append(outputs)

        counts, restore = mask.sum(1).tolist(), order.argsort()

        def by_record(flat: Tensor) -> Tensor:
            return pad_sequence(list(flat.split(counts)), batch_first=True)

        sentences, *matches = (by_record(torch.cat(parts)[restore]) for parts in zip(*chunks, strict=True))
        kept = by_record(mask[mask])  # [batch, sentences]
        query = torch.where(asked, self.words(query_words, readable), masked_mean(sentences, kept))

        # Sentences to the document, and each sentence's score.
        if self.config.num_features:
            if features is None or features.shape[-1] != self.config.num_features:
                raise ValueError(
                    f"This model needs the {self.config.num_features} features of its processor."
                )
            meanings, match = matches
            meaning = torch.where(asked, masked_mean(query_words, readable), masked_mean(meanings, kept))
            columns = [by_record(features[mask]), sentence_matches(meanings, meaning, match, kept)]
            features = torch.cat(columns, dim=-1).to(sentences.dtype)
        return self.sentences(sentences, query, kept, features)[kept]

    def _embed(self, ids: Tensor, mask: Tensor) -> Tensor:
        if self.config.variant != "hier_gru":
            return self.get_input_embeddings()(ids)
        if self.training and self.config.frozen_encoder:
            self.encoder.eval()
            self.remembered = self.remembered or StateCache(self.config.cache_tokens, rounded=True)
        return self.remembered.read(self.encode, ids, mask) if self.remembered else self.encode(ids, mask)

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        """[sentences, tokens, hidden]: the encoder's token vectors."""
        with onednn_linear(ids.device):
            return self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state

    def _chunks(self, lengths: list[int]) -> Iterator[tuple[int, int, int]]:
        """Start, end and width of each chunk of the falling `lengths`, with progress if it takes long."""
        budget = self.config.chunk_tokens * (1 if self.device.type == "cpu" else 8)
        quiet = True if self.training else None
        with tqdm(
            total=sum(lengths), desc="Scoring", unit=" tokens", delay=2, leave=False, disable=quiet
        ) as bar:
            start = 0
            while start < len(lengths):
                end = min(len(lengths), start + max(1, budget // lengths[start]))
                yield start, end, lengths[start]
                bar.update(sum(lengths[start:end]))
                start = end

    @torch.no_grad()
    def generate(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        query_input_ids: Tensor,
        query_attention_mask: Tensor,
        surface: Tensor,
        term_ids: Tensor,
        word_counts: Tensor,
        fragments: Tensor,
        features: Tensor | None = None,
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        return_dict_in_generate: bool = False,
        labels: Tensor | None = None,
        gains: Tensor | None = None,
        max_length: int | None = None,
        num_beams: int | None = None,
        synced_gpus: bool | None = None,
    ) -> Tensor | HierGRUSelection:
        """[batch, chosen]: the indices that MMR chose, the best first, padded with -100.

        The last five arguments are what Seq2SeqTrainer passes. They do not change the choice.
        """
        for name, value in (("max_words", max_words), ("sentences", sentences)):
            if value is not None and value < 1:
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")
        logits = self(input_ids, attention_mask, query_input_ids, query_attention_mask, features).logits
        if self.config.direct_head:  # the sentence's expected gain, as a share of the best one's
            logits = ((logits - logits.amax(1, keepdim=True)) / self.config.gain_power).exp()
        mask = attention_mask[..., 0].bool()
        scores, parts = weigh_parts(self.config, logits * mask, surface)
        columns, budget = (scores, term_ids, word_counts, fragments), (max_words, sentences)
        rows = [
            choose(self.config, score[real], terms[real], words[real], short[real], budget)
            for real, score, terms, words, short in zip(mask, *columns, strict=True)
        ]
        sequences = pad_sequence([input_ids.new_tensor(row) for row in rows], True, IGNORED)
        if max_words is None and sentences is None:
            # Seq2SeqTrainer would pad short rows with a token id, which is an index too
            width = self.generation_config.max_length or 0
            sequences = nn.functional.pad(sequences, (0, max(0, width - sequences.shape[1])), value=IGNORED)
        return HierGRUSelection(sequences, scores, parts) if return_dict_in_generate else sequences
