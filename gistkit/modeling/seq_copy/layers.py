"""The parts of SeqCopySummarizer.

Shapes: B batch, S source tokens, T target tokens or hypotheses, E embedding, H encoder (both directions),
D decoder, A attention, P pointer, M memory.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from .configuration import SeqCopyConfig

MASKED = -1e9  # A float32 logit whose probability is 0, and that leaves an empty row free of NaN.


class Source(NamedTuple):
    """An encoded batch."""

    ids: Tensor  # (B, S)
    mask: Tensor  # (B, S), True on tokens
    states: Tensor  # (B, S, H)
    keys: Tensor  # (B, S, A), for the decoder's attention

    def take(self, rows: Tensor | slice) -> "Source":
        return Source(*(part[rows] for part in self))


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
            config.embedding_size + config.shape_size,
            config.encoder_size,
            num_layers=config.encoder_layers,
            dropout=config.embedding_dropout if config.encoder_layers > 1 else 0.0,
            batch_first=True,
            bidirectional=True,
        )
        self.gate = nn.Linear(2 * size, size) if config.selective_gate else None
        self.dropout = nn.Dropout(config.embedding_dropout)

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The states h' (B, S, H), and the backward GRU's state on the first word (B, H / 2)."""
        packed = pack_padded_sequence(words, mask.sum(-1).cpu(), batch_first=True, enforce_sorted=False)
        with torch.autocast(words.device.type, enabled=False):  # cuDNN would fall to float16
            packed, last = self.gru(packed)
        states, _ = pad_packed_sequence(packed, batch_first=True, total_length=mask.shape[1])
        if self.gate is not None:
            sentence = torch.cat([last[-2], last[-1]], -1)[:, None].expand_as(states)
            states = states * torch.sigmoid(self.gate(torch.cat([states, sentence], -1)))
        return self.dropout(states), last[-1]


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

    def starts(self, memory: Tensor, source: Source) -> Tensor:
        """log p_start: (B, T, S)."""
        logits = torch.tanh(self.start_query(memory)) @ self.start_key(source.states).mT
        return logits.float().masked_fill(~source.mask[:, None], MASKED).log_softmax(-1)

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
        return torch.where(possible, logits.float(), MASKED).log_softmax(-1)

    def transduce(self, read: Tensor, state: Tensor) -> Tensor:
        """One GRU step, spelt out because `nn.GRUCell` cannot broadcast a state over all the starts."""
        reset_x, update_x, new_x = self.transducer_input(read).chunk(3, -1)
        reset_h, update_h, new_h = self.transducer_hidden(state).chunk(3, -1)
        reset, update = torch.sigmoid(reset_x + reset_h), torch.sigmoid(update_x + update_h)
        return (1 - update) * torch.tanh(new_x + reset * new_h) + update * state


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
