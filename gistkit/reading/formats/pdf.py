"""PDF files: the text of their pages in reading order, without running headers and page numbers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import regex

from gistkit.records import Document
from gistkit.tokenization.words import has_word

from ..isolation import UnreadableError
from .draft import STRUCK, check_length, numbered
from .ocr import LONGEST_SIDE, MAX_PAGES, NO_OCR, has_ocr, recognize
from .pdf_forms import add_typed_text
from .pdf_layout import Sheet, drop_running_lines, usual_size
from .pdf_lines import PageText, plain_letters
from .pdf_text import folded, written

_CAPTION = 100  # A page that a picture fills, with fewer characters than this, is a scan with a stamp.
_NO_LETTER = regex.compile(r"[\x00-\x08\x0e-\x1f\p{Co}\ufffd]")

_SCAN, _STAMPED = ("", f"only pictures, as in a scan, and {NO_OCR}"), ("the pictures that fill ", NO_OCR)
_GLYPHS = ("", f"the font does not say which letters it draws, and {NO_OCR}")

Unread = dict[tuple[str, str], list[int]]  # For what was skipped and why, the pages.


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
        if has_ocr() and (scans := _recognized(pdf, unread)):
            drop_running_lines(scans, usual_size(line for sheet in scans for line in sheet.lines))
            by_number = {sheet.number: sheet for sheet in (*sheets, *scans)}
            sheets = [by_number[number] for number in sorted(by_number)]
            size = _at_one_size(sheets, scans)
        if not any(sheet.lines for sheet in sheets):
            causes = [
                f"{part}{numbered('page', pages)}: {reason}" for (part, reason), pages in unread.items()
            ]
            raise UnreadableError("; ".join(["has no text that can be read", *causes]))
        draft = written(sheets, size, _bookmarks(pdf))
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
            unread[_GLYPHS].append(number)
        else:
            if add_typed_text(lines, pdf, page, text, usual_size(lines)):
                unread["the comments on ", "not part of the text"].append(number)
            if text.has_struck_text:
                unread["the words on ", STRUCK].append(number)
            if text.has_crossed_text:
                unread["the lines drawn through text on ", "they may strike it out"].append(number)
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
            unread[_SCAN].append(sheet.number)
        elif covered > page.get_width() * page.get_height() / 2:
            unread[_STAMPED].append(sheet.number)
        page.close()


def _recognized(pdf: Any, unread: Unread) -> list[Sheet]:
    """The scanned pages, as OCR reads them."""
    numbers = sorted(number for cause in (_SCAN, _STAMPED, _GLYPHS) for number in unread.pop(cause, ()))
    if len(numbers) > MAX_PAGES:
        unread["", f"scanned, and over the limit of {MAX_PAGES} such pages: split the file"] = numbers
        return []
    sheets = []
    for number in numbers:
        page = pdf[number - 1]
        sheet, has_unclear = recognize(page.render(LONGEST_SIDE / max(page.get_size())).to_pil(), number)
        page.close()
        if sheet.lines:
            sheets.append(sheet)
        if has_unclear or not sheet.lines:
            unread[
                ("some lines on ", "not legible") if sheet.lines else ("the pictures on ", "no legible text")
            ].append(number)
    return sheets


def _at_one_size(sheets: list[Sheet], scans: list[Sheet]) -> float:
    """The size of the body's type. OCR only estimates sizes, so each scan's body is given this one."""
    size = usual_size(line for sheet in sheets for line in sheet.lines)
    for sheet in scans:
        scale = size / usual_size(sheet.lines)
        for line in sheet.lines:
            line.size, line.y = line.size * scale, line.y * scale
            line.left, line.right = line.left * scale, line.right * scale
    return size


def _outermost(drawn: Any) -> Any:
    """The bounds of what lies in a form are not measured on the page."""
    return drawn if drawn.container is None else _outermost(drawn.container)


def _bookmarks(pdf: Any) -> dict[str, int]:
    """The level of each title in the file's own table of contents."""
    return {folded(plain_letters(mark.get_title())): mark.level + 1 for mark in pdf.get_toc()}
