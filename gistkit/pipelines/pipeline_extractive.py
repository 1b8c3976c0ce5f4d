"""The extractive method: the input's own sentences, in reading order and within a budget."""

import inspect
from functools import partial
from typing import Any

from .pipeline_base import Record, RecordPipeline, Result, Selection, Sentence, logger

Entry = dict[str, Any]

SHORTEN_POOL = 2  # Under `shorten`, sentences of this many times the budget are shortened and then fitted.


class ExtractivePipeline(RecordPipeline):
    """Picks sentences with a BertExt, MatchSum or HierGRU model, or with `selector` if that is given."""

    method = "extractive"

    def check(self, record: Any) -> None:
        if self.selector is None:  # a selector knows its own languages
            super().check(record)

    def summarize(  # type: ignore[override]
        self,
        records: list[Any],
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        shorten: bool = False,
        newest_first: bool = False,
        scores: bool = False,
    ) -> list[Result]:
        """
        Args:
            max_words, sentences: The budget. Both hold. Without either, about three sentences.
            shorten: Shorten the sentences with the headline model, so that more fit `max_words`.
            newest_first: The documents have no dates, but run from the newest to the oldest.
            scores: List every sentence's score, and its parts, under "scores".
        """
        if shorten and self.compressor is None:
            raise ValueError("shorten needs the headline model as a compressor: use gistkit.pipeline.")
        select: Any = self.selector or partial(self.processor.select, self.model)
        if newest_first:
            if "newest_first" not in inspect.signature(select).parameters:
                raise ValueError("This extractor has no recency score, so it does not take newest_first.")
            select = partial(select, newest_first=True)

        results = []
        for record in records:
            if record.guidance:
                logger.warning("The extractive method does not use guidance; a query can steer it.")
            pool = SHORTEN_POOL * max_words if shorten and max_words else max_words
            selection = select(record, max_words=pool, sentences=sentences)
            entries = {index: _entry(record.sentences[index]) for index in selection.chosen}
            if shorten and (max_words or len(record.sentences) > 1):
                entries = self._shortened(record, entries, max_words)
            result = self.result([self._cut(entries[index], max_words) for index in sorted(entries)])
            results.append({**result, "scores": _scores(record, selection)} if scores else result)
        return results

    def _shortened(self, record: Record, whole: dict[int, Entry], max_words: int | None) -> dict[int, Entry]:
        """Fit as many shortened sentences as possible, the best first. Room left over restores whole ones."""
        assert self.compressor is not None
        if max_words and sum(map(self._words, whole.values())) <= max_words:
            return whole
        short = dict(zip(whole, self.compressor(record, list(whole)), strict=True))
        room = max_words or float("inf")
        kept: dict[int, Entry] = {}
        said: set[str] = set()
        for index, entry in short.items():
            if not 0 < self._words(entry) < self._words(whole[index]):
                entry = short[index] = whole[index]
            if self._words(entry) <= room and entry["text"].casefold() not in said:
                kept[index] = entry
                said.add(entry["text"].casefold())
                room -= self._words(entry)
        for index in kept if max_words else ():
            if (more := self._words(whole[index]) - self._words(kept[index])) <= room:
                kept[index] = whole[index]
                room -= more
        return kept or dict([next(iter(short.items()))])

    def _cut(self, entry: Entry, max_words: int | None) -> Entry:
        """Only a sentence that stands alone, because none fits, can be over the budget."""
        if max_words is None or self._words(entry) <= max_words:
            return entry
        logger.warning(f"No whole sentence fits in max_words ({max_words}), so the best one is cut short.")
        return {**entry, "text": self.processor.truncate_words(entry["text"], max_words), "truncated": True}

    def _words(self, entry: Entry) -> int:
        return self.processor.count_words(entry["text"])


def _place(sentence: Sentence) -> dict[str, Any]:
    return {"document": sentence.document, "start": sentence.start, "end": sentence.end}


def _entry(sentence: Sentence) -> Entry:
    return {"text": sentence.text, "sources": [{**_place(sentence), "score": 1.0}], "unsupported": []}


def _scores(record: Record, selection: Selection) -> list[dict[str, Any]]:
    return [
        {
            **_place(sentence),
            "text": sentence.text,
            "score": round(float(selection.scores[index]), 6),
            "parts": {name: round(float(part[index]), 6) for name, part in selection.parts.items()},
        }
        for index, sentence in enumerate(record.sentences)
    ]
