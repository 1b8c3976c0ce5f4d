"""The parts of SeqCopySummarizer.

Shapes: B batch, S source tokens, T target tokens or hypotheses, E embedding, H encoder (both directions),
D decoder, A attention, P pointer, M memory.
"""

from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from .configuration import SeqCopyConfig

MASKED = -1e9  # A float32 logit whose probability is 0, and that leaves an empty row free of NaN.
REJOINED = 10.0  # Under `in_order`, the penalty for splitting one span into two adjacent ones.


class Source(NamedTuple):
    """An encoded batch."""

    ids: Tensor  # (B, S)
    mask: Tensor  # (B, S), True on tokens
    states: Tensor  # (B, S, H)
    keys: Tensor  # (B, S, A), for the decoder's attention
    keep_logits: Tensor  # (B, S), or (B, 0) without a keep head
    need_logits: Tensor | None = None  # (B, S, S), from a needs head

    def take(self, rows: Tensor | slice) -> "Source":
        parts: Any = (None if part is None else part[rows] for part in self)
        return Source(*parts)


class DecoderState(NamedTuple):
    """The decoder after reading a token. Side by side, its parts are the memory m_t."""

    word: Tensor  # y_(t-1): (..., E)
    hidden: Tensor  # s_t: (..., D)
    context: Tensor  # c_t: (..., H)

    def take(self, rows: Tensor | slice) -> "DecoderState":
        return DecoderState(*(part[rows] for part in self))


class SelectiveEncoder(nn.Module):
    """A BiGRU whose states are gated by the meaning of the whole sentence."""

    def __init__(self, config: SeqCopyConfig) -> None:
        super().__init__()
        size = 2 * config.encoder_size
        self.gru = nn.GRU(
            config.input_size,
            config.encoder_size,
            num_layers=config.encoder_layers,
            dropout=config.embedding_dropout if config.encoder_layers > 1 else 0.0,
            batch_first=True,
            bidirectional=True,
        )
        self.gate = nn.Linear(2 * size, size) if config.selective_gate else None
        self.budget = nn.Linear(config.max_budget, size) if config.max_budget else None
        self.dropout = nn.Dropout(config.embedding_dropout)

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The states h (B, S, H), and the sentence s (B, H): each direction's last state."""
        packed = pack_padded_sequence(words, mask.sum(-1).cpu(), batch_first=True, enforce_sorted=False)
        with torch.autocast(words.device.type, enabled=False):  # cuDNN would fall to float16
            packed, last = self.gru(packed.to(cast(Tensor, self.gru.weight_ih_l0).dtype))
        states, _ = pad_packed_sequence(packed, batch_first=True, total_length=mask.shape[1])
        return states, torch.cat([last[-2], last[-1]], -1)

    def select(self, states: Tensor, sentence: Tensor, budgets: Tensor) -> tuple[Tensor, Tensor]:
        """The gated states h' (B, S, H), and the half of s that starts the decoder (B, H / 2).

        The budget (B), or 0 for none, is added to s, so it affects both. It is encoded as a 1 for each
        size from the budget up, so that similar budgets get similar vectors.
        """
        if self.budget is not None:
            sizes = torch.arange(1, self.budget.in_features + 1, device=budgets.device)
            ruled_out = (budgets[:, None] > 0) & (budgets[:, None] <= sizes)
            sentence = sentence + self.budget(ruled_out.to(sentence.dtype))
        if self.gate is not None:
            both = torch.cat([states, sentence[:, None].expand_as(states)], -1)
            states = states * torch.sigmoid(self.gate(both))
        return self.dropout(states), sentence.chunk(2, -1)[1]


class AttentionDecoder(nn.Module):
    """A GRU with additive attention, which is fed its last context with each token."""

    def __init__(self, config: SeqCopyConfig) -> None:
        super().__init__()
        size = 2 * config.encoder_size
        self.bridge = nn.Linear(config.encoder_size, config.hidden_size)
        self.cell = nn.GRUCell(config.embedding_size + size * (1 + config.read_copied), config.hidden_size)
        self.key = nn.Linear(size, config.attention_size)
        self.query = nn.Linear(config.hidden_size, config.attention_size, bias=False)
        self.energy = nn.Linear(config.attention_size, 1, bias=False)

    def forward(
        self, token: Tensor, hidden: Tensor, context: Tensor, source: Source
    ) -> tuple[Tensor, Tensor]:
        """Read one token a row, and return s_t (B, D) and c_t (B, H)."""
        hidden = self.cell(torch.cat([token, context], -1), hidden)
        energies = self.energy(torch.tanh(source.keys + self.query(hidden)[:, None]))[..., 0]  # (B, S)
        weights = torch.where(source.mask, energies, -torch.inf).softmax(-1)
        return hidden, (weights[:, None] @ source.states)[:, 0]


class SpanCopier(nn.Module):
    """The copy gate, the start and end pointers, and the copy state transducer between the two."""

    def __init__(self, config: SeqCopyConfig) -> None:
        super().__init__()
        memory, states, size = config.memory_size, 2 * config.encoder_size, config.pointer_size
        self.max_span_length, self.end_reads_start = config.max_span_length, config.end_reads_start
        self.gate = nn.Sequential(nn.Linear(memory, size // 2), nn.Tanh(), nn.Linear(size // 2, 1))
        self.start_query = nn.Linear(memory, size)
        self.start_key = nn.Linear(states, size, bias=False)
        if config.max_span_length > 1:
            self.transducer_start = nn.Linear(memory, size)
            self.transducer_input = nn.Linear(states, 3 * size)
            self.transducer_hidden = nn.Linear(size, 3 * size)
            self.end_key = nn.Linear(states, size, bias=False)
        # What it costs to skip a word, to copy it, and to end the summary before it.
        self.passing = nn.Linear(states, 3) if config.in_order else None

    def copies(self, memory: Tensor, source: Source, cursor: Tensor) -> Tensor:
        """The logit of p_c (B, T). `cursor` (B, T) is the position after the last copied span."""
        logits = self.gate(memory)[..., 0].float()
        if self.passing is None:
            return logits
        before = self._costs_before(source, 2)
        logits = logits + before[:, -1:] - before.gather(1, cursor)
        return logits.masked_fill(cursor >= source.mask.sum(-1, keepdim=True), MASKED)

    def starts(self, memory: Tensor, source: Source, cursor: Tensor) -> Tensor:
        """log p_start: (B, T, S)."""
        logits = (torch.tanh(self.start_query(memory)) @ self.start_key(source.states).mT).float()
        possible = source.mask[:, None]
        if self.passing is not None:
            gap = torch.arange(possible.shape[-1], device=cursor.device) - cursor[..., None]
            rejoined = (gap == 0) & (cursor[..., None] > 0) & (self.max_span_length > 1)
            logits = logits - self._costs_before(source, 0)[:, None, :-1] - REJOINED * rejoined
            possible = possible & (gap >= 0)
        return logits.masked_fill(~possible, MASKED).log_softmax(-1)

    def ends(self, memory: Tensor, source: Source, start_scores: Tensor, starts: Tensor) -> Tensor:
        """log p_end (B, T, N, S) of the spans that begin at `starts` (B, T or 1, N)."""
        length = torch.arange(source.mask.shape[1], device=starts.device) - starts[..., None] + 1
        possible = (length >= 1) & (length <= self.max_span_length) & source.mask[:, None, None]
        if self.max_span_length == 1:
            return torch.where(possible, 0.0, MASKED).expand(-1, memory.shape[1], -1, -1)
        if self.end_reads_start:
            read = source.states[torch.arange(len(starts), device=starts.device)[:, None, None], starts]
        else:
            read = (start_scores.exp().to(memory.dtype) @ source.states)[:, :, None]
        query = self.transduce(read, torch.tanh(self.transducer_start(memory))[:, :, None])  # (B, T, N, P)
        logits = torch.einsum("btnp,bsp->btns", query, self.end_key(source.states))
        logits = logits.float()
        if self.passing is not None:
            logits = logits - self._costs_before(source, 1)[:, None, None, 1:]
        return torch.where(possible, logits, MASKED).log_softmax(-1)

    def transduce(self, read: Tensor, state: Tensor) -> Tensor:
        """One GRU step, spelt out because `nn.GRUCell` cannot broadcast a state over all the starts."""
        reset_x, update_x, new_x = self.transducer_input(read).chunk(3, -1)
        reset_h, update_h, new_h = self.transducer_hidden(state).chunk(3, -1)
        reset, update = torch.sigmoid(reset_x + reset_h), torch.sigmoid(update_x + update_h)
        return (1 - update) * torch.tanh(new_x + reset * new_h) + update * state

    def _costs_before(self, source: Source, kind: int) -> Tensor:
        """One kind of `passing` cost, summed over the words before each position: (B, S + 1)."""
        assert self.passing is not None
        costs = nn.functional.softplus(4 * self.passing(source.states)[..., kind].float() - 2)
        return nn.functional.pad((costs * source.mask).cumsum(-1), (1, 0))


def pool_pieces(states: Tensor, piece_words: Tensor, width: int) -> Tensor:
    """Each word's mean (B, S, ...) over its pieces' states. `piece_words` counts the words from 1."""
    owned = piece_words[:, None] == torch.arange(1, width + 1, device=states.device)[:, None]
    return (owned / owned.sum(-1, keepdim=True).clamp(min=1)).to(states.dtype) @ states


def split_spans(positions: Tensor, begins: Tensor | None, limit: int) -> tuple[Tensor, Tensor]:
    """Where each action begins (B, T), and the last source position of the span that a token is in (B, T).

    `positions` holds the source position of each copied target token, and -1 elsewhere. A run of adjacent
    positions is one span, unless `begins` divides it or it is longer than `limit`.
    """
    steps = torch.arange(positions.shape[1], device=positions.device)
    previous = nn.functional.pad(positions[:, :-1], (1, 0), value=-1)
    fresh = (previous < 0) | (positions != previous + 1)
    fresh = fresh if begins is None else fresh | begins.bool()
    fresh = (steps - (steps * fresh).cummax(-1).values) % limit == 0
    last = nn.functional.pad(fresh[:, 1:], (0, 1), value=True)
    last_step = torch.where(last, steps, len(steps)).flip(-1).cummin(-1).values.flip(-1)
    return fresh, positions.gather(1, last_step)


def kept_shares(source: Tensor, target: Tensor) -> Tensor:
    """For each source token (B, S), the share of its occurrences that the target (B, T) matches."""
    held, matched = ((source[..., None] == ids[:, None]).sum(-1) for ids in (source, target))
    return (matched / held).clamp(max=1)
