"""PDF files: the text of their pages in reading order, without running headers and page numbers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import regex

from gistkit.records import Document
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import has_word

from ..isolation import UnreadableError
from .draft import NO_OCR, Draft, check_length, numbered
from .hyphens import Hyphens
from .pdf_forms import add_typed_text
from .pdf_layout import LARGER, Sheet, drop_running_lines, in_reading_order, split_asides, usual_size
from .pdf_lines import Line, PageText, plain_letters

_LONGEST_HEADING = 150
_CAPTION = 100  # A page that a picture fills, with fewer characters than this, is a scan with a stamp.
_NO_LETTER = regex.compile(r"[\x00-\x08\x0e-\x1f\p{Co}\ufffd]")
_NO_HEADING = regex.compile(r"[.。]$|(?:\. ?){4}")  # a sentence, or a line of a table of contents

Unread = dict[tuple[str, str], list[int]]  # For what was skipped and why, the pages.


@dataclass
class _Paragraph:
    """Its lines, each with its page."""

    lines: list[tuple[int, Line]]

    @property
    def text(self) -> str:
        return " ".join(line.text for _, line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0][1].size


def read_pdf(data: bytes) -> list[Document]:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error) or "security" in str(error):
            raise UnreadableError("is locked with a password: save an unlocked copy") from None
        raise
    try:
        pdf.init_forms()
        unread: Unread = defaultdict(list)
        sheets = list(_sheets(pdf, unread))
        size = usual_size(line for sheet in sheets for line in sheet.lines)
        drop_running_lines(sheets, size)
        _find_scans(pdf, sheets, unread)
        if not any(sheet.lines for sheet in sheets):
            raise UnreadableError(
                "has no text that can be read, so it may be scanned: run it through OCR first"
            )
        draft = _written(list(_paragraphs(sheets, size)), size, _bookmarks(pdf))
        for (part, reason), pages in unread.items():
            draft.skip(part + numbered("page", pages), reason)
        for index in range(pdf.count_attachments()):
            draft.skip(
                f"the attachment {pdf.get_attachment(index).get_name()}", "save it, and give it as a file"
            )
        if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
            draft.skip("the XFA form", "print it to a new PDF")
        return [draft.document()]
    finally:
        pdf.close()


def _sheets(pdf: Any, unread: Unread) -> Iterator[Sheet]:
    from pypdfium2 import PdfiumError

    length = 0
    for number in range(1, len(pdf) + 1):
        try:
            page = pdf[number - 1]
            text = PageText(page)
        except PdfiumError:
            unread["", "damaged"].append(number)
            continue
        lines = list(text.lines())
        letters = "".join(line.text for line in lines)
        if len(_NO_LETTER.findall(letters)) > len(letters) / 3:
            unread["", f"the font does not say which letters it draws, and {NO_OCR}"].append(number)
        else:
            if add_typed_text(lines, pdf, page, text, usual_size(lines)):
                unread["the comments on ", "not part of the text"].append(number)
            left, bottom, right, top = page.get_bbox()
            yield Sheet(number, lines, *sorted((text.turned(left, bottom)[1], text.turned(right, top)[1])))
            check_length((length := length + len(letters)) // 2)  # The running lines are still to go.
        page.close()


def _find_scans(pdf: Any, sheets: list[Sheet], unread: Unread) -> None:
    """Note the pages that show something, but have next to no text. A blank page loses nothing."""
    import pypdfium2.raw as api

    for sheet in sheets:
        text = "".join(line.text for line in sheet.lines)
        if len(text) >= _CAPTION:
            continue
        page = pdf[sheet.number - 1]
        drawn = list(page.get_objects([api.FPDF_PAGEOBJ_IMAGE, api.FPDF_PAGEOBJ_PATH]))
        boxes = [_outermost(one).get_bounds() for one in drawn if one.type == api.FPDF_PAGEOBJ_IMAGE]
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
        if not has_word(text) and (boxes or len(drawn) > 10):  # Letters may be drawn as outlines.
            unread["", f"only pictures, as in a scan, and {NO_OCR}"].append(sheet.number)
        elif covered > page.get_width() * page.get_height() / 2:
            unread["the pictures that fill ", NO_OCR].append(sheet.number)
        page.close()


def _outermost(drawn: Any) -> Any:
    """The bounds of what lies in a form are not measured on the page."""
    return drawn if drawn.container is None else _outermost(drawn.container)


def _bookmarks(pdf: Any) -> dict[str, int]:
    """The level of each title in the file's own table of contents."""
    return {_folded(plain_letters(mark.get_title())): mark.level + 1 for mark in pdf.get_toc()}


def _folded(title: str) -> str:
    return regex.sub(r"\P{L}+", "", title).casefold()


def _paragraphs(sheets: list[Sheet], size: float) -> Iterator[_Paragraph]:
    """A paragraph may go on over a page's end. The footnotes and boxes of that page then follow it."""
    current: list[tuple[int, Line]] = []
    waiting: list[_Paragraph] = []
    for sheet in sheets:
        body, asides = split_asides(in_reading_order(sheet.lines), size)
        drops = [a.y - b.y for a, b in pairwise(body) if a.y - b.y > size / 2]
        leading = sorted(drops)[len(drops) // 4] if len(drops) > 2 else 1.4 * size
        for line in body:
            if current and (sheet.number - current[-1][0] > 1 or _parts(current[-1][1], line, leading, size)):
                yield from (_Paragraph(current), *waiting)
                current, waiting = [], []
            current.append((sheet.number, line))
        waiting += [_Paragraph([(sheet.number, line) for line in aside]) for aside in asides]
    if current:
        yield from (_Paragraph(current), *waiting)


def _parts(line: Line, following: Line, leading: float, size: float) -> bool:
    """Whether a new paragraph starts between two lines."""
    if "\t" in line.text and "\t" in following.text:  # the rows of a table
        return True
    small, large = sorted((line.size, following.size))
    finished = ends_sentence(line.text[-40:])
    if following.text[0].islower() and not finished and large < LARGER * max(small, size):
        return False
    drop = line.y - following.y
    return large > 1.08 * small or drop > 1.3 * leading * max(1, large / size) or (drop < 0 and finished)


def _written(paragraphs: list[_Paragraph], size: float, bookmarks: dict[str, int]) -> Draft:
    def may_head(paragraph: _Paragraph) -> bool:
        text = paragraph.text
        return len(text) <= _LONGEST_HEADING and len(_folded(text)) > 1 and not _NO_HEADING.search(text)

    sizes = sorted(
        {round(p.size) for p in paragraphs if p.size >= LARGER * size and may_head(p)}, reverse=True
    )
    hyphens = Hyphens([line.text for paragraph in paragraphs for _, line in paragraph.lines])
    draft = Draft()
    for paragraph in paragraphs:
        if may_head(paragraph):
            large = paragraph.size >= LARGER * size
            by_size = min(sizes.index(round(paragraph.size)) + 1, 6) if large else 0
            if level := by_size or bookmarks.get(_folded(paragraph.text), 0):
                draft.add(paragraph.text, "heading", level=level, page=paragraph.lines[0][0])
                continue
        joint, texts = "\n\n", [line.text for _, line in paragraph.lines]
        for (page, _), text, following in zip(paragraph.lines, texts, [*texts[1:], ""], strict=True):
            text, ending = hyphens.ending(text, following)
            (draft.add if joint == "\n\n" else draft.extend)(text, page=page, joint=joint)
            joint = ending
    return draft
