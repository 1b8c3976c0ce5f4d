"""What a writer is given for one record: what to cover, how much to write, and what to read first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gistkit.grounding.drafts import claim_filter
from gistkit.modeling.budgets import rank
from gistkit.modeling.guidance import Guide, match_guidance
from gistkit.records import Record, Selection, Selector
from gistkit.request import Length, Request
from gistkit.writing.writer import Assignment, Writer

from .method import logger

PICKED_SENTENCES = 3  # How many sentences a query or an extractor gives as guidance.


@dataclass
class Plan:
    """
    Args:
        checked: A checker will read the summary, so a draft's words need not be found in the record.
        guided: The selector gives guidance to a record that has neither guidance nor a query.
        by_meaning: The selector may be asked which sentence a piece of guidance means.
        finds_answers: The writer needs no sentences picked for a query.
        parts: What the writer is given, once that is decided.
    """

    record: Record
    request: Request
    length: Length
    writer: Writer
    select: Selector
    checked: bool = False
    guided: bool = False
    by_meaning: bool = False
    finds_answers: bool = False
    verb: str = "Summarize"
    subject: str = "article"
    task: str = ""
    parts: Sequence[Assignment] = ()

    def whole(self) -> Assignment:
        """The assignment of a summary that is written in one go."""
        if (plain := self.writer.as_trained(self.guided_record)) and self.writer.fits(plain):
            plain = replace(plain, guidance=tuple(guide.text for guide in self.guides))
            return self.assignment(plain, match_guidance(plain), self.length)
        order = None
        if not self.fits and self.request.truncates:
            logger.warning("The text is cut to the model's window.")
        elif not self.fits:
            logger.info("The text is longer than the model's window, which its best sentences fill.")
            order = self._order()
        assignment = self.assignment(self.guided_record, self.guides, self.length)
        return replace(assignment, order=order, ranking=self._order)

    def assignment(self, record: Record, guides: list[Guide], length: Length) -> Assignment:
        by_words = not self.checked and not self.writer.paraphrases
        verify_claims = claim_filter(record, by_words=by_words)
        assignment = Assignment(record, guides, length, verify_claims=verify_claims)
        return replace(assignment, verb=self.verb, subject=self.subject, task=self.task)

    @cached_property
    def fits(self) -> bool:
        return self.writer.fits(self.record)

    @cached_property
    def picked(self) -> Selection | None:
        """What the query or the extractor points to."""
        if (self.record.query and not self.finds_answers) or (self.guided and not self.record.guidance):
            return self.select(self.record, sentences=PICKED_SENTENCES)
        return None

    @cached_property
    def guided_record(self) -> Record:
        """The record, with the picked sentences among its guidance."""
        record = self.record
        if self.picked is None:
            return record
        chosen = self.picked.chosen if record.query else sorted(self.picked.chosen)
        return replace(record, guidance=(*record.guidance, *(record.sentences[i].text for i in chosen)))

    @cached_property
    def guides(self) -> list[Guide]:
        def nearest(text: str) -> int:
            return self.select(replace(self.record, query=text), sentences=1).chosen[0]

        guides = match_guidance(self.guided_record, nearest if self.by_meaning else None)
        if any(guide.index is None for guide in guides):
            logger.warning("Some of the guidance is not in the text, so the model reads it as more text.")
        return guides

    def best(self) -> list[int]:
        """The record's sentences, the best first, for a summary of twice the length."""
        selection = self.select(self.record, max_words=2 * (self.length.aim or 130))
        return [*dict.fromkeys([*selection.chosen, *rank(selection.scores)])]

    def _order(self) -> list[int]:
        return [0, *rank((self.picked or self.select(self.record)).scores)]
