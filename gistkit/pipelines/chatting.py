"""The abstractive method with a chat model, which finds answers, writes sections, and may find nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from gistkit.grounding.drafts import restates
from gistkit.kinds import kind_of
from gistkit.quotations import cut_short
from gistkit.records import Record, Selection
from gistkit.request import Request
from gistkit.results import Result, SummarySentence
from gistkit.tokenization.words import count_words
from gistkit.writing.chat import ChatWriter
from gistkit.writing.writer import Assignment, Draft, Writer

from .abstractive import Abstractive
from .assembling import Assembly
from .extracts import with_context
from .parts import assignments, in_context, in_parts, part_of
from .planning import Plan

SHORTEST_PROSE = 0.75  # of its aim. Only below this does a summary of prose get quotations added.
READ_SHARE = 0.6  # of a short document, whose boilerplate a small model would otherwise sum up
LISTED_WORDS = 35  # A passage is read for each so many words of a list.


class Chatting(Abstractive):
    writer: ChatWriter
    quotes = False  # Among its paraphrases, the nearest sentence of the source reads as a stray one.

    def _plan(self, record: Record, request: Request) -> Plan:
        usual = record.section.words if record.section else self._usual_words(record, request)
        length = request.length(record, usual or self.writer.usual_words(record))
        if not kind_of(record).is_quotable:  # A stray turn or a line of mail would only puzzle the reader.
            length = replace(length, least=0)
        elif length.aim and length.least <= length.aim:
            length = replace(length, least=min(length.least, math.ceil(SHORTEST_PROSE * length.aim)))
        return replace(self._plan_of(record, request, length), finds_answers=True)

    def _is_own_summary(self, record: Record, request: Request) -> bool:
        is_asked = request.instruction or request.summary_language or record.asked
        return not is_asked and super()._is_own_summary(record, request)

    def _parts(self, plan: Plan) -> list[Assignment]:
        record, section, writer = plan.record, plan.record.section, self.writer
        if (plan.length.aim or 0) > writer.part_words:
            return assignments(plan)
        words, room = count_words(record.text), writer.read_words
        if plan.request.truncates:
            return [plan.whole()]
        if words <= room:
            is_plain = not (record.asked or plan.request.instruction or plan.request.words)
            if not (record.aspects and is_plain and writer.passage_words):
                return [plan.whole()]
            room = round(READ_SHARE * words)
        if not (section and section.style == "bullets" and writer.passage_words):
            return [part_of(plan, _worth_reading(plan, room), plan.length, first=True)]
        count = min(math.ceil(section.words / LISTED_WORDS), room // writer.passage_words)
        passages = in_parts(plan.record, _worth_reading(plan, count * writer.passage_words), count)
        # Half as much again is asked for, since the check will drop some.
        length = plan.length.of_part(math.ceil(1.5 * section.words / len(passages)))
        return [part_of(plan, passage, length, first=passage is passages[0]) for passage in passages]

    def _joined(self, plan: Plan, drafts: Sequence[Draft]) -> Draft:
        if not plan.record.section:
            return super()._joined(plan, drafts)
        # A list that is too long loses its end, so each passage's first point leads.
        # A copied turn, such as "Chair: Mm-hmm.", would pass the check, and is no point.
        turns = {one.text for one in plan.record.sentences if one.block and one.block.speaker}
        draft = [text for texts in zip_longest(*drafts) for text in texts if text and text not in turns]
        return [text for number, text in enumerate(draft) if not restates(text, draft[:number])]

    def _finish(self, plan: Plan, drafts: Sequence[Draft]) -> Result:
        """A section, or the answer to a query, is empty if the text has nothing for it."""
        record = plan.record
        if not record.asked:
            return super()._finish(plan, drafts)
        draft = self._joined(plan, drafts)[: plan.request.sentences]
        summary = self._grounded(plan, draft) if draft else Assembly(plan, [])
        if not record.section and draft[:1] == [one["text"] for one in summary.dropped[:1]]:
            summary.sentences = []  # The answer came first, and the rest means nothing without it.
        answered = any(one["verdict"] != "unsupported" for one in summary.sentences)
        summary.trim()
        self._add_what_was_asked(plan, summary)
        if answered:
            summary.lengthen()
        guidance = [guide.text for guide in plan.guides]
        selection = Selection([], [], answered=answered)
        return self.result(record, plan.request, summary.sentences, selection, guidance, summary.dropped)

    def _in_place_of_all(self, plan: Plan) -> list[SummarySentence] | None:
        """An extract stands in for a summary of talk, mail or reviews, where one sentence would mislead."""
        record, words, count = plan.record, plan.length.most or plan.length.aim, plan.request.sentences
        if record.asked:
            return []
        if not kind_of(record).select:
            return None
        picked = with_context(record, self.select(record, max_words=words, sentences=count), words, count)
        return [cut_short(picked[index], words) if words else picked[index] for index in sorted(picked)]


def method_for(writer: Writer) -> type[Abstractive]:
    return Chatting if isinstance(writer, ChatWriter) else Abstractive


def _worth_reading(plan: Plan, words: int) -> list[int]:
    """What is picked for the query or the section fills half the room, and its context the rest."""
    record = plan.record
    guided = [guide.index for guide in plan.guides if guide.index is not None]
    picked = plan.select(replace(record, query=record.asked, section=None), max_words=words // 2).chosen
    return in_context(record, [*guided, 0, *picked], words)
