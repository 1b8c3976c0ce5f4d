"""The guided model's search: transformers' own, made to end on a whole sentence within a budget."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList

from gistkit.modeling.progress import reporting_drafts
from gistkit.tokenization.sentences import can_end_on, ends_sentence, with_stop
from gistkit.tokenization.words import count_words, join_sentences, truncate_words

from .lengths import sentences_of, whole_sentences, within_budget
from .writer import Draft

# A model's minimum length suits its usual inputs. For a short text or a small budget it would force padding.
LEAST_SHARE_OF_SOURCE = 0.25
LEAST_SHARE_OF_BUDGET = 0.7
TWO_SENTENCES = 45  # A summary of at least this many tokens can be expected to have a second sentence.
# Closing a sentence early: a place scores the log-probability of a stop there, this share of that of the
# words before it, and a bonus for each word.
CLOSING_BEAMS, CLOSING_FLUENCY, CLOSING_BONUS = 24, 0.3, 0.5

_NOT_FOR_SUMMARIES = {"num_return_sequences", "return_dict_in_generate", "output_scores", "output_logits"}


def is_search_option(name: str) -> bool:
    """Whether this is an option of `generate` that suits a summary, or one of how the model reads."""
    own = name in ("logits_processor", "guidance_strength", "truncation")
    return own or (name in vars(GenerationConfig()) and name not in _NOT_FOR_SUMMARIES)


@dataclass(frozen=True)
class Source:
    """An encoded input. `verify_claims` keeps those sentences of a draft that the input bears out.

    With `free_opening`, a summary that has room for more is not steered in its first sentence.
    `usual_least` lowers the model's minimum length. With `score`, the best beam by it is taken.
    `fix_punctuation` corrects a text before it is split into sentences.
    """

    row: Mapping[str, Any]
    verify_claims: Callable[[Draft], Draft] = list
    free_opening: bool = False
    fix_punctuation: Callable[[str], str] = str
    usual_least: int | None = None
    score: Callable[[list[str]], Sequence[float]] | None = None


class Limits(LogitsProcessor):
    """Gives each input its own minimum length, and ends a summary that has outgrown its budget."""

    def __init__(self, search: "SummarySearch", least: Sequence[int], end: int) -> None:
        self.search, self.least, self.end = search, least, end

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        beams = len(scores) // len(self.least)
        for number, least in enumerate(self.least):
            if input_ids.shape[1] < least:
                scores[number * beams : (number + 1) * beams, self.end] = -torch.inf
        if self.search.max_words and input_ids.shape[1] > self.search.max_words / 3:
            for row, ids in enumerate(input_ids.tolist()):
                if not self.search.within_budget(self.search.processor.decode_prediction(ids)):
                    scores[row] = -torch.inf
                    scores[row, self.end] = 0
        return scores


class SummarySearch:
    """Writes summaries of at most `max_words`. `settings` are arguments of `generate`."""

    def __init__(
        self, model: Any, processor: Any, max_words: int | None, settings: Mapping[str, Any]
    ) -> None:
        self.model, self.processor = model, processor
        self.max_words, self.settings = max_words, dict(settings)
        self.end = model.config.eos_token_id
        self.beams = settings.get("num_beams") or model.generation_config.num_beams or 1
        if "max_new_tokens" in settings:
            self.settings["max_length"] = self.settings.pop("max_new_tokens") + 1
        if "min_new_tokens" in settings:
            self.settings["min_length"] = self.settings.pop("min_new_tokens") + 1
        self.asked_longest = self.settings.get("max_length")
        longest = self.asked_longest or model.generation_config.max_length or 142
        self.longest = self.settings["max_length"] = min(longest, model.config.max_position_embeddings)
        self.asked_least = self.settings.pop("min_length", None)
        if self.longest < 5:
            raise ValueError(f"max_length must be at least 5 tokens, not {self.longest}.")

    def write(self, sources: Sequence[Source]) -> list[Draft]:
        """A draft for each source. It may be empty."""
        sources = [self._with_lengths(source) for source in sources]
        count = self.beams if any(source.score for source in sources) else 1
        found = self._generate([s.row for s in sources], {"num_return_sequences": count} if count > 1 else {})
        return [self._best(source, found[n * count :][:count]) for n, source in enumerate(sources)]

    def within_budget(self, text: str) -> bool:
        return within_budget(text, self.max_words)

    def _with_lengths(self, source: Source) -> Source:
        least = self._least(source)
        delay = int(source.free_opening and least >= TWO_SENTENCES)
        return replace(source, row={**source.row, "least": least, "steering_delay": delay})

    def _best(self, source: Source, beams: list[list[int]]) -> Draft:
        if source.score is None:
            return self._finish(source, beams[0])
        drafts = [[*map(with_stop, self._finish(source, ids))] for ids in beams]
        scores = source.score([*map(join_sentences, drafts)])
        return drafts[max(range(len(drafts)), key=scores.__getitem__)]

    def _generate(self, rows: Sequence[Mapping[str, Any]], changes: Mapping[str, Any]) -> list[list[int]]:
        settings = {**self.settings, **changes}
        if "num_return_sequences" in settings and not settings.get("do_sample"):
            settings["num_beams"] = max(self.beams, settings["num_return_sequences"])
        limits = Limits(self, [row["least"] for row in rows], self.end)
        processors = LogitsProcessorList([*settings.pop("logits_processor", ()), limits])
        settings |= reporting_drafts(self.processor.tokenizer, len(rows))
        found = self.model.generate(
            **self._batch(rows), **settings, min_length=0, logits_processor=processors
        )
        # Each summary without its first token, and without all from its end on.
        return [ids[1 : [*ids, self.end].index(self.end, 1)] for ids in found.tolist()]

    def _least(self, source: Source) -> int:
        least = self.asked_least
        if least is None:
            usual = self.model.generation_config.min_length or 0
            usual = usual if source.usual_least is None else min(usual, source.usual_least)
            shares = (
                LEAST_SHARE_OF_SOURCE * len(source.row["input_ids"]),
                LEAST_SHARE_OF_BUDGET * self.longest,
            )
            least = int(min(usual, *shares, LEAST_SHARE_OF_BUDGET * (self.max_words or self.longest)))
        return min(least, self.longest - 1)

    def _finish(self, source: Source, ids: list[int]) -> Draft:
        """The whole sentences that fit. If there are none, or too few for `min_length`, one is closed."""
        text = source.fix_punctuation(self.processor.decode_prediction(ids))
        sentences = sentences_of(text)
        interrupted = len(ids) + 2 >= self.longest or not self.within_budget(text)
        if not interrupted and (len(sentences) < 2 or text.endswith(".")):
            return source.verify_claims(sentences)
        sentences = whole_sentences(sentences, self.max_words)
        if self.asked_least and self.tokens(sentences) < self.asked_least and not self.max_words:
            closed = self._close(source, [ids], self.asked_least - 3)
            return closed or source.verify_claims(sentences or sentences_of(text))
        if sentences:
            return source.verify_claims(sentences)
        if not self.max_words:
            return self._close(source, [ids]) or source.verify_claims(sentences_of(text))
        beams = self._generate([source.row], {"num_return_sequences": CLOSING_BEAMS, "do_sample": False})
        cut = truncate_words(text, self.max_words)
        return self._close(source, [ids, *beams]) or source.verify_claims(sentences_of(cut))

    def _close(self, source: Source, beams: list[list[int]], least: int = 1) -> Draft:
        """End one of the beams with a stop, after `least` tokens or more, where that reads best."""
        beams = [ids[: self.longest - 3] for ids in beams if ids]
        if not beams or not self.model.config.sentence_end_ids:
            return []
        for _, text in sorted(self._endings(source.row, beams, max(1, least)), reverse=True):
            draft = sentences_of(with_stop(text))
            if ends_sentence(draft[-1]) and draft[-1] in (kept := source.verify_claims(draft)):
                return kept
        return []

    def _endings(
        self, row: Mapping[str, Any], beams: list[list[int]], least: int
    ) -> Iterator[tuple[float, str]]:
        """Each start of a beam that fits the budget and could take a stop, with its score."""
        batch = self._batch([{**row, "labels": [*ids, self.end]} for ids in beams])
        strength = self.settings.get("guidance_strength")
        encoded = self.model.get_encoder()(**self._batch([row]), guidance_strength=strength)
        logits = self.model(encoder_outputs=encoded, decoder_input_ids=batch["decoder_input_ids"]).logits
        chances = logits.float().log_softmax(-1)  # [beams, length, vocabulary]
        so_far = chances.gather(2, batch["labels"].clamp_min(0)[..., None])[..., 0].cumsum(1).tolist()
        stop = chances[..., self.model.config.sentence_end_ids].logsumexp(-1).tolist()
        for beam, ids in enumerate(beams):
            for length in range(least, len(ids) + 1):
                text = self.processor.decode_prediction(ids[:length])
                rest = self.processor.decode_prediction(ids[: length + 1])[len(text) :]
                inside_word = rest[:1].isalnum() and text[-1:].isascii()
                if self.within_budget(text) and can_end_on(text) and not inside_word:
                    score = stop[beam][length] + CLOSING_FLUENCY * so_far[beam][length - 1]
                    yield score + CLOSING_BONUS * count_words(text), text

    def _batch(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        batch = self.processor.collate(rows)
        batch["steering_delay"] = torch.tensor([[row["steering_delay"]] for row in rows])
        return {name: tensor.to(self.model.device) for name, tensor in batch.items()}

    def tokens(self, sentences: Draft) -> int:
        """The length of these sentences, as `max_length` counts it."""
        return len(self.processor.tokenizer(join_sentences(sentences))["input_ids"]) + 1
