"""The abstractive method: a written summary, steered by guidance or a query, and traced to its sources."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tqdm.auto import tqdm
from transformers import PreTrainedModel

from gistkit.grounding.cases import tracer_of
from gistkit.grounding.checker import Checker
from gistkit.grounding.drafts import restates
from gistkit.grounding.repair import Repair
from gistkit.grounding.tracing import Tracer
from gistkit.kinds import kind_of
from gistkit.modeling.progress import report
from gistkit.quotations import cut_short, quoted
from gistkit.records import Record, Selector
from gistkit.request import Length, Request
from gistkit.results import Result, SummarySentence
from gistkit.writing.guided import GuidedWriter
from gistkit.writing.writer import Assignment, Draft, Writer

from .adapter import ExportedPipeline
from .assembling import Assembly, keep_guides, keep_to_the_point
from .method import Method, logger
from .parts import assignments
from .planning import Plan

AT_ONCE = 8  # The parts that are written together, unless the batch has more records than that.


class OnePass(Method):
    """The guided model by itself, as a saved folder runs it: each summary is written in one go."""

    name = "abstractive"
    options = Method.options | {"words"}

    def __init__(
        self,
        model: PreTrainedModel | None,
        processor: Any,
        selector: Selector | None = None,
        writer: Writer | None = None,
    ) -> None:
        super().__init__(model, processor, selector)
        self.writer = writer or GuidedWriter(model, processor)

    def takes(self, option: str) -> bool:
        return super().takes(option) or self.writer.takes(option)

    def check(self, record: Record) -> None:
        self.writer.check(record)

    def run(self, records: Sequence[Record], request: Request) -> list[Result]:
        plans = [self._plan(record, request) for record in records]
        for plan in plans:
            plan.parts = [] if self._is_own_summary(plan.record, request) else self._parts(plan)
        drafts = iter(self._write([part for plan in plans for part in plan.parts], request, len(records)))
        return [self._finish(plan, [next(drafts) for _ in plan.parts]) for plan in plans]

    def _is_own_summary(self, record: Record, request: Request) -> bool:
        """Whether the record is a single sentence that is within every limit."""
        texts = {sentence.text for sentence in record.sentences}
        return len(texts) == 1 and self.writer.allows(texts.pop(), request)

    def _finish(self, plan: Plan, drafts: Sequence[Draft]) -> Result:
        record, request = plan.record, plan.request
        draft = self._joined(plan, drafts)
        if not draft and drafts:
            logger.warning("The model wrote nothing that the text supports: its first sentence is given.")
        first = quoted(record.sentences[0])
        first = cut_short(first, request.max_words) if request.max_words else first
        summary = self._grounded(plan, draft[: request.sentences]) if draft else Assembly(plan, [first])
        summary.trim()
        self._add_what_was_asked(plan, summary)
        if drafts:
            summary.lengthen()
        guidance = self.writer.guidance(Assignment(plan.guided_record, plan.guides)) if drafts else []
        return self.result(record, request, summary.sentences, plan.picked, guidance, summary.dropped)

    def _plan(self, record: Record, request: Request) -> Plan:
        return Plan(record, request, request.length(record), self.writer, self.select)

    def _parts(self, plan: Plan) -> list[Assignment]:
        if (plan.length.aim or 0) > self.writer.part_words:
            return [replace(plan.whole(), length=plan.length.of_part(self.writer.part_words))]
        return [plan.whole()]

    def _write(self, parts: Sequence[Assignment], request: Request, records: int) -> list[Draft]:
        return self.writer.write(parts, request)

    def _joined(self, plan: Plan, drafts: Sequence[Draft]) -> Draft:
        return [text for draft in drafts for text in draft]

    def _grounded(self, plan: Plan, draft: Draft) -> Assembly:
        return Assembly(plan, [*map(Tracer(plan.record.sentences).trace, draft)])

    def _add_what_was_asked(self, plan: Plan, summary: Assembly) -> None:
        if plan.record.query and plan.picked:
            summary.keep_answer(plan.picked.chosen[0])


class AbstractivePipeline(ExportedPipeline):
    method_class = OnePass


class Abstractive(OnePass):
    """Any writer, with an extractor and a checker. A long summary is written in parts.

    With `guided`, the selector also gives guidance to records that have neither guidance nor a query.
    """

    def __init__(
        self,
        model: PreTrainedModel | None,
        processor: Any,
        selector: Selector,
        writer: Writer,
        checker: Checker,
        guided: bool = False,
    ) -> None:
        super().__init__(model, processor, selector, writer)
        self.checker, self.guided = checker, guided

    def assignment(self, record: Record) -> Assignment:
        """What the writer is given of a record when nothing is asked. Training shows it the same."""
        return self._parts(self._plan(record, Request(check=False)))[0]

    def _plan(self, record: Record, request: Request) -> Plan:
        record = record.only(
            record.content() or range(len(record.sentences))
        )  # It would sum up a footer too.
        usual = self._usual_words(record, request)
        return self._plan_of(record, request, request.length(record, usual, reach_usual=True))

    def _usual_words(self, record: Record, request: Request) -> int | None:
        """The length of its kind of text, if nothing else says how long the summary is."""
        is_free = not (record.query or request.sentences or request.search or request.truncates)
        words = kind_of(record).words if is_free and not self.writer.is_trained else None
        return words and (request.max_words or words)

    def _plan_of(self, record: Record, request: Request, length: Length) -> Plan:
        kind, checked = kind_of(record), request.check is not False and self.checker.can_check(record)
        plan = Plan(record, request, length, self.writer, self.select, checked, self.guided, not self.guided)
        return replace(plan, verb=kind.verb, subject=kind.subject, task=kind.task)

    def _parts(self, plan: Plan) -> list[Assignment]:
        return assignments(plan)

    def _write(self, parts: Sequence[Assignment], request: Request, records: int) -> list[Draft]:
        report("Writing")
        size, drafts = max(AT_ONCE, records), []
        hidden = len(parts) <= size or None
        with tqdm(total=len(parts), desc="Writing", unit="part", leave=False, disable=hidden) as bar:
            for start in range(0, len(parts), size):
                drafts += self.writer.write(parts[start : start + size], request)
                bar.update(len(drafts) - bar.n)
        return drafts

    def _joined(self, plan: Plan, drafts: Sequence[Draft]) -> Draft:
        draft = super()._joined(plan, drafts)
        if len(drafts) > 1:
            draft = [text for number, text in enumerate(draft) if not restates(text, draft[:number])]
        return draft

    def _grounded(self, plan: Plan, draft: Draft) -> Assembly:
        if plan.request.check is False:
            return Assembly(plan, [*map(tracer_of(plan.record).trace, draft)])
        allows = partial(self.writer.allows, request=plan.request)
        # A point that is written again by itself may no longer fit its section.
        rewrite = None if plan.record.section else self.writer.rewrite
        repair = Repair(self.checker, plan.record, allows, rewrite, self._may_quote(plan))
        kept, dropped = repair(draft)
        if not kept:
            other = self._in_place_of_all(plan)
            kept = [repair.last_resort(dropped)] if other is None else other
        return Assembly(plan, kept, dropped)

    def _may_quote(self, plan: Plan) -> bool:
        """Whether a quotation may take the place of a sentence that fails the check."""
        return kind_of(plan.record).is_quotable

    def _in_place_of_all(self, plan: Plan) -> list[SummarySentence] | None:
        """The summary if every sentence was taken out. None quotes the nearest source sentence."""
        return None

    def _add_what_was_asked(self, plan: Plan, summary: Assembly) -> None:
        record, picked = plan.record, plan.picked
        if record.query and picked:
            summary.keep_answer(picked.chosen[0])
            if picked.answered and not record.guidance:
                keep_to_the_point(summary, picked.chosen[0])
        if not self.writer.steers:
            keep_guides(summary, [one for one in plan.guides if not picked or one.index not in picked.chosen])
