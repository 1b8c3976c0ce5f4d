"""What a writer is given for one record: what to cover, how much to write, and from which sentences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gistkit.modeling.budgets import rank
from gistkit.modeling.guidance import Guide, match_guidance
from gistkit.records import Record, Request, Selection, Selector
from gistkit.tokenization.words import count_words
from gistkit.writing.parts import PASSAGE_WORDS, best_passages, in_parts
from gistkit.writing.writer import Assignment, Draft, Writer

from .base import logger

PICKED_SENTENCES = 3  # How many sentences a query or an extractor gives as guidance.
REPORT_WORDS, MEETING_WORDS = 130, 90  # What a long text's summary aims at, if no length is asked for.
ANSWER_WORDS = 60  # What is written for a query about a meeting, after the sentences that are quoted.
MEETING_QUOTES, STATEMENT_WORDS = 2, 8  # One spoken sentence seldom holds a whole answer.
LONG_CONVERSATION = 1200  # words. A shorter one that outgrows a window gets a summary of half the length.
USUAL_SENTENCES, SENTENCE_WORDS = 3, 20  # More sentences than a writer gives by itself are a length.
POOL = 2  # A summary in parts is written from selected sentences of this many times its length.


@dataclass
class Plan:
    """
    Args:
        sound: Makes the check of a draft, for a record.
        guided: The selector gives guidance to a record that has neither guidance nor a query.
        by_meaning: The selector may be asked which sentence a piece of guidance means.
    """

    record: Record
    request: Request
    writer: Writer
    select: Selector
    sound: Callable[[Record], Callable[[Draft], Draft]]
    guided: bool
    by_meaning: bool

    def assignments(self) -> list[Assignment]:
        """One for each part of the summary, in order."""
        count = math.ceil((self.words or 1) / self.writer.part_words)
        spoken = self.record.kind == "conversation"
        whole = self._fits or self._is_cut or not self.words or self.writer.part_words > PASSAGE_WORDS
        if count == 1 and whole:
            return [self.whole()]
        words, guided = self.words or 0, [guide.index for guide in self._guides if guide.index is not None]
        if spoken:
            parts = best_passages(self.record, self.best(words).scores, count, guided)
        else:
            pool = self.best(max(POOL * words, PASSAGE_WORDS)).chosen
            parts = in_parts(self.record, [*{*guided, *pool}], count)
        return [self._part(part, max(1, words // len(parts)), first=part is parts[0]) for part in parts]

    def whole(self) -> Assignment:
        """The assignment of a summary that is written in one go."""
        record, order = self._guided_record, None
        if self.record.query and not self.writer.steers and self.writer.part_words <= PASSAGE_WORDS:
            # A small model that cannot be steered is shown only the answer, and what stands around it.
            around = {(guide.index or 0) + step for guide in self._guides for step in (-1, 0, 1)}
            return self._part(sorted(around & {*range(len(record.sentences))}), self.words, first=True)
        if not self._fits and self._is_cut:
            logger.warning("The text is cut to the model's window.")
        elif not self._fits:
            logger.info("The text is longer than the model's window, which its best sentences fill.")
            order = self._order()
        return Assignment(record, self._guides, order, self.sound(record), self.words, self._order)

    def best(self, words: int) -> Selection:
        """The record's best sentences, up to this length."""
        return self.select(self.record, max_words=words)

    @cached_property
    def words(self) -> int | None:
        """The length to aim at, or None to leave it to the writer. It is never more than the text has."""
        request, kind = self.request, self.record.kind
        length = sum(count_words(sentence.text) for sentence in self.record.sentences)
        aim = request.words
        if not aim and (request.sentences or 0) > USUAL_SENTENCES:
            aim = SENTENCE_WORDS * (request.sentences or 0)
        elif not aim and not (request.sentences or request.search or self._is_cut):
            if kind == "report" and not self.record.query:
                aim = request.max_words or REPORT_WORDS
            elif self.is_meeting:
                aim = request.max_words or (ANSWER_WORDS if self.record.query else MEETING_WORDS)
            elif kind == "conversation" and not self._fits:
                aim = MEETING_WORDS // 2
        return min(aim, length, math.ceil(0.9 * (request.max_words or 2 * aim))) if aim else None

    @cached_property
    def is_meeting(self) -> bool:
        return self.record.kind == "conversation" and count_words(self.record.text) > LONG_CONVERSATION

    @property
    def is_exact(self) -> bool:
        """Whether a summary that falls short of the length is made longer with the text's own sentences."""
        request = self.request
        return bool(request.words or request.sentences) or (
            self.record.kind == "report" and not self.writer.reads_history
        )

    @cached_property
    def picked(self) -> Selection | None:
        """What the query or the extractor points to."""
        if self.record.query or (self.guided and not self.record.guidance):
            return self.select(self.record, sentences=PICKED_SENTENCES)
        return None

    @property
    def answers(self) -> list[int]:
        """The sentences that a query's summary must say, the best first. Speech must be a statement."""
        chosen = self.picked.chosen if self.picked and self.record.query else []
        if not self.is_meeting:
            return chosen[:1]
        spoken = {n: self.record.sentences[n].spoken for n in chosen}
        whole = (n for n, text in spoken.items() if not text.endswith(("?", "...")))
        return [n for n in whole if count_words(spoken[n]) >= STATEMENT_WORDS][:MEETING_QUOTES]

    @property
    def asked_for(self) -> list[int]:
        """The sentences that the user's own guidance means."""
        picked = self.picked.chosen if self.picked else ()
        return [
            guide.index for guide in self._guides if guide.index is not None and guide.index not in picked
        ]

    @property
    def steering(self) -> Assignment:
        """All the guidance, whichever part got it."""
        return Assignment(self._guided_record, self._guides)

    @cached_property
    def _guided_record(self) -> Record:
        record = self.record
        if self.picked is None:
            return record
        chosen = self.picked.chosen if record.query else sorted(self.picked.chosen)
        return replace(record, guidance=(*record.guidance, *(record.sentences[i].text for i in chosen)))

    @cached_property
    def _guides(self) -> list[Guide]:
        def nearest(text: str) -> int:
            return self.select(replace(self.record, query=text), sentences=1).chosen[0]

        guides = match_guidance(self._guided_record, nearest if self.by_meaning else None)
        if any(guide.index is None for guide in guides):
            logger.warning("Some of the guidance is not in the text, so the model reads it as more text.")
        return guides

    @cached_property
    def _fits(self) -> bool:
        return self.writer.fits(self.record)

    @property
    def _is_cut(self) -> bool:
        return self.request.truncation not in (None, False, "do_not_truncate")

    def _order(self) -> list[int]:
        if self.picked or self.record.kind not in ("report", "conversation"):
            return [0, *rank((self.picked or self.select(self.record)).scores)]
        selection = self.best(POOL * (self.words or REPORT_WORDS))
        return [*selection.chosen, *rank(selection.scores)]

    def _part(self, indices: Sequence[int], words: int | None, *, first: bool) -> Assignment:
        """Guidance that is no sentence of the text goes to the first part."""
        places: dict[int | None, int | None] = {index: place for place, index in enumerate(indices)}
        places |= {None: None} if first else {}
        guides = [Guide(guide.text, places[guide.index]) for guide in self._guides if guide.index in places]
        record = replace(self.record.only(indices), guidance=tuple(guide.text for guide in guides))
        order = None if self.writer.fits(record) else range(len(indices))
        return Assignment(record, guides, order, self.sound(record), words)
