"""What gistkit needs to know of a kind of text."""

from collections.abc import Callable
from dataclasses import dataclass

from gistkit.grounding.evidence import Encode
from gistkit.records import Record, Selection

#: Picks from a record, with an encoder of sentences, within a number of words and of sentences.
KindSelector = Callable[[Record, Encode, int | None, int | None], Selection]


@dataclass(frozen=True)
class Kind:
    """
    Args:
        verb, subject, task: What a writer is told to do, to what, and what it is to say of it.
        matches: Whether a record is of this kind, given the classifier's probability that it is.
        select: Picks sentences when there is no query. None leaves that to the extractor models.
        aspects: What the query scorer is to look for when there is no query. With any, it takes the place
            of `select`, which remains for when the scorer cannot be fetched.
        template: The name of a record's default template, if it has one.
        words: The length to aim at if none is asked for. None leaves it to the writer.
        is_quotable: One of its sentences can stand among written ones, as for one that fails the check.
        is_guided: The guided model writes it, since it was trained on such text.
    """

    name: str
    subject: str
    task: str
    matches: Callable[[Record, float], bool] = lambda record, chance: False
    select: KindSelector | None = None
    template: Callable[[Record], str | None] = lambda record: None
    aspects: Callable[[Record], tuple[str, ...]] = lambda record: ()
    words: int | None = None
    is_guided: bool = False
    is_quotable: bool = True
    verb: str = "Summarize"
