"""The extractive method: the input's own sentences, in reading order and within a budget."""

import inspect
from functools import partial
from itertools import accumulate
from typing import Any

from gistkit.grounding.verdicts import quoted
from gistkit.records import Entry, Record, Request, Result, Selection
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import count_words, truncate_words
from gistkit.writing.lengths import LONGEST
from gistkit.writing.search import is_search_option

from .base import RecordPipeline, logger
from .shortening import MIX_POOL, SHORTEN_POOL, shortened, weighs_words


class ExtractivePipeline(RecordPipeline):
    """Picks sentences with a BertExt, MatchSum or HierGRU model, or with `selector` if that is given.

    One that `stands_in` for a writer passes over the options that only a writer has.
    """

    method = "extractive"
    options = RecordPipeline.options | {"shorten", "newest_first", "scores", "words"}
    stands_in = False

    def takes(self, option: str) -> bool:
        return super().takes(option) or (self.stands_in and is_search_option(option))

    def check(self, record: Record) -> None:
        if self.selector is None:  # a selector knows its own languages
            super().check(record)

    def run(self, records: list[Record], request: Request) -> list[Result]:
        max_words, shorten = request.max_words, request.shorten
        if request.words:
            max_words = min(
                int((1.1 if shorten else LONGEST) * request.words), max_words or 2 * request.words
            )
        if shorten and self.compressor is None:
            raise ValueError("shorten needs the headline model as a compressor: use gistkit.pipeline.")
        select: Any = self.selector or partial(self.processor.select, self.model)
        if request.newest_first:
            if "newest_first" not in inspect.signature(select).parameters:
                raise ValueError("This extractor has no recency score, so it does not take newest_first.")
            select = partial(select, newest_first=True)

        results = []
        for record in map(Record.up_to_date, records) if self.prepare else records:
            if record.guidance:
                logger.warning("The extractive method does not use guidance; a query can steer it.")
            by_words = shorten and not request.newest_first and weighs_words(record, request.sentences)
            times = MIX_POOL if by_words else SHORTEN_POOL
            pool = times * max_words if shorten and max_words else max_words
            selection = select(record, max_words=pool, sentences=request.sentences)
            chosen = selection.chosen
            if request.words and not shorten:
                chosen = _nearest_to(request.words, record, selection)
            entries = {index: quoted(record.sentences[index]) for index in chosen}
            if shorten and self.compressor and (max_words or len(record.sentences) > 1):
                entries = shortened(self.compressor, record, entries, max_words, by_words)
            for index, lead_in in getattr(selection, "lead_ins", {}).items():
                if index in entries:
                    entries[index]["text"] = f"{lead_in} {entries[index]['text']}"
            order = [*entries] if getattr(selection, "ordered", False) else sorted(entries)
            result = self.result([self._cut(entries[index], max_words) for index in order])
            result |= self.answered(record, selection)
            results.append({**result, "scores": _scores(record, selection)} if request.scores else result)
        return results

    def _cut(self, entry: Entry, max_words: int | None) -> Entry:
        """Only a sentence that stands alone, because none fits, can be over the budget."""
        if max_words is None or count_words(entry["text"]) <= max_words:
            return entry
        logger.warning(f"No whole sentence fits in max_words ({max_words}), so the best one is cut short.")
        return {**entry, "text": truncate_words(entry["text"], max_words), "truncated": True}


def _nearest_to(words: int, record: Record, selection: Selection) -> list[int]:
    """The best of the chosen sentences that come nearest to this length. With lead-ins, all stay."""
    totals = accumulate(count_words(record.sentences[index].text) for index in selection.chosen)
    _, count = min((abs(total - words), count) for count, total in enumerate(totals, 1))
    return selection.chosen if getattr(selection, "lead_ins", None) else selection.chosen[:count]


def _place(sentence: Sentence) -> dict[str, Any]:
    return {"document": sentence.document, "start": sentence.start, "end": sentence.end}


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
