"""The lines of a PDF page, with their places, as PDFium finds them."""

import ctypes
import math
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import regex

from .draft import raised
from .pdf_strokes import strokes

# A PDF names glyphs, so Chinese characters come back as the radicals that look like them, and "fi" as one.
_GLYPHS = str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳\x02\ufffe\xad",
    "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟---",
)
_DECOMPOSABLE = regex.compile("[\u2f00-\u2fd5\ufb00-\ufb06]")
# PDFium marks a hyphen at a line's end, and leaves the line break after it out.
_LINE = regex.compile(r"[^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?[\x02\ufffe]?")
_GAP = regex.compile(r"(?<=\S)\s+(?=\S)")
_NUMBER = regex.compile(r"[-−–]?\d+")
_STRUCK = "\uffff"  # stands for a struck character, so that the others keep their numbers
_SHORTEST_STROKE = 3  # points
_GUTTER = 1.8  # In ems, from the start of a word's last letter to the next word. Spaces are narrower.


@dataclass
class Line:
    """A line, or its part in one column. `y` is its baseline, measured upward."""

    text: str
    left: float
    right: float
    y: float
    size: float
    cells: tuple["Line", ...] = ()  # its parts, if wide gaps divide it


def plain_letters(text: str) -> str:
    return _DECOMPOSABLE.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text).translate(_GLYPHS)


class PageText:
    """A page's characters. Places are measured along and across the text, however the page is turned."""

    def __init__(self, page: Any) -> None:
        import pypdfium2.raw

        self._api, self._page = pypdfium2.raw, page.get_textpage()
        self._x, self._y, self._matrix = ctypes.c_double(), ctypes.c_double(), self._api.FS_MATRIX()
        count = self._page.count_chars()
        self._text = self._page.get_text_range(errors="surrogatepass") if count else ""
        if len(self._text) != count:  # Places go by PDFium's own numbering of the characters.
            self._text = "".join(chr(self._api.FPDFText_GetUnicode(self._page, i)) for i in range(count))
        self._spans = [line.span() for line in _LINE.finditer(self._text)]
        longest = sorted(self._spans, key=lambda span: span[0] - span[1])[:5]
        angles = sorted(self._angle(start) for start, _ in longest) or [0.0]
        self._cos, self._sin = math.cos(angles[len(angles) // 2]), math.sin(angles[len(angles) // 2])
        self.has_struck_text = self.has_crossed_text = False
        self._mark_struck(page)

    def _mark_struck(self, page: Any) -> None:
        """A stroke through some letters strikes them out. One that runs on may belong to a drawing."""
        boxes = list(strokes(page)) if self._spans else []
        rows = (
            sorted((self._place((start + end) // 2)[1], start, end) for start, end in self._spans)
            if boxes
            else []
        )
        letters = list(self._text)
        for box in boxes:
            xs, ys = zip(self.turned(*box[:2]), self.turned(*box[2:]), strict=True)
            y, left, right = sum(ys) / 2, min(xs), max(xs)
            if right - left <= _SHORTEST_STROKE:
                continue
            crossed = []
            for base, start, end in rows[bisect_left(rows, (y - 20,)) : bisect_right(rows, (y,))]:
                size = self._size((start + end) // 2)
                if 0.15 * size < y - base < 0.55 * size:
                    places = ((index, self._place(index)[0] + size / 5) for index in range(start, end))
                    crossed += [(x, size, index) for index, x in places if left <= x <= right]
            if crossed and right - left < max(crossed)[0] - min(crossed)[0] + 3 * crossed[0][1]:
                self.has_struck_text = True
                for *_, index in crossed:
                    letters[index] = letters[index] if letters[index].isspace() else _STRUCK
            elif crossed:
                self.has_crossed_text = True
        self._text = "".join(letters)

    def turned(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos + y * self._sin, y * self._cos - x * self._sin

    def lines(self) -> Iterator[Line]:
        """In the order of the file. A line is parted wherever it has a gap as wide as a gutter."""
        for start, end in self._spans:
            size = sorted(self._size(index) for index in (start, (start + end) // 2, end - 1))[1]
            cuts = [start]
            drawn_apart = self._page.count_rects(start, end - start) > 1
            for gap in _GAP.finditer(self._text, start, end) if drawn_apart else ():
                if self._place(gap.end())[0] - self._place(gap.start() - 1)[0] > _GUTTER * size:
                    cuts += gap.span()
            for first, last in zip(cuts[::2], [*cuts[1::2], end], strict=True):
                text = self._with_powers(first, last, size) if drawn_apart else self._text[first:last]
                text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                (left, y), (right, other) = self._place(first), self._place(last - 1)
                if _STRUCK in text:
                    text = " ".join(text.replace(_STRUCK, "").split())
                if text:
                    yield Line(plain_letters(text), left, right + size / 2, min(y, other), size)

    def _with_powers(self, start: int, end: int, size: float) -> str:
        """The text, with the digits that stand above the letter before them as superscripts."""
        text = self._text[start:end]
        for number in reversed(list(_NUMBER.finditer(text))):
            indices = range(max(0, number.start() - 1), number.end())
            if len(indices) > 1 and self._size(start + number.end() - 1) < 0.9 * size:
                for before, index in pairwise(indices):
                    if self._place(start + index)[1] - self._place(start + before)[1] > 0.2 * size:
                        power = raised(text[index : number.end()], text[:index])
                        text = text[:index] + power + text[number.end() :]
                        break
        return text

    def _place(self, index: int) -> tuple[float, float]:
        self._api.FPDFText_GetCharOrigin(self._page.raw, index, self._x, self._y)
        return self.turned(self._x.value, self._y.value)

    def _angle(self, index: int) -> float:
        self._api.FPDFText_GetMatrix(self._page.raw, index, self._matrix)
        return math.atan2(self._matrix.b, self._matrix.a)

    def _size(self, index: int) -> float:
        index += self._text[index].isspace()  # A space that PDFium has inferred has no size.
        self._api.FPDFText_GetMatrix(self._page.raw, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return round(abs(self._api.FPDFText_GetFontSize(self._page.raw, index)) * scale, 1) or 1.0
