"""SeqCopySummarizer: selective encoding (Zhou et al., 2017) and sequential copying (Zhou et al., 2018).

Shapes are named as in `layers`, with V for the words that can be generated and W for span lengths.
An id of `vocab_size` or more is a source word outside the vocabulary. It is embedded as the unknown word.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, GenerationConfig, GenerationMixin
from transformers import initialization as init
from transformers.utils import ModelOutput

from gistkit.modeling.base import IGNORED, GistPreTrainedModel
from gistkit.modeling.kernels.near_positions import keep_positions_near

from .configuration import SeqCopyConfig
from .layers import (
    MASKED,
    AttentionDecoder,
    DecoderState,
    SelectiveEncoder,
    Source,
    SpanCopier,
    kept_shares,
    pool_pieces,
    split_spans,
)
from .needs import NeedsHead, needs_loss
from .span_rules import SpanRules, SpanSettings
from .span_search import SpanSearchOutput, search_spans


@dataclass
class SeqCopyOutput(ModelOutput):
    """`action_log_probs` (B, T) holds each action's log-probability on its first token, and 0 elsewhere."""

    loss: Tensor | None = None
    action_log_probs: Tensor | None = None


class SeqCopySummarizer(GistPreTrainedModel, GenerationMixin):
    """Shortens a sentence. At each step it either generates a word or copies a whole span."""

    config: SeqCopyConfig
    config_class = SeqCopyConfig
    base_model_prefix = "seq_copy"
    divisible = False
    accepts_loss_kwargs = True

    def __init__(self, config: SeqCopyConfig) -> None:
        super().__init__(config)
        pretrained = config.encoder_config is not None
        self.encoder = None
        if pretrained:  # On one sentence, fused attention gains nothing, and is slow to train on a CPU.
            self.encoder = AutoModel.from_config(config.encoder_config, attn_implementation="eager")
            self.encoder.pooler = None
            keep_positions_near(self.encoder)
        # Beside a pretrained encoder, only the decoder reads this table.
        self.embeddings = nn.Embedding(
            config.output_size if pretrained else config.vocab_size, config.embedding_size
        )
        self.shapes = nn.Embedding(config.num_shapes, config.shape_size) if config.shape_size else None
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)
        self.selective_encoder = SelectiveEncoder(config)
        self.decoder = AttentionDecoder(config)
        self.copier = SpanCopier(config) if config.max_span_length else None
        self.keep_head = nn.Linear(2 * config.encoder_size, 1) if config.keep_head else None
        read = config.input_size + 2 * config.encoder_size
        self.needs_head = NeedsHead(read, config.needs_size) if config.needs_size else None
        tied = config.tie_word_embeddings
        width = config.embedding_size if tied else config.hidden_size // 2
        self.readout = nn.Linear(config.memory_size, 2 * width)
        self.dropout = nn.Dropout(config.dropout)
        self.word_head = None if tied else nn.Linear(width, config.output_size, bias=False)
        self.word_bias = nn.Parameter(torch.zeros(config.output_size))
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        for parameter in module.parameters(recurse=False):
            if isinstance(module, nn.Embedding):
                init.normal_(parameter, std=0.3)
            elif parameter.ndim > 1:
                init.xavier_uniform_(parameter)
            else:
                init.zeros_(parameter)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        shape_ids: Tensor | None = None,
        labels: Tensor | None = None,
        copy_positions: Tensor | None = None,
        action_begins: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        piece_ids: Tensor | None = None,
        piece_words: Tensor | None = None,
        budgets: Tensor | None = None,
        needs: Tensor | None = None,
        **unused: Any,  # peft passes every argument of a Transformer
    ) -> SeqCopyOutput:
        """Score the actions that write `labels` (B, T), which are padded with -100.

        `copy_positions` (B, T) gives each copied token's place in the source, and -1 for a generated one.
        Adjacent places form one span, unless `action_begins` (B, T) divides them. `budgets` (B) are in words,
        with 0 for none. With a further axis after B, these hold several summaries of each source, which is
        then read once; the keep head learns from the first. `needs` are the needs head's labels.
        """
        if labels is None:
            raise ValueError("SeqCopySummarizer needs labels to score. To write a summary, call generate().")
        if copy_positions is None or self.copier is None:
            copy_positions = torch.full_like(labels, -1)
        shape = labels.shape
        labels, positions = (part.reshape(len(part), -1, shape[-1]) for part in (labels, copy_positions))
        real = (labels != IGNORED).any(-1)  # (B, summaries)
        real[:, 0] = True
        budgets = None if budgets is None else budgets.view_as(real)[real]
        begins = None if action_begins is None else action_begins.view_as(labels)[real]

        rows = real.nonzero()[:, 0]
        words = self._read_words(input_ids, piece_ids, piece_words)
        # Beside a pretrained encoder, the other layers are too small to gain by a lower precision.
        with nullcontext() if self.encoder is None else torch.autocast(words.device.type, enabled=False):
            words = words.to(self.word_bias.dtype)
            source, state = self._encode_words(words, input_ids, attention_mask, shape_ids, budgets, rows)
            found = self._score_targets(source, state, labels[real], positions[real], begins)
        scores = found.new_zeros(labels.shape).index_put((real,), found)
        loss = -scores.sum()
        first = source.take(real.nonzero()[:, 1] == 0)
        if first.need_logits is not None and needs is not None:
            loss = loss + self.config.needs_loss_weight * needs_loss(first.need_logits, first.mask, needs)
        if self.keep_head is not None:
            if self.config.in_order:
                places = torch.arange(input_ids.shape[1], device=rows.device)
                kept = (places[:, None] == positions[:, :1]).any(-1).float()
            else:
                kept = kept_shares(input_ids, labels[:, 0])
            loss = loss + self.config.keep_loss_weight * nn.functional.binary_cross_entropy_with_logits(
                first.keep_logits, kept, weight=first.mask, reduction="sum"
            )
        items = (labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
        return SeqCopyOutput(loss=loss / items, action_log_probs=scores.view(shape))

    def encode(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        shape_ids: Tensor | None = None,
        piece_ids: Tensor | None = None,
        piece_words: Tensor | None = None,
        budgets: Tensor | None = None,
    ) -> tuple[Source, DecoderState]:
        """The encoded source, and the decoder's state (B, ...) before its first action."""
        words = self._read_words(input_ids, piece_ids, piece_words)
        return self._encode_words(words, input_ids, attention_mask, shape_ids, budgets, slice(None))

    def _encode_words(
        self,
        words: Tensor,
        input_ids: Tensor,
        attention_mask: Tensor | None,
        shape_ids: Tensor | None,
        budgets: Tensor | None,
        rows: Tensor | slice,
    ) -> tuple[Source, DecoderState]:
        """`rows` may repeat a source, to give it several `budgets`."""
        mask = input_ids != self.config.pad_token_id if attention_mask is None else attention_mask.bool()
        if self.shapes is not None:
            if shape_ids is None:
                raise ValueError("This model reads shape_ids too: encode the text with its processor.")
            words = torch.cat([words, self.shapes(shape_ids)], -1)
        plain, sentence = self.selective_encoder(words, mask)
        needs = None if self.needs_head is None else self.needs_head(torch.cat([words, plain], -1))[rows]
        plain, sentence, input_ids, mask = (part[rows] for part in (plain, sentence, input_ids, mask))
        budgets = torch.zeros_like(input_ids[:, 0]) if budgets is None else budgets
        states, backward = self.selective_encoder.select(plain, sentence, budgets)
        if self.keep_head is None:
            keep = states[:, :0, 0]
        else:  # What matters in a sentence does not depend on the budget.
            keep = self.keep_head(plain if self.config.max_budget else states)[..., 0].float()
        source = Source(input_ids, mask, states, self.decoder.key(states), keep, needs)

        bos = torch.full_like(input_ids[:, :1], self.config.bos_token_id)
        word, fed = self.decoder_inputs(source, bos, torch.full_like(bos, -1))
        hidden, context = torch.tanh(self.decoder.bridge(backward)), torch.zeros_like(states[:, 0])
        return source, DecoderState(word[:, 0], *self.decoder(fed[:, 0], hidden, context, source))

    def decoder_inputs(self, source: Source, tokens: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """The embeddings of target tokens (B, T, E), and all that the decoder is fed for them."""
        words = self._embed(tokens)
        if not self.config.read_copied:
            return words, words
        rows = torch.arange(len(tokens), device=tokens.device)[:, None]
        read = source.states[rows, positions.clamp(min=0)] * (positions >= 0)[..., None]
        return words, torch.cat([words, read], -1)

    def read(self, source: Source, state: DecoderState, tokens: Tensor, positions: Tensor) -> DecoderState:
        """Feed the tokens (B, T) one by one. Returns `state` and the state after each: (B, T + 1, ...)."""
        words, fed = self.decoder_inputs(source, tokens, positions)
        steps = [(state.hidden, state.context)]
        for token in fed.unbind(1):
            steps.append(self.decoder(token, *steps[-1], source))
        hidden, context = (torch.stack(part, 1) for part in zip(*steps, strict=True))
        return DecoderState(torch.cat([state.word[:, None], words], 1), hidden, context)

    def score_actions(self, source: Source, memory: Tensor, cursor: Tensor | None = None) -> Tensor:
        """The log-probability of every action from each m_t (B, T, M): (B, T, V + S * W).

        The words come first, then the spans, by start and then by length. `cursor` (B, T), the position
        after the last copied span, matters to a model that copies in order.
        """
        words = self._word_scores(memory)
        if self.copier is None:
            return words
        cursor = source.ids.new_zeros(memory.shape[:2]) if cursor is None else cursor
        size = source.mask.shape[1]
        starts = torch.arange(size, device=memory.device)
        ends = starts[:, None] + starts[: self.config.max_span_length]  # (S, W)
        start_scores = self.copier.starts(memory, source, cursor)
        end_scores = self.copier.ends(memory, source, start_scores, starts.expand(len(memory), 1, size))
        end_scores = end_scores[:, :, starts[:, None], ends.clamp(max=size - 1)]  # (B, T, S, W)
        spans = (start_scores[..., None] + end_scores).masked_fill(ends >= size, MASKED).flatten(2)
        gate = self.copier.copies(memory, source, cursor)[..., None]
        return torch.cat(
            [nn.functional.logsigmoid(-gate) + words, nn.functional.logsigmoid(gate) + spans], -1
        )

    @torch.no_grad()
    def generate(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        shape_ids: Tensor | None = None,
        word_begins: Tensor | None = None,
        generation_config: GenerationConfig | None = None,
        piece_ids: Tensor | None = None,
        piece_words: Tensor | None = None,
        **options: Any,
    ) -> Tensor | SpanSearchOutput:
        """Search for summaries. Returns their ids (B, T), each ended by `eos_token_id` and padded.

        `options` override the generation config; `SpanSettings` lists them. Targets among them are ignored.
        The processor supplies `word_begins`, by which `max_words` counts words.
        """
        settings = SpanSettings.resolve(generation_config or self.generation_config, options)
        budgets = torch.full_like(input_ids[:, 0], min(settings.max_words or 0, self.config.max_budget + 1))
        source, state = self.encode(input_ids, attention_mask, shape_ids, piece_ids, piece_words, budgets)
        keep = source.keep_logits.sigmoid() if self.keep_head else None
        rules = SpanRules.build(self.config, settings, source, word_begins, keep)
        source = source._replace(need_logits=None)  # The rules hold them, and each step copies the source.
        found = search_spans(self, source, state, rules)
        return found if settings.return_dict_in_generate else found.sequences

    def _score_targets(
        self, source: Source, state: DecoderState, labels: Tensor, positions: Tensor, begins: Tensor | None
    ) -> Tensor:
        """Each action's log-probability on its first token (B, T), and 0 elsewhere."""
        tokens = labels.clamp(min=0)
        memory = torch.cat(self.read(source, state, tokens[:, :-1], positions[:, :-1]), -1)  # m_t: (B, T, M)
        words = torch.where(tokens < self.config.output_size, tokens, self.config.unk_token_id)
        scores = self._word_scores(memory).gather(-1, words[..., None])[..., 0]  # (B, T)
        if self.copier is not None:
            begins, ends = split_spans(positions, begins, self.config.max_span_length)
            starts, ends = positions.clamp(min=0)[..., None], ends.clamp(min=0)[..., None]
            cursor = nn.functional.pad(positions[:, :-1] + 1, (1, 0)).cummax(-1).values
            if self.config.in_order and ((positions >= 0) & (positions < cursor)).any():
                raise ValueError("This model copies in order, so its processor needs in_order=True too.")
            memory = self.embedding_dropout(memory)
            gate = self.copier.copies(memory, source, cursor)
            start_scores = self.copier.starts(memory, source, cursor)  # (B, T, S)
            end_scores = self.copier.ends(memory, source, start_scores, starts)[:, :, 0]  # (B, T, S)
            span = (start_scores.gather(-1, starts) + end_scores.gather(-1, ends))[..., 0]
            copied = torch.where(begins, nn.functional.logsigmoid(gate) + span, 0.0)
            scores = torch.where(positions >= 0, copied, nn.functional.logsigmoid(-gate) + scores)
        return torch.where(labels != IGNORED, scores, 0.0)

    def _read_words(self, ids: Tensor, piece_ids: Tensor | None, piece_words: Tensor | None) -> Tensor:
        """A vector for each source word: its embedding, or the pretrained encoder's reading of it."""
        if self.encoder is None:
            if self.training and self.config.word_dropout:
                dropped = torch.rand(ids.shape, device=ids.device) < self.config.word_dropout
                ids = ids.masked_fill(dropped, self.config.unk_token_id)
            return self._embed(ids)
        if piece_ids is None or piece_words is None:
            raise ValueError("This model reads piece_ids too: encode the text with its processor.")
        states = self.encoder(input_ids=piece_ids, attention_mask=(piece_words != 0).long())[0]
        return self.embedding_dropout(pool_pieces(states, piece_words, ids.shape[1]))

    def _embed(self, ids: Tensor) -> Tensor:
        known = torch.where(ids < self.embeddings.num_embeddings, ids, self.config.unk_token_id)
        return self.embedding_dropout(self.embeddings(known))

    def _word_scores(self, memory: Tensor) -> Tensor:
        """The log-softmax over words (B, T, V), after a two-piece maxout."""
        readout = self.dropout(self.readout(memory).unflatten(-1, (-1, 2)).amax(-1))
        if self.word_head is None:
            logits = readout @ self.embeddings.weight[: self.config.output_size].T
        else:
            logits = self.word_head(readout)
        return (logits + self.word_bias).float().log_softmax(-1)
