"""HierGRUQueryScorer: scores the sentences of many documents for a query (Zeng et al.)."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSequenceClassification
from transformers import initialization as init
from transformers.modeling_outputs import MultipleChoiceModelOutput
from transformers.utils import ModelOutput

from gistkit.modeling.base import IGNORED
from gistkit.modeling.encoders.base import EncoderBasedModel
from gistkit.modeling.kernels.onednn_linear import onednn_linear
from gistkit.modeling.remote_code import not_exported

from .aspects import AspectScorer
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
from .losses import hide_terms, hinge_loss, listwise_loss, sample_windows
from .reranking import answer_part, weigh_answers
from .retrieval import dense_features
from .scoring import choose, weigh_parts
from .state_cache import StateCache

UNSCORED = -1e4


@dataclass
class HierGRUSelection(ModelOutput):
    """`sequences` [batch, chosen] are indices, best first. `scores` and `parts` are [batch, sentences].

    `evidence` [batch] is how well the best sentence answers: NaN without a reranker or a narrow query.
    """

    sequences: Tensor | None = None
    scores: Tensor | None = None
    parts: dict[str, Tensor] | None = None
    evidence: Tensor | None = None


class HierGRUQueryScorer(EncoderBasedModel):
    """A pretrained encoder, a word BiGRU with attention, and a sentence BiGRU that attends to the query."""

    config_class = HierGRUConfig
    base_model_prefix = "hier_gru"

    def __init__(self, config: HierGRUConfig) -> None:
        super().__init__(config)
        self.words: nn.Module
        self.sentences: nn.Module
        if config.variant == "hier_gru":
            self.words = WordAttention(config, self.encoder.config.hidden_size)
            self.sentences = SentenceAttention(config)
        else:
            self.words = WordConvolution(config, self.get_input_embeddings().embedding_dim)
            self.sentences = SentencePooling(config)
        self.reranker: Any = None
        if config.reranker:
            self.reranker = AutoModelForSequenceClassification.from_config(config.reranker_config)
            # The weights and bias that tell a query's kind. The builder fits them.
            self.probes: Tensor = nn.Buffer(torch.zeros(2, self.encoder.config.hidden_size + 1))
        self.aspects = AspectScorer(config, self.encoder.config.hidden_size) if config.aspects else None
        self.generation_config.max_length = config.summary_sentences
        self._states: StateCache | None = None
        self.post_init()
        self._freeze()

    def _freeze(self) -> None:
        if self.config.frozen_encoder:
            self.encoder.requires_grad_(False)
        for part in filter(None, (self.reranker, self.aspects)):
            part.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        if self.training and not mode:  # The cache is in bfloat16, so predictions must not use it.
            self._states = None
        self._freeze()  # `from_pretrained` unfreezes every weight, and then calls this
        return super().train(mode)

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.GRU | nn.Linear):
            bound = (module.hidden_size if isinstance(module, nn.GRU) else module.in_features) ** -0.5
            for parameter in module.parameters(recurse=False):
                init.uniform_(parameter, -bound, bound)

    @not_exported
    def _linear_kernels(self) -> AbstractContextManager[object]:
        return onednn_linear(self.device)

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
        word_ids: Tensor | None = None,
    ) -> MultipleChoiceModelOutput:
        """`input_ids` are [batch, sentences, tokens]; `labels` [batch, positives] are sentence indices.

        The logits [batch, sentences] are the scores. Padding and unsampled sentences get -10,000.
        `term_ids`, `word_ids`, `word_counts` and `fragments` are for `generate()`, which gets the same batch.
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

        read = self._read(input_ids, attention_mask, query_input_ids, query_attention_mask, mask)
        logits = self._score(*read, query_attention_mask[:, :1].bool(), features, mask)
        if labels is None:
            return MultipleChoiceModelOutput(logits=logits)

        if config.objective == "hinge":
            losses = hinge_loss(logits, positive, mask, config.margin, sample=self.training)
        elif gains is None:
            raise ValueError("The listwise objective needs the gains from the processor.")
        else:
            losses = listwise_loss(logits, gains, mask, config.gain_power)
        items = (labels != IGNORED).sum(1)
        total = items.sum().clamp(min=1) if num_items_in_batch is None else num_items_in_batch
        return MultipleChoiceModelOutput(loss=(losses * items).sum() / total, logits=logits)

    def _score(
        self,
        sentences: list[Tensor],
        query: list[Tensor],
        asked: Tensor,
        features: Tensor | None,
        mask: Tensor,
    ) -> Tensor:
        """[batch, sentences]: from what `_read_words` gave for the queries and the sentences under `mask`."""
        config, counts = self.config, mask.sum(1).tolist()

        def by_record(flat: Tensor) -> Tensor:
            return pad_sequence(list(flat.split(counts)), batch_first=True)

        sentences, kept = [*map(by_record, sentences)], by_record(mask[mask])  # [batch, sentences, ...]
        # Without a query, the centroid stands in for it.
        query = [torch.where(asked, q, masked_mean(s, kept)) for q, s in zip(query, sentences, strict=False)]
        if config.num_features:
            if features is None or features.shape[-1] != config.num_features:
                raise ValueError(f"This model needs the {config.num_features} features of its processor.")
            counted = by_record(features[mask])
            if self.training and config.term_dropout:
                counted = hide_terms(counted, asked, config.term_dropout)
            if config.dense_retrieval:
                matches = dense_features(sentences[1], query[1], kept)
            else:
                matches = sentence_matches(sentences[1], query[1], sentences[2], kept)
            features = torch.cat([counted, matches], dim=-1).to(sentences[0].dtype)
        scores = self.sentences(sentences[0], query[0], kept, features)[kept]
        return torch.full(mask.shape, UNSCORED, device=mask.device).masked_scatter(mask, scores.float())

    def _read(
        self, ids: Tensor, tokens: Tensor, query_ids: Tensor, query_mask: Tensor, mask: Tensor
    ) -> tuple[list[Tensor], list[Tensor]]:
        """What `_read_words` gives for the sentences under `mask`, in one flat row, and for the queries."""
        words, query = self._read_query(query_ids, query_mask)
        owners = mask.nonzero()[:, 0]

        def match(rows: Tensor, own: Tensor, present: Tensor) -> Tensor:
            return token_match(own, present, words[owners[rows]], query_mask[owners[rows]].bool())

        return self._read_sentences(ids[mask], tokens[mask].bool(), None if self.can_index else match), query

    def _read_query(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, list[Tensor]]:
        readable = mask.bool() | ~mask[:, :1].bool()  # A record without a query has only padding here.
        words = self._embed(ids, readable)  # [batch, query tokens, hidden]
        return words, self._read_words(words, readable)

    def _read_sentences(
        self, ids: Tensor, tokens: Tensor, match: Callable[..., Tensor] | None = None
    ) -> list[Tensor]:
        """Words to sentences, a chunk of about equally long sentences at a time."""
        order, chunks = [], []
        for rows, width in self._batches(tokens.sum(1), self.config.chunk_tokens):
            order.append(rows)
            present = tokens[rows, :width]
            words = self._embed(ids[rows, :width], present)  # [chunk, tokens, hidden]
            chunks.append(self._read_words(words, present) + ([match(rows, words, present)] if match else []))
        return [torch.cat(parts)[torch.cat(order).argsort()] for parts in zip(*chunks, strict=True)]

    def _read_words(self, words: Tensor, mask: Tensor) -> list[Tensor]:
        """Each text's vector from the word GRU and, for the features, its meaning: the encoder's mean."""
        return [self.words(words, mask), *([masked_mean(words, mask)] if self.config.num_features else [])]

    def _kinds(self, meanings: Tensor) -> Tensor:
        """[2, queries], from about -1 to 1: how broad each is, and how much of a question."""
        return self.probes[:, :-1] @ nn.functional.normalize(meanings).to(self.probes).T + self.probes[:, -1:]

    @property
    def can_index(self) -> bool:
        """Whether sentences can be encoded before the query is known."""
        return self.config.dense_retrieval or not self.config.num_features

    @torch.no_grad()
    def encode_sentences(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """[sentences, tokens] -> [sentences, size]: the `encodings` that `generate` takes for any query."""
        return torch.cat(self._read_sentences(input_ids, attention_mask.bool()), dim=-1)

    def _embed(self, ids: Tensor, mask: Tensor) -> Tensor:
        if self.config.variant != "hier_gru":
            return self.get_input_embeddings()(ids)
        if self.training and self.config.frozen_encoder:
            self.encoder.eval()
            self._states = self._states or StateCache(self.config.cache_tokens)
        return self._states.read(self.encode, ids, mask) if self._states else self.encode(ids, mask)

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        """[sentences, tokens, hidden]: the encoder's token vectors."""
        with self._linear_kernels():
            return self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state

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
        encodings: Tensor | None = None,
        word_ids: Tensor | None = None,
        labels: Tensor | None = None,
        gains: Tensor | None = None,
        max_length: int | None = None,
        num_beams: int | None = None,
        synced_gpus: bool | None = None,
    ) -> Tensor | HierGRUSelection:
        """[batch, chosen]: the indices that MMR chose, the best first, padded with -100.

        `encodings` are those of `encode_sentences`, for all the batch's sentences in order.
        The last five arguments are what Seq2SeqTrainer passes. They do not change the choice.
        """
        mask, asked = attention_mask[..., 0].bool(), query_attention_mask[:, :1].bool()
        if encodings is None:
            read, query = self._read(input_ids, attention_mask, query_input_ids, query_attention_mask, mask)
        else:
            _, query = self._read_query(query_input_ids, query_attention_mask)
            read = list(encodings.to(query[0]).split([part.shape[-1] for part in query], dim=-1))
        logits = self._score(read, query, asked, features, mask)
        if self.config.direct_head:  # the sentence's expected gain, as a share of the best one's
            logits = ((logits - logits.amax(1, keepdim=True)) / self.config.gain_power).exp()
        answers, evidence = None, torch.full((len(mask),), torch.nan, device=mask.device)
        if self.reranker is not None and features is not None:
            answers, meanings = torch.zeros_like(logits), read[1].split(mask.sum(1).tolist())
            breadth, question = self._kinds(query[1])
            narrow = breadth < self.config.breadth_threshold
            for row in (asked[:, 0] & narrow).nonzero()[:, 0].tolist():
                own, cosines = mask[row], torch.cosine_similarity(meanings[row], query[1][row, None])
                asking = query_input_ids[row, query_attention_mask[row].bool()].tolist()
                text = (column[row, own] for column in (input_ids, attention_mask, features, fragments))
                with self._linear_kernels():
                    fits = weigh_answers(self.reranker, self.config, asking, cosines, *text)
                answers[row, own], evidence[row] = answer_part(self.config, fits), fits.max()
            if max_words is not None:  # The best fits for a subject's name would all say the same.
                answers *= question[:, None] > self.config.question_threshold
        scores, parts = weigh_parts(self.config, logits * mask, surface, answers)
        rows = []
        for row, own in enumerate(mask):
            score, terms, counts, short = (c[row, own] for c in (scores, term_ids, word_counts, fragments))
            words = None if word_ids is None else word_ids[row, own]
            rows.append(choose(self.config, score, terms, counts, short, (max_words, sentences), words))
        sequences = pad_sequence([input_ids.new_tensor(row) for row in rows], True, IGNORED)
        if max_words is None and sentences is None:
            # Seq2SeqTrainer would pad short rows with a token id, which is an index too
            width = self.generation_config.max_length or 0
            sequences = nn.functional.pad(sequences, (0, max(0, width - sequences.shape[1])), value=IGNORED)
        return HierGRUSelection(sequences, scores, parts, evidence) if return_dict_in_generate else sequences
