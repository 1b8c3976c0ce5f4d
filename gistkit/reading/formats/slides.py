"""PowerPoint files. A slide is a page, its title is a heading, and the speaker's notes follow its text."""

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gistkit.records import Document

from ..grid import Cell, cell_of, table_rows
from ..isolation import UnreadableError
from ..parsing import open_archive
from ..pieces import Piece, piece
from .draft import NOT_TEXT, Draft, list_marker, lowered, numbered, raised

_FURNITURE = ("dt", "ftr", "hdr", "sldNum")  # kinds of placeholder: date, footer, header and slide number
_NUMBERING = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_ON = ("1", "true")
#: Elements that are not read: what they are called, and why.
_UNREAD = {
    "pic": ("pictures", NOT_TEXT),
    "chart": ("charts", NOT_TEXT),
    "oMath": ("equations", "not read"),
    "oleObj": ("embedded files", "not read"),
}


def read_slides(data: bytes) -> list[Document]:
    import pptx

    if b"purl.oclc.org/ooxml" in open_archive(data).read("_rels/.rels"):
        raise UnreadableError("is saved as Strict Open XML: save it as an ordinary PowerPoint presentation")
    draft = Draft()
    unread: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            unread["", "hidden"].append(number)
            continue
        title = slide.shapes.title
        if title is not None:
            draft.add(
                " ".join(one.text for one in _paragraphs(title.element, draft)),
                "heading",
                level=1,
                page=number,
            )
        draft.add_all(
            _shapes(slide.shapes.element, slide.part, None if title is None else title.element, draft), number
        )
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            draft.add_all(_paragraphs(notes.element, draft), number)
        for tag, (noun, reason) in _UNREAD.items():
            if slide.element.find(f".//{{*}}{tag}") is not None:
                unread[f"the {noun} on ", reason].append(number)
        if any(link.reltype.endswith("/comments") for link in slide.part.rels.values()):
            unread["the comments on ", "not part of the text"].append(number)
    for (part, reason), numbers in unread.items():
        draft.skip(part + numbered("slide", numbers), reason)
    return [draft.document()]


def _shapes(element: Any, part: Any, title: Any, draft: Draft) -> Iterator[Piece]:
    """The paragraphs and table rows of the shapes, in the order in which a screen reader takes them."""
    from pptx.oxml import parse_xml

    for child in element.iterchildren("{*}*"):
        tag = child.tag.rpartition("}")[2]
        if tag == "sp":
            placeholder = child.find("{*}nvSpPr/{*}nvPr/{*}ph")
            if child is not title and (placeholder is None or placeholder.get("type") not in _FURNITURE):
                is_body = placeholder is not None and placeholder.get("type", "obj") in ("obj", "body")
                yield from _paragraphs(child, draft, bulleted=is_body)
        elif tag == "tbl":
            has_header = any(style.get("firstRow") in _ON for style in child.iterfind("{*}tblPr"))
            rows = enumerate(child.iterfind("{*}tr"))
            yield from table_rows(
                [list(_cells(row, draft, is_header=has_header and not n)) for n, row in rows]
            )
        elif tag == "relIds":  # SmartArt keeps its words in a part of its own.
            link = next(value for key, value in child.items() if key.endswith("}dm"))
            yield from _paragraphs(parse_xml(part.related_part(link).blob), draft)
        elif tag != "Fallback":  # a picture of the shape before it, for older programs
            yield from _shapes(child, part, title, draft)


def _cells(row: Any, draft: Draft, *, is_header: bool) -> Iterator[Cell]:
    for cell in row.iterfind("{*}tc"):
        if cell.get("hMerge") not in _ON and cell.get("vMerge") not in _ON:
            width, height = (min(int(cell.get(name, 1)), 1000) for name in ("gridSpan", "rowSpan"))
            yield cell_of(list(_paragraphs(cell, draft)), width, height, is_header=is_header)


def _paragraphs(element: Any, draft: Draft, *, bulleted: bool = False) -> Iterator[Piece]:
    """`bulleted` says that they are list items, unless they say otherwise."""
    numbers: dict[int, int] = {}  # of the last item at each level
    for paragraph in element.iter("{*}p"):
        if not (text := _text(paragraph, draft).strip()):
            continue
        style, numbering = paragraph.find("{*}pPr"), paragraph.find("{*}pPr/{*}buAutoNum")
        level = 1 + (0 if style is None else int(style.get("lvl", 0)))
        last = numbers.get(level)
        numbers = {above: number for above, number in numbers.items() if above < level}
        if numbering is not None:
            numbers[level] = last + 1 if last else int(numbering.get("startAt", 1))
            marker = list_marker(numbers[level], _NUMBERING.get(numbering.get("type", "")[:7], "1"))
            yield piece(text, "item", level=level, marker=f"{marker}.")
        elif paragraph.find("{*}pPr/{*}buChar") is not None or (
            bulleted and paragraph.find("{*}pPr/{*}buNone") is None
        ):
            yield piece(text, "item", level=level, marker="•")
        else:
            yield piece(text)


def _text(paragraph: Any, draft: Draft) -> str:
    text = ""
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        words = "\n" if run.tag.endswith("}br") else run.findtext("{*}t") or ""
        style: Any = next(run.iterchildren("{*}rPr"), {})
        shift = float(style.get("baseline", "0").rstrip("%"))
        if style.get("strike", "noStrike") != "noStrike" and words.strip():
            draft.struck += 1
        else:
            text += raised(words, text) if shift > 0 else lowered(words, text) if shift < 0 else words
    return text
