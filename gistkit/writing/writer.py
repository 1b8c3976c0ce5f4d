"""The interface between a model that writes and the stages around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gistkit.modeling.guidance import Guide
from gistkit.records import Record, Request

from .lengths import within_budget

Draft = list[str]  # the sentences of one summary


@dataclass(frozen=True)
class Assignment:
    """What one summary is written from.

    Args:
        guides: What it should cover.
        order: If the record does not fit the writer, the indices of its sentences, the best first.
        sound: Keeps those sentences of a draft that the record bears out.
    """

    record: Record
    guides: Sequence[Guide] = ()
    order: Sequence[int] | None = None
    sound: Callable[[Draft], Draft] = list


class Writer(ABC):
    """Turns assignments into drafts. It neither picks sentences nor cites them."""

    @abstractmethod
    def write(self, assignments: Sequence[Assignment], request: Request) -> list[Draft]:
        """For each assignment, whole sentences within the request's limits. A draft may be empty."""

    @abstractmethod
    def fits(self, record: Record) -> bool:
        """Whether the writer can read all of the record at once."""

    @abstractmethod
    def check(self, record: Record) -> None:
        """Refuse a record that the writer cannot read."""

    def takes(self, option: str) -> bool:
        """Whether the writer has an option beyond those of every method, such as `num_beams`."""
        return False

    def allows(self, text: str, request: Request) -> bool:
        """Whether a text is within the request's limits."""
        return within_budget(text, request.max_words)

    def guidance(self, assignment: Assignment) -> list[str]:
        """The guidance as the model gets it."""
        return [guide.text for guide in assignment.guides]
