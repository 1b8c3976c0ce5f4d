"""Which line breaks end a block of text, and which only wrap it."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from .lexicon import DANGLING_WORDS, LEADING_ABBREVIATIONS
from .words import UNSPACED, has_word

WIDEST_WRAP = 135  # In columns. Nobody wraps text wider, so a longer line is a paragraph.
NARROWEST_WRAP = 45  # Narrower lines need another sign of wrapping than their even length.
FULL = 0.85  # The share of the width that a line fills, with the next word, when it was wrapped.

_LINE = regex.compile(r"([^\r\n\v\f\x85\u2028\u2029]*+)(?:\r{0,2}\n|.|\Z)", regex.DOTALL)
_WIDE = regex.compile(rf"[{UNSPACED}]")
_FIRST_WORD = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]{{1,40}}")
_LAST_WORD = regex.compile(r"(?r)(?<!\S)([\p{L}.]{1,8}?)(\.?)\Z")
_STOP = regex.compile(r"(?r)[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\"' ]*\Z")
_BULLET = regex.compile(r"[•◦▪‣●■·]|(?:[-*+–]|\d{1,2}[.)]|\(\w{1,2}\))\s|[\d一二三四五六七八九十]{1,3}、")
_HEADING = regex.compile(r"#{1,6}\s|\|")
_SPEAKER = regex.compile(r"\p{Lu}[\w.'-]{0,20}(?: [\p{Lu}\d][\w.'-]{0,20}){0,2} ?:\s")
_GOES_ON = regex.compile(r"\p{Ll}(?!\p{Lu})|[,;:.!?)\]，。、；：！？）”]")


def find_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Spans that no sentence crosses: paragraphs, headings, list items and speakers' turns."""
    paragraph: list[tuple[int, int]] = []
    for line in _LINE.finditer(text):
        if has_word(line[1]) or (paragraph and _STOP.match(line[1].strip())):
            paragraph.append(line.span(1))
            if not line[0].endswith("\u2029"):  # the paragraph separator
                continue
        if paragraph:
            yield from _split_paragraph(text, paragraph)
            paragraph = []


def _split_paragraph(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    start = spans[0][0]
    if len(spans) > 1:
        lines = [text[a:b].strip() for a, b in spans]
        width = _wrap_width(lines)
        ragged = width is None and _has_stray_breaks(lines)
        for index, (line, following) in enumerate(pairwise(lines)):
            if _breaks(line, following, width, ragged):
                yield start, spans[index][1]
                start = spans[index + 1][0]
    yield start, spans[-1][1]


def _breaks(line: str, following: str, width: int | None, ragged: bool) -> bool:
    if _HEADING.match(line) or _HEADING.match(following):
        return True
    wrapped = width is not None and _is_full(line, following, width)
    if _BULLET.match(following):
        return not wrapped or line.endswith(":") or bool(_BULLET.match(line) or _STOP.match(line))
    if _SPEAKER.match(following) and (not wrapped or _SPEAKER.match(line)):
        return True
    if wrapped or _GOES_ON.match(following) or line.endswith((",", "，", "、")):
        return False
    if ragged and line[-1:].isalpha() and len(line) >= NARROWEST_WRAP and not line.isupper():
        return False
    last = _LAST_WORD.match(line)
    if last:
        return last[1].lower() not in LEADING_ABBREVIATIONS if last[2] else last[1] not in DANGLING_WORDS
    return True


def _has_stray_breaks(lines: list[str]) -> bool:
    """Whether unfinished lines mostly go on in lower case, as in prose that was only partly unwrapped."""
    goes_on = [bool(_GOES_ON.match(b)) for a, b in pairwise(lines) if a[-1:].isalpha()]
    return sum(goes_on) >= max(2, len(goes_on) / 2)


def _wrap_width(lines: list[str]) -> int | None:
    """The width that the lines were wrapped to, or None if they were not."""
    width = sorted(map(_columns, lines))[len(lines) * 9 // 10]
    unfinished = [(a, b) for a, b in pairwise(lines) if not _STOP.match(a) and not _SPEAKER.match(b)]
    full = [(a, b) for a, b in unfinished if _is_full(a, b, width)]
    if width > WIDEST_WRAP or not full or len(full) < len(unfinished) / 2:
        return None
    if any(_GOES_ON.match(following) for _, following in full):
        return width
    # Capitals and Chinese give no such sign. A list of headlines has even lines too, but no final stop.
    even = width >= NARROWEST_WRAP or len(full) >= 2 or lines[-1].isupper()
    exact = all(_WIDE.match(b) and _columns(a) >= width - 2 for a, b in full)
    return width if (even or exact) and _STOP.match(lines[-1]) else None


def _is_full(line: str, following: str, width: int) -> bool:
    word = _FIRST_WORD.match(following)
    return _columns(line) + 1 + (_columns(word[0]) if word else 0) >= FULL * width


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line[: WIDEST_WRAP + 1]))
