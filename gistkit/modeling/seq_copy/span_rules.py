"""The options of the span search, and which actions they allow.

Shapes: B inputs, K hypotheses of each, S source tokens, W span lengths, V words that can be generated.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import torch
from torch import Tensor, nn
from transformers import GenerationConfig

from .configuration import SeqCopyConfig
from .layers import Source
from .needs import broken_needs, sums_before

# What it costs to end a summary too early. Both are finite, so that every input gets a summary.
TOO_SHORT, EMPTY = 1e3, 2e6
SURENESS = 4  # A need costs its probability to this power, so that many unlikely ones do not add up.
SHORT_SOURCE = 8  # `max_source_share` never asks for fewer tokens than this.
_LIMITS = ("max_length", "max_new_tokens", "max_words", "max_span_length")
_TARGETS = {"labels", "copy_positions", "action_begins", "budgets", "needs"}
# What the Trainer passes, and the `cut_penalty` that stored recipes may have.
_IGNORED = _TARGETS | {"synced_gpus", "use_cache", "early_stopping", "cut_penalty"}


@dataclass(frozen=True)
class SpanSettings:
    """The options of `SeqCopySummarizer.generate`. Lengths count tokens, not steps.

    Args:
        max_length: Counts the end mark, as `max_new_tokens` does, which takes its place when set.
        length_penalty: A hypothesis is ranked by its log-probability over its length to this power.
        max_words: A limit in words, for which each generated token counts as one.
        min_words: The fewest words wanted, where the source and `max_words` allow them.
        min_source_share, max_source_share: Bounds on the summary's length, as shares of its source's.
        keep_reward, keep_threshold: Each copied word adds `keep_reward` times the amount by which its chance
            of being in the summary, by the model's keep head, exceeds `keep_threshold`.
        need_penalty: What it costs to keep a word and drop one that it surely needs, by the needs head.
        max_span_length: A limit below the model's own.
        generated_token_ids: The only words that may be generated; None allows all. Any may be copied.
    """

    num_beams: int = 1
    num_return_sequences: int = 1
    max_length: int = 32
    max_new_tokens: int | None = None
    min_length: int = 0
    min_new_tokens: int | None = None
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    do_sample: bool = False
    temperature: float = 1.0
    top_k: int = 50
    top_p: float = 1.0
    return_dict_in_generate: bool = False
    max_words: int | None = None
    min_source_share: float = 0.0
    max_source_share: float | None = None
    keep_reward: float = 0.0
    keep_threshold: float = 0.0
    max_span_length: int | None = None
    generated_token_ids: Sequence[int] | None = None
    min_words: int = 0
    need_penalty: float = 0.0

    @classmethod
    def resolve(cls, config: GenerationConfig, options: Mapping[str, Any]) -> "SpanSettings":
        """The generation config's settings, overridden by those options that are not None."""
        names = [field.name for field in fields(cls)]
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := sorted(given.keys() - names - _IGNORED):
            raise ValueError(f"SeqCopySummarizer.generate has no option {unknown[0]}.")
        values = {name: given.get(name, getattr(config, name, None)) for name in names}
        return cls(**{name: value for name, value in values.items() if value is not None})

    def __post_init__(self) -> None:
        for name in ("num_beams", "num_return_sequences", *_LIMITS):
            if (value := getattr(self, name)) is not None and value < 1:
                raise ValueError(f"{name} must be at least 1, not {value}.")
        if self.num_return_sequences > self.num_beams and not self.do_sample:
            raise ValueError("num_return_sequences cannot exceed num_beams.")

    @property
    def max_tokens(self) -> int:
        """The most tokens before the end mark."""
        return max(1, (self.max_new_tokens or self.max_length) - 1)


@dataclass(frozen=True)
class SpanRules:
    """Each action's length and cost in words, and the limits of each input."""

    config: SeqCopyConfig
    settings: SpanSettings
    banned_words: Tensor  # (V)
    lengths: Tensor  # (V + S * W) tokens
    positions: Tensor  # (V + S * W) where a span starts; -1 for a word
    costs: Tensor  # (B, V + S * W) words
    rewards: Tensor  # (B, V + S * W) added to the log-probability
    size: Tensor  # (B) source tokens
    fewest: Tensor  # (B) the fewest tokens wanted
    most: Tensor  # (B) the most tokens allowed
    needs: Tensor | None = None  # (B, S, S): the penalty for keeping token i without token j
    best_rewards: Tensor | None = (
        None  # (B, S + 1, S + 1): at [i, n], the best reward for n words from position i on
    )

    @classmethod
    def build(
        cls,
        config: SeqCopyConfig,
        settings: SpanSettings,
        source: Source,
        word_begins: Tensor | None,
        keep_chances: Tensor | None = None,
    ) -> "SpanRules":
        batch, width = source.mask.shape
        places = torch.arange(width, device=source.ids.device)
        starts, lengths = torch.meshgrid(places, places[: config.max_span_length] + 1, indexing="ij")
        starts, lengths = starts.flatten(), lengths.flatten()
        words = places.new_ones(config.output_size)

        banned = torch.zeros_like(words, dtype=torch.bool)
        if (allowed := () if config.in_order else settings.generated_token_ids) is not None:
            banned = ~banned
            banned[[*allowed, config.eos_token_id]] = False
        banned[[config.pad_token_id, config.unk_token_id, config.bos_token_id]] = True

        def by_action(values: Tensor, of_word: int) -> Tensor:
            """The sum of the source tokens' values (B, S) over each span, after a constant for each word."""
            before = sums_before(values)
            sums = before[:, (starts + lengths).clamp(max=width)] - before[:, starts]
            return torch.cat([sums.new_full((batch, len(words)), of_word), sums], -1)

        counted = source.mask if word_begins is None else word_begins
        if settings.keep_reward and keep_chances is None:
            raise ValueError("keep_reward needs a model that was trained with keep_head.")
        excess = 0.0 if keep_chances is None else keep_chances - settings.keep_threshold
        gains = counted * (settings.keep_reward * excess)
        costs, rewards = by_action(counted, 1), by_action(gains, 0)
        looks_ahead = config.in_order and settings.keep_reward and settings.num_beams > 1

        size = source.mask.sum(-1)
        asked = max(1, settings.min_new_tokens or settings.min_length)
        most = torch.full_like(size, settings.max_tokens)
        if settings.max_source_share is not None:
            most = most.minimum((size * settings.max_source_share).long().clamp(min=max(SHORT_SOURCE, asked)))
        room = most if settings.max_words is None else most.clamp(max=settings.max_words)
        fewest = (size * settings.min_source_share).long().minimum(room * 2 // 3).clamp(min=asked)
        lengths, positions = torch.cat([words, lengths]), torch.cat([-words, starts])
        tables = (_needs(source, settings), _best_rewards(gains) if looks_ahead else None)
        return cls(config, settings, banned, lengths, positions, costs, rewards, size, fewest, most, *tables)

    @property
    def longest_span(self) -> int:
        own = self.config.max_span_length
        return max(1, min(own, self.settings.max_span_length or own))

    def take(self, rows: Tensor) -> "SpanRules":
        """The rules for these rows of the batch."""
        names = ("costs", "rewards", "size", "fewest", "most", "needs", "best_rewards")
        return replace(self, **{n: part[rows] for n in names if (part := getattr(self, n)) is not None})

    def reward_ahead(self, words: Tensor, cursor: Tensor) -> Tensor | float:
        """The best reward that hypotheses (B, ...) can still get, after so many `words` and from `cursor` on.

        A beam's score includes it. Otherwise a short first span would always lose to a long one.
        """
        if self.best_rewards is None:
            return 0.0
        last = self.best_rewards.shape[-1] - 1
        room = ((self.settings.max_words or 2 * last) - words).clamp(0, last)
        cells = cursor.clamp(0, last) * (last + 1) + room
        return self.best_rewards.flatten(1).gather(1, cells.flatten(1)).view_as(cells)

    def need_costs(self, positions: Tensor, cursor: Tensor) -> Tensor | float:
        """What each action (B, K, V + S * W) pays for the needs that it breaks: see `broken_needs`."""
        if self.needs is None:
            return 0.0
        words = self.config.output_size
        spans, ending = broken_needs(
            self.needs, positions, cursor, self.positions[words:], self.lengths[words:]
        )
        costs = nn.functional.pad(spans, (words, 0))
        costs[..., self.config.eos_token_id] = ending
        return costs

    def bias(self, length: Tensor, words: Tensor, cursor: Tensor) -> Tensor:
        """What to add to each action's score (B, K, V + S * W): rewards less penalties, or minus infinity.

        Each argument is (B, K): the tokens and words written, and the position after the last copied span.
        """
        eos, vocabulary = self.config.eos_token_id, self.config.output_size
        reach = self.positions + self.lengths  # the cursor after a span
        length_after = length[..., None] + self.lengths
        banned = (length_after > self.most[:, None, None]) | (reach > self.size[:, None, None])
        if self.settings.max_words is not None:
            banned |= words[..., None] + self.costs[:, None] > self.settings.max_words
        if self.settings.keep_reward:  # Going back would earn a word's reward twice, and so repeat it.
            banned |= (self.positions >= 0) & (self.positions < cursor[..., None])
        banned |= self.lengths > self.longest_span
        banned[..., :vocabulary] |= self.banned_words
        banned[..., eos] = False

        penalty = torch.zeros_like(banned, dtype=torch.float)
        penalty[..., eos] = TOO_SHORT * (length < self.fewest[:, None]) + EMPTY * (length == 0)
        penalty[..., eos] += TOO_SHORT * (self.settings.min_words - words).clamp(min=0)
        return torch.where(banned, -torch.inf, self.rewards[:, None] - penalty)


def _best_rewards(gains: Tensor) -> Tensor:
    """From each position on, the running sum of the words' rewards, the highest first."""
    onward = gains.clamp(min=0)[:, None].expand(-1, gains.shape[1] + 1, -1).triu()
    return sums_before(onward.sort(descending=True).values)


def _needs(source: Source, settings: SpanSettings) -> Tensor | None:
    if not settings.need_penalty:
        return None
    if source.need_logits is None:
        raise ValueError("need_penalty needs a model that was trained with needs_size.")
    return settings.need_penalty * source.need_logits.sigmoid() ** SURENESS * source.mask[:, None]


def repeats_ngram(tokens: Tensor, lengths: Tensor, size: int) -> Tensor:
    """Whether each row of tokens (N, T) holds some n-gram twice within its length."""
    if not 0 < size < tokens.shape[1]:
        return torch.zeros_like(lengths, dtype=torch.bool)
    ngrams = tokens.unfold(1, size, 1)
    whole = torch.arange(ngrams.shape[1], device=tokens.device) + size <= lengths[:, None]
    same = (ngrams[:, :, None] == ngrams[:, None]).all(-1) & whole[:, None]
    return same.triu(1).flatten(1).any(-1)
