"""A document as a reader puts it together: its text, headings and pages, and what was skipped."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import regex

from gistkit.records import MAX_RECORD_CHARACTERS, Document, Heading, Page, Skipped

from ..isolation import UnreadableError

NO_OCR = "gistkit has no OCR"
_RAISED = dict(zip("0123456789+-−–()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ", strict=True))
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NOTE_MARK = regex.compile(r"\[?\d[\d,–-]*\]?")
_AFTER_STOP = regex.compile(r"(?<![\p{Sc}][\d,]+)[.,;:!?。][\"”’)]*$")  # but not the cents of a price
_ORDINAL = regex.compile(r"\p{L}{2,}|[aeo]|\W+")  # 1st, 2e, 3o; or a sign, such as ®


class Draft:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._headings: list[Heading] = []
        self._pages: list[Page] = []
        self._skipped: list[Skipped] = []

    def add(self, text: str, *, level: int = 0, page: int | None = None, joint: str = "\n\n") -> None:
        """Add a paragraph, or a heading of this `level`. With another `joint` it goes on from the last."""
        if not (text := text.strip()):
            return
        joint = joint if self._parts else ""
        start = self._length + len(joint)
        self._parts += [joint, text]
        self._length = start + len(text)
        check_length(self._length)
        if level:
            self._headings.append(Heading(start, self._length, " ".join(text.split()), level))
        if page and not (self._pages and self._pages[-1].number == page):
            self._pages.append(Page(start, page))

    def skip(self, part: str, reason: str) -> None:
        self._skipped.append(Skipped("", part, reason))

    def document(self, **fields: Any) -> Document:
        return Document(
            "".join(self._parts),
            headings=tuple(self._headings),
            pages=tuple(self._pages),
            skipped=tuple(self._skipped),
            **fields,
        )


def check_length(characters: int) -> None:
    if characters > MAX_RECORD_CHARACTERS:
        raise UnreadableError(f"is over the limit of {MAX_RECORD_CHARACTERS:,} characters for one record")


def raised(text: str, before: str) -> str:
    """A superscript as plain text, so that 10 to the 6th does not become 106."""
    core = text.strip()
    if _NOTE_MARK.fullmatch(core) and _AFTER_STOP.search(before[-12:]):
        return text.replace(core, "")  # It would hide the end of its sentence.
    if all(character in _RAISED for character in core):
        return "".join(_RAISED.get(character, character) for character in text)
    return text if _ORDINAL.fullmatch(core) else text.replace(core, f"^{core}")


def lowered(text: str, before: str) -> str:
    """A subscript as plain text. CO2 reads well as it is, but a digit must not join a number."""
    return text.translate(_LOWERED) if before[-1:].isdigit() else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def numbered(noun: str, numbers: Iterable[int]) -> str:
    """Like "page 2" or "pages 2-4, 7"."""
    ordered = sorted(set(numbers))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"{noun}{'s' * (len(ordered) > 1)} {spans}"
