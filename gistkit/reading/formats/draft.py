"""A document as a reader puts it together: its text, blocks and pages, and what was skipped."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

import regex

from gistkit.records import MAX_RECORD_CHARACTERS, Document, Page, Skipped
from gistkit.tokenization.blocks import Block, BlockKind

from ..isolation import UnreadableError
from ..pieces import Piece, piece

STRUCK = "struck through"
NOT_TEXT = "not text"
_RAISED = dict(zip("0123456789+-−–()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ", strict=True))
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NOTE_MARK = regex.compile(r"\[?\d[\d,–-]*\]?")
_AFTER_STOP = regex.compile(r"(?<![\p{Sc}][\d,]+)[.,;:!?。][\"”’)]*$")  # but not the cents of a price
_TASK = regex.compile(r"([☐☑☒])\s*(?=[^☐☑☒]+$)")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_ORDINAL = regex.compile(r"\p{L}{2,}|[aeo]|\W+")  # 1st, 2e, 3o; or a sign, such as ®


class Draft:
    def __init__(self) -> None:
        self.struck = 0  # How many passages were left out, since they are struck through.
        self.blocks: list[Block] = []
        self._parts: list[str] = []
        self._length = 0
        self._pages: list[Page] = []
        self._skipped: list[Skipped] = []

    def add(
        self,
        text: str,
        kind: BlockKind = "paragraph",
        *,
        page: int | None = None,
        joint: str = "\n\n",
        **labels: Any,
    ) -> None:
        """Add a block. `joint` stands before it, and may end in a label such as its speaker's name."""
        self._add(piece(text, kind, **labels), page, joint)

    def add_all(self, pieces: Iterable[Piece], page: int | None = None) -> None:
        for one in pieces:
            self._add(one, page, "\n\n")

    def extend(self, text: str, joint: str, page: int | None = None) -> None:
        """Let the last block go on."""
        if text := text.strip():
            self._write(text, joint, page)
            self.blocks[-1] = replace(self.blocks[-1], end=self._length)

    def _add(self, one: Piece, page: int | None, joint: str) -> None:
        # The space before a bare text's first line may be what says that it is no quotation.
        text, block = (
            regex.sub(r"^\s*\n", "", one.text.rstrip()) if one.block.kind == "text" else one.text.strip(),
            one.block,
        )
        if block.kind in ("paragraph", "item") and (task := _TASK.match(text)):
            block = replace(
                block, kind="item", level=block.level or 1, marker=block.marker or "•", done=task[1] != "☐"
            )
            text, joint = text[task.end() :], f"{joint}{task[1]} "
        if text:
            start = self._write(text, joint, page)
            self.blocks.append(replace(block, start=start, end=self._length))

    def _write(self, text: str, joint: str, page: int | None) -> int:
        joint = joint if self._parts else joint.lstrip()
        start = self._length + len(joint)
        self._parts += [joint, text]
        self._length = start + len(text)
        check_length(self._length)
        if page and not (self._pages and self._pages[-1].number == page):
            self._pages.append(Page(start, page))
        return start

    def skip(self, part: str, reason: str) -> None:
        self._skipped.append(Skipped("", part, reason))

    def document(self, **fields: Any) -> Document:
        struck = [Skipped("", counted(self.struck, "passage"), STRUCK)] if self.struck else []
        text, skipped = "".join(self._parts), (*self._skipped, *struck)
        return Document(text, blocks=tuple(self.blocks), pages=tuple(self._pages), skipped=skipped, **fields)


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
    return text.translate(_LOWERED) if before[-1:].isdigit() or before.endswith(("/", "⁄")) else text


def list_marker(number: int, style: str) -> str:
    """An item's number in the style "1", "a", "A", "i" or "I"."""
    if style.lower() not in ("a", "i") or not 0 < number < 4000:
        return str(number)
    marker = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26) if style.lower() == "a" else ""
    for letters, value in _ROMAN.items() if not marker else ():
        count, number = divmod(number, value)
        marker += letters * count
    return marker.upper() if style.isupper() else marker


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def numbered(noun: str, numbers: Iterable[int]) -> str:
    """Like "page 2" or "pages 2-4, 7"."""
    ordered = sorted(set(numbers))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"{noun}{'s' * (len(ordered) > 1)} {spans}"
