"""The abstractive method: a written summary, steered by guidance or a query, and traced to its sources."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tqdm.auto import tqdm

from gistkit.grounding.drafts import draft_checker, restates
from gistkit.grounding.tracing import tracer
from gistkit.modeling.budgets import rank
from gistkit.modeling.progress import report
from gistkit.records import Entry, Record, Request, Result, Selection
from gistkit.tokenization.words import truncate_words
from gistkit.writing.guided import GuidedWriter
from gistkit.writing.writer import Assignment, Draft, Writer

from .assembling import Assembly
from .base import RecordPipeline, logger
from .planning import Plan

AT_ONCE = 8  # The parts that are written together, unless the batch has more records than that.


class AbstractivePipeline(RecordPipeline):
    """Selects what a `writer` should cover, and traces what it wrote. The default writer is the guided model.

    With `guided`, the selector also gives guidance to records that have neither guidance nor a query.
    """

    method = "abstractive"
    options = RecordPipeline.options | {"words"}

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
        plans = [self._plan(record, request) for record in records]
        parts = [[] if self._is_short(plan.record, request) else plan.assignments() for plan in plans]
        drafts = iter(self._write([part for own in parts for part in own], request, len(records)))
        return [
            self._finish(plan, [text for _ in own for text in next(drafts)], own, request)
            for plan, own in zip(plans, parts, strict=True)
        ]

    def assign(self, record: Record, request: Request) -> Assignment:
        """What the summary should cover and, of a text too long for the writer, what to read first."""
        return self._plan(record, request).whole()

    def _plan(self, record: Record, request: Request) -> Plan:
        checked = self._checks(request) and self.checker.can_check(record)
        if not self.writer.reads_history and not record.guidance and record.kind == "thread":
            record = record.up_to_date()
        sound = partial(draft_checker, by_words=not checked and not self.writer.paraphrases)
        by_meaning = self.selector is not None and not self.guided
        return Plan(record, request, self.writer, self.select, sound, self.guided, by_meaning)

    def _write(self, parts: Sequence[Assignment], request: Request, records: int) -> list[Draft]:
        report("Writing")
        size, drafts = max(AT_ONCE, records), []
        with tqdm(
            total=len(parts), desc="Writing", unit="part", leave=False, disable=len(parts) <= size or None
        ) as bar:
            for start in range(0, len(parts), size):
                drafts += self.writer.write(parts[start : start + size], request)
                bar.update(len(parts[start : start + size]))
        return drafts

    def _checks(self, request: Request) -> bool:
        return self.checker is not None and request.check is not False

    def _is_short(self, record: Record, request: Request) -> bool:
        """Whether the record is a single sentence that is within every limit, and so its own summary."""
        texts = {sentence.text for sentence in record.sentences}
        return len(texts) == 1 and not request.instruction and self.writer.allows(texts.pop(), request)

    def _finish(self, plan: Plan, draft: Draft, parts: Sequence[Assignment], request: Request) -> Result:
        record, allows = plan.record, partial(self.writer.allows, request=request)
        outdated = [sentence.text for sentence in record.sentences if sentence.outdated]
        if outdated and len(record.up_to_date().sentences) < len(record.sentences) and not record.guidance:
            draft = [text for text in draft if not restates(text, outdated)]
        if len(parts) > 1:
            draft = [text for number, text in enumerate(draft) if not restates(text, draft[:number])]
        if not draft:
            if parts:
                logger.warning(
                    "The model wrote nothing that the text supports, so its first sentence is given."
                )
            first = record.sentences[0].text
            draft = [truncate_words(first, request.max_words) if request.max_words else first]
        summary = Assembly(
            record, request, self._entries(record, draft[: request.sentences], request), allows
        )
        summary.trim()
        selection: Selection | None = plan.picked if parts or record.query else None
        if selection and record.query:
            for index in reversed(plan.answers):
                summary.keep_answer(index)
            if selection.answered and not record.guidance:
                summary.keep_to_the_point(selection.chosen[0])
        if parts and not self.writer.steers:
            summary.keep_guides(plan.asked_for)
        if parts and plan.words and plan.is_exact and not summary.is_long_enough(plan.words):
            best = plan.best(2 * plan.words)
            order = (
                n
                for n in dict.fromkeys([*best.chosen, *rank(best.scores)])
                if not record.sentences[n].outdated
            )
            summary.lengthen(order, plan.words)
        result = self.result(summary.entries, self.writer.guidance(plan.steering) if parts else [])
        return result | (self.answered(record, selection) if selection else {})

    def _entries(self, record: Record, draft: Draft, request: Request) -> list[Entry]:
        if self._checks(request):
            return self.checker.repaired(record, draft, partial(self.writer.allows, request=request))
        return [*map(tracer(record).trace, draft)]
