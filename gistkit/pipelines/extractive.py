"""The extractive method: the input's own sentences, in reading order and within a budget."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from transformers import PreTrainedModel

from gistkit.modeling.budgets import select_among
from gistkit.quotations import cut_short
from gistkit.records import Record, Selection, Selector
from gistkit.request import OptionError, Request
from gistkit.results import Result, SentenceScore, SummarySentence
from gistkit.tokenization.words import count_words

from .adapter import ExportedPipeline
from .extracts import Picked, with_context
from .method import Method, logger

#: Picks sentences with the selector, and shortens them to fit a number of words.
Shortener = Callable[[Record, Request, Selector, int | None], tuple[Selection, Picked]]


class Extractive(Method):
    """Picks sentences with `selector` or, without one, with a BertExt, MatchSum or HierGRU model."""

    name = "extractive"
    options = Method.options | {"shorten", "newest_first", "scores", "words", "template"}
    guide: Callable[[Record, Selection], tuple[Selection, list[str]]] | None = None  # Applies guidance.

    def __init__(
        self,
        model: PreTrainedModel | None = None,
        processor: Any = None,
        selector: Selector | None = None,
        shortener: Shortener | None = None,
    ) -> None:
        super().__init__(model, processor, selector or partial(processor.select, model))
        self.shortener, self._has_selector = shortener, selector is not None

    def check_request(self, request: Request) -> None:
        super().check_request(request)
        if request.shorten and self.shortener is None:
            raise OptionError("shorten needs the headline model too: use gistkit.pipeline.")
        if request.newest_first and "newest_first" not in inspect.signature(self.select).parameters:
            raise OptionError("This extractor has no recency score, so it does not take newest_first.")

    def check(self, record: Record) -> None:
        if not self._has_selector:  # A selector knows its own languages.
            super().check(record)

    def run(self, records: Sequence[Record], request: Request) -> list[Result]:
        return [self._summarize(record, request) for record in records]

    def _summarize(self, record: Record, request: Request) -> Result:
        if record.guidance and not self.guide:
            logger.warning("The extractive method does not use guidance; a query can steer it.")
        select: Any = self.select
        select = partial(select, newest_first=True) if request.newest_first else select
        length = request.length(record)
        if record.section:
            return self._section(record, request, select, record.section.words)
        aim, guidance = length.aim if request.words else None, list[str]()
        if request.shorten and self.shortener:
            selection, picked = self.shortener(record, request, select, aim or length.most)
        else:
            selection = select_among(select, record, record.content(), length.most, request.sentences)
            selection = replace(selection, chosen=_nearest_to(aim, record, selection)) if aim else selection
            if self.guide:
                selection, guidance = self.guide(record, selection)
            picked = with_context(record, selection, length.most, request.sentences)
        order = [*picked] if selection.ordered else sorted(picked)
        result = self.result(
            record, request, [_cut(picked[n], length.most) for n in order], selection, guidance
        )
        if request.scores:
            result["scores"] = _scores(record, selection)
        return result

    def _section(self, record: Record, request: Request, select: Selector, words: int) -> Result:
        """The sentences that fit the section as a query, the best first. It is empty if the text has none."""
        selection = select_among(select, replace(record, query=record.asked), record.content(), words, None)
        picked = {} if selection.answered is False else with_context(record, selection, words, None)
        return self.result(record, request, [*picked.values()], selection)


class ExtractivePipeline(ExportedPipeline):
    method_class = Extractive


def _cut(sentence: SummarySentence, most: int | None) -> SummarySentence:
    """Only a sentence that stands alone, because none fits, can be over the budget."""
    if most is None or count_words(sentence["text"]) <= most:
        return sentence
    logger.warning(f"No whole sentence fits in max_words ({most}), so the best one is cut short.")
    return cut_short(sentence, most)


def _nearest_to(words: int, record: Record, selection: Selection) -> list[int]:
    """The best of the chosen sentences that come nearest to this length."""
    totals = accumulate(count_words(record.sentences[index].text) for index in selection.chosen)
    _, count = min((abs(total - words), count) for count, total in enumerate(totals, 1))
    return selection.chosen[:count]


def _scores(record: Record, selection: Selection) -> list[SentenceScore]:
    return [
        SentenceScore(
            document=sentence.document,
            start=sentence.start,
            end=sentence.end,
            text=sentence.text,
            score=round(float(selection.scores[index]), 6),
            parts={name: round(float(part[index]), 6) for name, part in selection.parts.items()},
        )
        for index, sentence in enumerate(record.sentences)
    ]
