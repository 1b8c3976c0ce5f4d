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
READ_TIMES = 1.7  # Of long prose a small model reads so many times the summary's length.
LABEL_WORDS = 10  # So short a line, such as a date, may belong to the sentence beside it.
COVER_LINES = 8  # Among the first so many of a long document, such a line may say whose it is.
LISTED_WORDS = 35  # A passage is read for each so many words of a list.
PLAINLY = "Give its main facts, one in each sentence."


class Chatting(Abstractive):
    writer: ChatWriter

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
        if self._reads_key_sentences(plan):
            return [self._key_sentences(plan, words)]
        if words <= room:
            return [plan.whole()]
        if not (section and section.style == "bullets" and writer.passage_words):
            return [part_of(plan, _with_neighbours(plan, room), plan.length, first=True)]
        count = min(math.ceil(section.words / LISTED_WORDS), room // writer.passage_words)
        passages = in_parts(plan.record, _with_neighbours(plan, count * writer.passage_words), count)
        # Half as much again is asked for, since the check will drop some.
        length = plan.length.of_part(math.ceil(1.5 * section.words / len(passages)))
        return [part_of(plan, passage, length, first=passage is passages[0]) for passage in passages]

    def _reads_key_sentences(self, plan: Plan) -> bool:
        """A small model sums up whatever it is shown, so of prose it is shown only what was picked."""
        is_plain = plan.record.aspects and not (plan.record.asked or plan.request.instruction)
        return bool(is_plain and self.writer.passage_words and kind_of(plan.record).is_quotable)

    def _may_quote(self, plan: Plan) -> bool:
        """Among free paraphrases, or in another language, a sentence of the source reads as a stray one."""
        return self._reads_key_sentences(plan) and not plan.request.summary_language

    def _key_sentences(self, plan: Plan, words: int) -> Assignment:
        record, most = plan.record, self.writer.read_words
        needed = READ_TIMES * (plan.length.aim or 0)
        if words > most:
            room, cover = min(most, round(needed)), record.sentences[:COVER_LINES]
        else:
            room, cover = round(max(needed, READ_SHARE * words)), []
        if words <= room:
            return plan.whole()
        labels = [index for index, one in enumerate(cover) if count_words(one.text) <= LABEL_WORDS]
        read = in_context(record, [*labels, *_picked(plan, room)], room, LABEL_WORDS)
        return part_of(plan, read, plan.length, first=True)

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
        if record.section and len(drafts) > 1 and not record.is_thread:  # Later mail may overrule a passage.
            summary = self._by_passage(plan, drafts, draft)
        else:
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

    def _grounded(self, plan: Plan, draft: Draft) -> Assembly:
        """If the check takes out all of a summary, the writer is asked for a plainer one."""
        first = super()._grounded(plan, draft)
        is_plain = not (plan.record.asked or plan.request.instruction) and len(plan.parts) == 1
        if not is_plain or len(first.dropped) < len(draft):
            return first
        [again] = self.writer.write([replace(plan.parts[0], task=PLAINLY)], plan.request)
        if not (again := [text for text in again[: plan.request.sentences] if text not in draft]):
            return first
        second = super()._grounded(plan, again)
        return replace(second, dropped=[*first.dropped, *second.dropped])

    def _by_passage(self, plan: Plan, drafts: Sequence[Draft], listed: Draft) -> Assembly:
        """Each point is checked against the passage that it was written from."""
        checked = [
            self._grounded(replace(plan, record=part.record), own)
            for part, draft in zip(plan.parts, drafts, strict=True)
            if (own := [text for text in draft if text in listed])
        ]
        kept = [one for points in zip_longest(*(own.sentences for own in checked)) for one in points if one]
        return Assembly(plan, kept, [one for own in checked for one in own.dropped])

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


def _with_neighbours(plan: Plan, words: int) -> list[int]:
    """What is picked fills half the room, and its context the rest."""
    return in_context(plan.record, _picked(plan, words // 2), words)


def _picked(plan: Plan, words: int) -> list[int]:
    """The guidance, the first sentence, and what is selected for the query or the section."""
    record = plan.record
    guided = [guide.index for guide in plan.guides if guide.index is not None]
    picked = plan.select(replace(record, query=record.asked, section=None), max_words=words).chosen
    return [*guided, 0, *picked]
