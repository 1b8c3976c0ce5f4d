"""What comes out: a summary's sentences, each with its sources and its verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Literal, NotRequired, TypeVar

from typing_extensions import TypedDict  # pydantic cannot describe typing's on Python 3.11

from gistkit.records import Record

Row = TypeVar("Row")
Verdict = Literal["supported", "unsupported", "unchecked"]
THRESHOLD = 0.5  # The least support of a supported sentence.


class Source(TypedDict):
    """The span `start:end` of the record's document number `document`."""

    document: int
    start: int
    end: int
    score: float
    copied: NotRequired[bool]
    page: NotRequired[int]
    speaker: NotRequired[str]
    time: NotRequired[str]


class SummarySentence(TypedDict):
    """`unsupported` lists the names and numbers that its sources do not bear out."""

    text: str
    sources: list[Source]
    unsupported: list[str]
    support: float | None
    verdict: Verdict
    quoted: NotRequired[bool]
    section: NotRequired[str]
    truncated: NotRequired[bool]
    repaired: NotRequired[bool]
    replaces: NotRequired[str]


class SentenceScore(TypedDict):
    """How an extractor scored a sentence of the input."""

    document: int
    start: int
    end: int
    text: str
    score: float
    parts: dict[str, float]


class Result(TypedDict):
    """One summary. docs/sources.md describes each key."""

    summary_text: str
    sentences: list[SummarySentence]
    supported: bool | None
    guidance: list[str]
    kind: str
    model: str | None
    method: str
    answered: NotRequired[bool | None]
    sections: NotRequired[list[str]]
    dropped: NotRequired[list[SummarySentence]]
    uncovered: NotRequired[list[str]]
    scores: NotRequired[list[SentenceScore]]
    files: NotRequired[list[str | None]]
    texts: NotRequired[list[str | None]]
    skipped: NotRequired[list[dict[str, str]]]


class Failure(TypedDict):
    """What a bad row gets in place of a result, under `errors="return"`."""

    summary_text: None
    error: str


def unchecked(text: str, sources: list[Source], unsupported: list[str]) -> SummarySentence:
    """A sentence that no checker has read yet."""
    return SummarySentence(
        text=text, sources=sources, unsupported=unsupported, support=None, verdict="unchecked"
    )


def with_support(sentence: SummarySentence, support: float) -> SummarySentence:
    support = round(support, 4)
    return {**sentence, "support": support, "verdict": "supported" if support >= THRESHOLD else "unsupported"}


def all_supported(sentences: Iterable[SummarySentence]) -> bool | None:
    """False if one is unsupported, True if there are some and all are supported, and otherwise None."""
    verdicts = {sentence["verdict"] for sentence in sentences}
    return False if "unsupported" in verdicts else True if verdicts == {"supported"} else None


@dataclass(frozen=True)
class Outcome(Generic[Row]):
    """What became of the row at place `number`, from 0: its result, or why it has none."""

    number: int
    row: Row
    record: Record | None
    result: Result | Exception


def in_order(outcomes: Iterable[Outcome[Row]]) -> Iterator[Outcome[Row]]:
    """The outcomes in the order of their rows, each as soon as those before it have come."""
    waiting: dict[int, Outcome[Row]] = {}
    number = 0
    for outcome in outcomes:
        waiting[outcome.number] = outcome
        while number in waiting:
            yield waiting.pop(number)
            number += 1
