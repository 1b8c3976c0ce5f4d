"""Batched greedy search, sampling and beam search in which a copied span is one step.

Shapes: B inputs, K hypotheses of each, N = B * K, T tokens, A actions.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper
from transformers.utils import ModelOutput

from .layers import AttentionDecoder, DecoderState, Source
from .span_rules import TOO_SHORT, SpanRules, SpanSettings, repeats_ngram


@dataclass
class SpanSearchOutput(ModelOutput):
    """The best `num_return_sequences` summaries of each input, the best first.

    Args:
        sequences: (N, T) ids, ended by `eos_token_id` and padded.
        sequences_scores: (N) the log-probability over the length to the power `length_penalty`.
        log_probs: (N) the sum of the actions' log-probabilities.
        copy_positions: (N, T) each copied token's position in the source, and -1 elsewhere.
        action_begins: (N, T) 1 on the first token of each action, so a row's sum is its steps.
    """

    sequences: Tensor
    sequences_scores: Tensor | None = None
    log_probs: Tensor | None = None
    copy_positions: Tensor | None = None
    action_begins: Tensor | None = None


class SpanModel(Protocol):
    """What the search needs of `SeqCopySummarizer`."""

    decoder: AttentionDecoder

    def score_actions(self, source: Source, memory: Tensor, cursor: Tensor) -> Tensor: ...
    def decoder_inputs(self, source: Source, tokens: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]: ...


class Beam(NamedTuple):
    """Hypotheses, (B, K) or (B, K, T). `score` is the log-probability with the rules' penalties."""

    tokens: Tensor
    positions: Tensor
    begins: Tensor
    length: Tensor
    words: Tensor
    cursor: Tensor
    log_prob: Tensor
    score: Tensor

    def take(self, *index: Tensor) -> "Beam":
        return Beam(*(part[index] for part in self))

    def rank(self, length_penalty: float) -> Tensor:
        return self.score / self.length.clamp(min=1) ** length_penalty


def search_spans(model: SpanModel, source: Source, state: DecoderState, rules: SpanRules) -> SpanSearchOutput:
    """Search from the decoder's first state. An input leaves the batch as soon as it is done."""
    settings, eos = rules.settings, rules.config.eos_token_id
    width, returned = settings.num_beams, settings.num_return_sequences
    if settings.do_sample:  # Each sample is an input of its own.
        copies = _rows(source.ids).flatten().repeat_interleave(returned)
        source, state, rules = source.take(copies), state.take(copies), rules.take(copies)
        width = returned = 1
    # Greedy search takes the likeliest action. Beams differ in length, so they get the length penalty.
    power = settings.length_penalty if width > 1 else 0.0

    active = _rows(source.ids).flatten()
    beam, finished = _empty_beam(rules, 1, 0.0), _empty_beam(rules, width, -torch.inf)
    while len(active):
        rows = _rows(active)
        memory = torch.cat(state, -1).unflatten(0, beam.length.shape)
        log_probs = model.score_actions(source, memory, beam.cursor)  # (B, K, A)
        scores = log_probs + rules.bias(beam.length, beam.words, beam.cursor)
        scores = scores - rules.need_costs(beam.positions, beam.cursor)
        scores = beam.score[..., None] + (_perturb(scores, settings) if settings.do_sample else scores)

        parents = _rows(scores[0]).T.expand(len(rows), -1)
        ended = _extend(beam, parents, torch.full_like(parents, eos), log_probs, scores, source, rules)
        scores[..., eos] = -torch.inf
        parents, grown = _best_extensions(beam, width, power, log_probs, scores, source, rules)
        if width == 1:  # Greedy search ends only where ending is the best action.
            ended.score.masked_fill_(ended.score < grown.score, -torch.inf)

        pool = Beam(*(torch.cat(parts, 1) for parts in zip(finished.take(active), ended, strict=True)))
        ranks, best = pool.rank(power).topk(width)
        for part, new in zip(finished, pool.take(rows, best), strict=True):
            part[active] = new

        # A hypothesis this far behind the finished ones cannot catch up, so it is dropped.
        hopeless = grown.score < finished.score[active, returned - 1, None] - TOO_SHORT / 2
        grown.score.masked_fill_(hopeless, -torch.inf)
        best_case = grown.score + rules.reward_ahead(grown.words, grown.cursor)
        best_rank = grown._replace(score=best_case).rank(power).amax(-1)
        # Where that is a true upper bound, an input is done once no beam can beat those to be returned.
        bounded = rules.best_rewards is not None and not power
        going = (best_rank > ranks[:, returned - 1 if bounded else -1]).nonzero()[:, 0]
        if not len(going):
            break
        written = beam.length[rows, parents][going]
        state = state.take((rows * beam.length.shape[1] + parents)[going].flatten())
        if len(going) < len(active):
            active, grown = active[going], grown.take(going)
            source, rules = source.take(going), rules.take(going)
        beam, state = grown, copy_run(model, source, state, grown, written)
    return _output(finished, returned, settings.length_penalty)


def copy_run(
    model: SpanModel, source: Source, state: DecoderState, beam: Beam, written: Tensor
) -> DecoderState:
    """Run the decoder (N, ...) over each hypothesis's tokens after the first `written` (B, K)."""
    pending = torch.where(beam.score > -torch.inf, beam.length - written, 1).flatten()
    pending, order = pending.sort(descending=True, stable=True)  # so that those still running are a slice
    counts = (pending > torch.arange(int(pending[0]), device=order.device)[:, None]).sum(-1).tolist()
    steps = written.flatten()[order, None] + torch.arange(len(counts), device=order.device)
    steps = steps.clamp(max=beam.tokens.shape[-1] - 1)
    tokens, positions = (part.flatten(0, 1)[order[:, None], steps] for part in (beam.tokens, beam.positions))

    source, (_, hidden, context) = source.take(order // written.shape[1]), state.take(order)
    words, fed = model.decoder_inputs(source, tokens, positions)
    for step, count in enumerate(counts):
        running = slice(count)
        hidden[running], context[running] = model.decoder(
            fed[running, step], hidden[running], context[running], source.take(running)
        )
    return DecoderState(words[_rows(order)[:, 0], pending - 1], hidden, context).take(order.argsort())


def _best_extensions(
    beam: Beam, width: int, power: float, log_probs: Tensor, scores: Tensor, source: Source, rules: SpanRules
) -> tuple[Tensor, Beam]:
    """The best `width` extensions that repeat no n-gram, and their parents. Only the chosen are checked."""
    ahead = rules.reward_ahead(beam.words[..., None] + rules.costs[:, None], rules.positions + rules.lengths)
    ranks = ((scores + ahead) / (beam.length[..., None] + rules.lengths) ** power).flatten(1)
    while True:
        best, choice = ranks.topk(min(width, ranks.shape[1]))
        parents, actions = choice // scores.shape[-1], choice % scores.shape[-1]
        grown = _extend(beam, parents, actions, log_probs, scores, source, rules)
        grown.score.masked_fill_(best == -torch.inf, -torch.inf)
        tokens = grown.tokens[..., : int(grown.length.max())].flatten(0, 1)
        repeats = repeats_ngram(tokens, grown.length.flatten(), rules.settings.no_repeat_ngram_size)
        repeats = repeats.view_as(best) & (best > -torch.inf)
        if not repeats.any():
            return parents, grown
        ranks.scatter_(1, choice, best.masked_fill(repeats, -torch.inf))


def _extend(
    beam: Beam,
    parents: Tensor,
    actions: Tensor,
    log_probs: Tensor,
    scores: Tensor,
    source: Source,
    rules: SpanRules,
) -> Beam:
    """The hypotheses `parents` (B, K) after `actions` (B, K)."""
    rows = _rows(parents)
    old, length, start = beam.take(rows, parents), rules.lengths[actions], rules.positions[actions]
    offset = torch.arange(old.tokens.shape[-1], device=rows.device) - old.length[..., None]  # (B, K, T)
    new, copied = (offset >= 0) & (offset < length[..., None]), (start >= 0)[..., None]
    places = (start[..., None] + offset).clamp(0, source.ids.shape[1] - 1)
    tokens = torch.where(copied, source.ids[rows[..., None], places], actions[..., None])
    return Beam(
        tokens=torch.where(new, tokens, old.tokens),
        positions=torch.where(new & copied, places, old.positions),
        begins=old.begins + (offset == 0),
        length=old.length + length,
        words=old.words + rules.costs[rows, actions],
        cursor=torch.where(start >= 0, start + length, old.cursor).minimum(rules.size[:, None]),
        log_prob=old.log_prob + log_probs[rows, parents, actions],
        score=scores[rows, parents, actions],
    )


def _perturb(scores: Tensor, settings: SpanSettings) -> Tensor:
    """Scores whose best is a sample, by the Gumbel-max trick. Less likely actions remain as a last resort."""
    flat = scores.flatten(0, 1)
    flat = kept = TemperatureLogitsWarper(float(settings.temperature))(None, flat)
    if settings.top_k:
        kept = TopKLogitsWarper(settings.top_k)(None, kept)
    kept = TopPLogitsWarper(settings.top_p)(None, kept)
    noise = -torch.empty_like(flat).exponential_().clamp(min=1e-20).log()
    return torch.where(kept > -torch.inf, flat + noise, flat - 100).view_as(scores)


def _empty_beam(rules: SpanRules, width: int, score: float) -> Beam:
    zeros = rules.size.new_zeros(len(rules.size), width)
    blank = zeros.new_zeros(*zeros.shape, int(rules.most.max()) + 1)
    tokens, counts = blank + rules.config.pad_token_id, (zeros.clone(), zeros.clone(), zeros.clone())
    return Beam(tokens, blank - 1, blank, *counts, zeros.float(), zeros.float() + score)


def _output(finished: Beam, returned: int, length_penalty: float) -> SpanSearchOutput:
    best = Beam(*(part[:, :returned].flatten(0, 1) for part in finished))
    longest = int(best.length.max())
    log_probs = best.log_prob.masked_fill(best.score == -torch.inf, -torch.inf)
    return SpanSearchOutput(
        sequences=best.tokens[:, :longest],
        sequences_scores=log_probs / best.length.clamp(min=1) ** length_penalty,
        log_probs=log_probs,
        copy_positions=best.positions[:, :longest],
        action_begins=best.begins[:, :longest],
    )


def _rows(tensor: Tensor) -> Tensor:
    """The indices of the first axis, as a column."""
    return torch.arange(len(tensor), device=tensor.device)[:, None]
