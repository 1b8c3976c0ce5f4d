"""PowerPoint files. A slide is a page, its title is a heading, and the speaker's notes follow its text."""

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gistkit.records import Document

from ..isolation import UnreadableError
from ..parsing import open_archive
from .draft import NO_OCR, Draft, lowered, numbered, raised

_FURNITURE = ("dt", "ftr", "hdr", "sldNum")  # kinds of placeholder: date, footer, header and slide number
#: Elements that are not read: what they are called, and why.
_UNREAD = {
    "pic": ("pictures", NO_OCR),
    "chart": ("charts", "not text"),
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
            draft.add(" ".join(_paragraphs(title.element)), "heading", level=1, page=number)
        for text in _texts(slide.shapes.element, slide.part, None if title is None else title.element):
            draft.add(text, page=number)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            for text in _paragraphs(notes.element):
                draft.add(text, page=number)
        for tag, (noun, reason) in _UNREAD.items():
            if slide.element.find(f".//{{*}}{tag}") is not None:
                unread[f"the {noun} on ", reason].append(number)
        if any(link.reltype.endswith("/comments") for link in slide.part.rels.values()):
            unread["the comments on ", "not part of the text"].append(number)
    for (part, reason), numbers in unread.items():
        draft.skip(part + numbered("slide", numbers), reason)
    return [draft.document()]


def _texts(element: Any, part: Any, title: Any) -> Iterator[str]:
    """The paragraphs and table rows of the shapes, in the order in which a screen reader takes them."""
    from pptx.oxml import parse_xml

    for child in element.iterchildren("{*}*"):
        tag = child.tag.rpartition("}")[2]
        if tag == "sp":
            placeholder = child.find("{*}nvSpPr/{*}nvPr/{*}ph")
            if child is not title and (placeholder is None or placeholder.get("type") not in _FURNITURE):
                yield from _paragraphs(child)
        elif tag == "tr":
            cells = [cell for cell in child.iterfind("{*}tc") if not _is_merged_away(cell)]
            yield "\t".join("\n".join(_paragraphs(cell)) for cell in cells)
        elif tag == "relIds":  # SmartArt keeps its words in a part of its own.
            link = next(value for key, value in child.items() if key.endswith("}dm"))
            yield from _paragraphs(parse_xml(part.related_part(link).blob))
        elif tag != "Fallback":  # a picture of the shape before it, for older programs
            yield from _texts(child, part, title)


def _is_merged_away(cell: Any) -> bool:
    return any(cell.get(name) in ("1", "true") for name in ("hMerge", "vMerge"))


def _paragraphs(element: Any) -> Iterator[str]:
    for paragraph in element.iter("{*}p"):
        text = ""
        for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
            words = "\n" if run.tag.endswith("}br") else run.findtext("{*}t") or ""
            style = run.find("{*}rPr")
            shift = 0 if style is None else float(style.get("baseline", "0").rstrip("%"))
            text += raised(words, text) if shift > 0 else lowered(words, text) if shift < 0 else words
        yield text
