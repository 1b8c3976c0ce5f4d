"""The abstractive method: a written summary, steered by guidance or a query, and traced to its sources."""

from dataclasses import replace
from functools import partial
from typing import Any

from gistkit.grounding.drafts import draft_checker
from gistkit.grounding.tracing import tracer
from gistkit.modeling.budgets import rank
from gistkit.modeling.guidance import match_guidance
from gistkit.records import Record, Request, Result
from gistkit.tokenization.words import truncate_words
from gistkit.writing.guided import GuidedWriter
from gistkit.writing.writer import Assignment, Draft, Writer

from .base import RecordPipeline, logger

PICKED_SENTENCES = 3  # How many sentences a query or an extractor gives as guidance.


class AbstractivePipeline(RecordPipeline):
    """Selects what a `writer` should cover, and traces what it wrote. The default writer is the guided model.

    With `guided`, the selector also gives guidance to records that have neither guidance nor a query.
    """

    method = "abstractive"

    def __init__(self, *args: Any, guided: bool = False, writer: Writer | None = None, **kwargs: Any) -> None:
        self.guided, self._writer = guided, writer
        super().__init__(*args, **kwargs)

    @property
    def writer(self) -> Writer:
        return self._writer or GuidedWriter(self.model, self.processor)

    def takes(self, option: str) -> bool:
        return super().takes(option) or self.writer.takes(option)

    def check(self, record: Record) -> None:
        self.writer.check(record)

    def run(self, records: list[Record], request: Request) -> list[Result]:
        long = {n: self.assign(r, request) for n, r in enumerate(records) if not self._is_short(r, request)}
        drafts = dict(zip(long, self.writer.write([*long.values()], request), strict=True)) if long else {}
        return [
            self._traced(record, drafts[n], request, self.writer.guidance(long[n]))
            if n in long
            else self._traced(record, [record.sentences[0].text], request, [])
            for n, record in enumerate(records)
        ]

    def assign(self, record: Record, request: Request) -> Assignment:
        """What the summary should cover and, of a text too long for the writer, what to read first."""
        selection = None
        if record.query or (self.guided and not record.guidance):
            selection = self.select(record, sentences=PICKED_SENTENCES)
            chosen = selection.chosen if record.query else sorted(selection.chosen)
            record = replace(record, guidance=(*record.guidance, *(record.sentences[i].text for i in chosen)))

        def nearest(text: str) -> int:
            return self.select(replace(record, query=text), sentences=1).chosen[0]

        guides = match_guidance(record, nearest if self.selector and not self.guided else None)
        if any(guide.index is None for guide in guides):
            logger.warning("Some of the guidance is not in the text, so the model reads it as more text.")
        order = None
        if not self.writer.fits(record):
            if request.truncation not in (None, False, "do_not_truncate"):
                logger.warning("The text is cut to the model's window.")
            else:
                logger.info("The text is longer than the model's window, which its best sentences fill.")
                order = [0, *rank((selection or self.select(record)).scores)]
        checked = self._checks(request) and self.checker.can_check(record)
        return Assignment(record, guides, order, draft_checker(record, by_words=not checked))

    def _checks(self, request: Request) -> bool:
        return self.checker is not None and request.check is not False

    def _is_short(self, record: Record, request: Request) -> bool:
        """Whether the record is a single sentence that is within every limit, and so its own summary."""
        texts = {sentence.text for sentence in record.sentences}
        return len(texts) == 1 and self.writer.allows(texts.pop(), request)

    def _traced(self, record: Record, draft: Draft, request: Request, guidance: list[str]) -> Result:
        if not draft:
            logger.warning("The model wrote nothing that the text supports, so its first sentence is given.")
            first = record.sentences[0].text
            draft = [truncate_words(first, request.max_words) if request.max_words else first]
        draft, allows = draft[: request.sentences], partial(self.writer.allows, request=request)
        if self._checks(request):
            return self.result(self.checker.repaired(record, draft, allows), guidance)
        return self.result([*map(tracer(record).trace, draft)], guidance)
