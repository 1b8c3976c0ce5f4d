"""The interface between a model that writes and the stages around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gistkit.modeling.guidance import Guide
from gistkit.modeling.remote_code import not_exported
from gistkit.records import Record
from gistkit.request import Length, Request

from .lengths import within_budget

Draft = list[str]  # the sentences of one summary


@dataclass(frozen=True)
class Assignment:
    """What one summary is written from.

    Args:
        guides: What it should cover.
        order: If the record does not fit the writer, the indices of its sentences, the best first.
        verify_claims: Keeps those sentences of a draft that the record bears out.
        verb, subject, task: What a writer is told to do, to what, and what it is to say of it.
        ranking: Gives `order` to a writer that learns only as it writes that the record does not fit.
    """

    record: Record
    guides: Sequence[Guide] = ()
    length: Length = field(default_factory=Length)
    order: Sequence[int] | None = None
    verify_claims: Callable[[Draft], Draft] = list
    ranking: Callable[[], Sequence[int] | None] = lambda: None
    verb: str = "Summarize"
    subject: str = "article"
    task: str = ""


class Writer(ABC):
    """Turns assignments into drafts. It neither picks sentences nor cites them."""

    part_words = 80  # The most that it writes well in one go. A longer summary is written in parts.
    steers = False  # Whether it covers its guides by itself. If not, one that it passes over is quoted.
    paraphrases = False  # Whether it uses its own words, so that a new word is no sign of invention.
    is_trained = False  # Whether it has learnt from the user's summaries how long one is, and of what form.

    @abstractmethod
    def write(self, assignments: Sequence[Assignment], request: Request) -> list[Draft]:
        """For each assignment, whole sentences within the request's limits. A draft may be empty."""

    @abstractmethod
    def fits(self, record: Record) -> bool:
        """Whether the writer can read all of the record at once."""

    @abstractmethod
    def check(self, record: Record) -> None:
        """Refuse a record that the writer cannot read."""

    def write_by_length(
        self, assignments: Sequence[Assignment], write: Callable[[list[Assignment]], list[Draft]]
    ) -> list[Draft]:
        """For a model whose search has one length for a batch: `write` gets those of each length together."""
        drafts: dict[int, Draft] = {}
        for length in dict.fromkeys(one.length for one in assignments):
            numbers = [number for number, one in enumerate(assignments) if one.length == length]
            drafts.update(zip(numbers, write([assignments[number] for number in numbers]), strict=True))
        return [drafts[number] for number in range(len(assignments))]

    @not_exported
    def rewrite(self, faulty: Sequence[tuple[str, str]]) -> Draft:
        """For each sentence that failed the check, with its evidence: its correction, or "" for none."""
        return ["" for _ in faulty]

    def as_trained(self, record: Record) -> Record | None:
        """The record as the model read texts in training, if that is not by their blocks."""
        return None

    def takes(self, option: str) -> bool:
        """Whether the writer has an option beyond those of every method, such as `num_beams`."""
        return False

    def allows(self, text: str, request: Request) -> bool:
        """Whether a text is within the request's limits."""
        return within_budget(text, request.max_words)

    def guidance(self, assignment: Assignment) -> list[str]:
        """The guidance as the model gets it."""
        return [guide.text for guide in assignment.guides]
