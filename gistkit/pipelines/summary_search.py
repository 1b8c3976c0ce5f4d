"""The abstractive search: transformers' own, made to end on a whole sentence within a budget."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessor, LogitsProcessorList

# A model's minimum length suits its usual inputs. For a short text or a small budget it would force padding.
LEAST_SHARE_OF_SOURCE = 0.25
LEAST_SHARE_OF_BUDGET = 0.7
CLOSING_BEAMS = 8
CLOSING_BONUS = 0.3  # In nats a word: of two places where a sentence could end, the later says more.

Draft = list[str]  # the sentences of one summary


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
        self.model, self.processor, self.max_words, self.settings = (
            model,
            processor,
            max_words,
            dict(settings),
        )
        self.end = model.config.eos_token_id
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

    def write(self, rows: Sequence[Mapping[str, Any]], count: int = 1) -> list[list[Draft]]:
        """For each encoded source, `count` drafts, the likeliest first."""
        found = self._generate(rows, {"num_return_sequences": count} if count > 1 else {})
        return [[self._finish(row, ids) for ids in found[n * count :][:count]] for n, row in enumerate(rows)]

    def within_budget(self, text: str) -> bool:
        return self.max_words is None or self.processor.count_words(text) <= self.max_words

    def _generate(self, rows: Sequence[Mapping[str, Any]], changes: Mapping[str, Any]) -> list[list[int]]:
        settings = {**self.settings, **changes}
        if "num_return_sequences" in settings and not settings.get("do_sample"):
            beams = settings.get("num_beams") or self.model.generation_config.num_beams or 1
            settings["num_beams"] = max(beams, settings["num_return_sequences"])
        limits = Limits(self, [self._least(row) for row in rows], self.end)
        processors = LogitsProcessorList([*settings.pop("logits_processor", ()), limits])
        found = self.model.generate(
            **self._batch(rows), **settings, min_length=0, logits_processor=processors
        )
        # Each summary without its first token, and without all from its end on.
        return [ids[1 : [*ids, self.end].index(self.end, 1)] for ids in found.tolist()]

    def _least(self, row: Mapping[str, Any]) -> int:
        least = self.asked_least
        if least is None:
            usual = self.model.generation_config.min_length or 0
            shares = LEAST_SHARE_OF_SOURCE * len(row["input_ids"]), LEAST_SHARE_OF_BUDGET * self.longest
            least = int(min(usual, *shares, LEAST_SHARE_OF_BUDGET * (self.max_words or self.longest)))
        return min(least, self.longest - 1)

    def _finish(self, row: Mapping[str, Any], ids: list[int]) -> Draft:
        """The whole sentences that fit. If there are none, or too few for `min_length`, one is closed."""
        text = self.processor.decode_prediction(ids)
        sentences = self._split(text)
        stopped_early = len(ids) + 2 >= self.longest or not self.within_budget(text)
        if not stopped_early and (len(sentences) < 2 or text.endswith(".")):
            return sentences
        while sentences and not (
            self.processor.ends_sentence(sentences[-1])
            and self.within_budget(self.processor.join_sentences(sentences))
        ):
            sentences.pop()
        if self.asked_least and self.tokens(sentences) < self.asked_least and not self.max_words:
            return self._close(row, [ids], self.asked_least - 4) or sentences or self._split(text)
        if sentences:
            return sentences
        wider = {"num_return_sequences": CLOSING_BEAMS, "do_sample": False}
        beams = self._generate([row], wider) if self.max_words else []
        cut = self.processor.truncate_words(text, self.max_words) if self.max_words else text
        return self._close(row, [ids, *beams], 0) or self._split(cut)

    def _close(self, row: Mapping[str, Any], beams: list[list[int]], least: int) -> Draft:
        """End one of the beams with a stop, at the place where the model finds a stop likeliest."""
        stops = self.model.config.sentence_end_ids
        beams = [ids[: self.longest - 3] for ids in beams if ids]
        if not stops or not beams:
            return []
        batch = self._batch([{**row, "labels": [*ids, self.end]} for ids in beams])
        written = batch.pop("labels").clamp_min(0)
        encoded = self.model.encoder(
            **self._batch([row]), guidance_strength=self.settings.get("guidance_strength")
        )
        chances = self.model(encoder_outputs=encoded, decoder_input_ids=batch["decoder_input_ids"]).logits
        chances = chances.float().log_softmax(-1)  # [beams, length, vocabulary]
        so_far = chances.gather(2, written[..., None])[..., 0].cumsum(1).tolist()
        stop_chances = chances[..., stops].logsumexp(-1).tolist()
        endings = []
        for number, ids in enumerate(beams):
            for length in range(max(1, least), len(ids) + 1):
                text = self.processor.decode_prediction(ids[:length])
                longer = self.processor.decode_prediction(ids[: length + 1])
                inside_word = longer[len(text) :][:1].isalnum() and text[-1:].isascii()
                if self.within_budget(text) and self.processor.can_end_on(text) and not inside_word:
                    score = stop_chances[number][length] + so_far[number][length - 1] / length
                    endings.append((score + CLOSING_BONUS * self.processor.count_words(text), text))
        if not endings:
            return []
        text = max(endings)[1]
        stop = "" if self.processor.ends_sentence(text) else "。" if "\u3400" <= text[-1] <= "\u9fff" else "."
        return self._split(text.removesuffix(stop) + stop)

    def _batch(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        return {name: tensor.to(self.model.device) for name, tensor in self.processor.collate(rows).items()}

    def _split(self, text: str) -> Draft:
        return [sentence.text for sentence in self.processor.split_sentences(text)]

    def tokens(self, sentences: Draft) -> int:
        """The length of these sentences, as `max_length` counts it."""
        return len(self.processor.tokenizer(self.processor.join_sentences(sentences))["input_ids"]) + 1
