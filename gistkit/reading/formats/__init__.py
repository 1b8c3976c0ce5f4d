"""The formats whose text is extracted. Each reader takes a file's bytes, and gives its documents."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from gistkit.records import Document

from ..parsing import parse
from .captions import read_subrip, read_webvtt
from .epub import read_epub
from .mail import read_mailbox, read_message
from .ocr import OCR_PACKAGES
from .open_document import read_open_document
from .outlook import read_outlook
from .pdf import read_pdf
from .pictures import PICTURES, read_picture
from .rich_text import read_rich_text
from .slides import read_slides
from .web import read_page
from .word import read_word


@dataclass(frozen=True)
class Format:
    kind: str
    read: Callable[[bytes], list[Document]]
    needs: tuple[str, ...]  # The packages that `read` imports, from the `documents` or `ocr` extra.


_HTML = ("lxml", "cssselect", "webencodings")
FORMATS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format("HTML", read_page, ("trafilatura", *_HTML))),
    ".pdf": Format("PDF", read_pdf, ("pypdfium2",)),
    ".docx": Format("Word", read_word, ("anydoc", "lxml")),
    ".odt": Format("OpenDocument", read_open_document, ("anydoc", "lxml")),
    ".rtf": Format("RTF", read_rich_text, ("anydoc",)),
    ".epub": Format("EPUB", read_epub, _HTML),
    ".pptx": Format("PowerPoint", read_slides, ("pptx",)),
    ".srt": Format("SubRip", read_subrip, ("pysubs2",)),
    ".vtt": Format("WebVTT", read_webvtt, ("webvtt",)),
    ".eml": Format("mail", read_message, _HTML),
    ".mbox": Format("mailbox", read_mailbox, _HTML),
    ".msg": Format("Outlook", read_outlook, ("oxmsg", "compressed_rtf", "anydoc", *_HTML)),
    **dict.fromkeys(PICTURES, Format("picture", read_picture, OCR_PACKAGES)),
}


def extract(data: bytes, suffix: str, name: str, size: int) -> list[Document]:
    """The documents in the file `name`, which has `size` bytes on disk. Some may have no text."""
    form = FORMATS[suffix]
    documents = parse(form.read, data, name=name, kind=form.kind, needs=form.needs, size=size)
    return [
        replace(one, name=name, extracted=True, skipped=tuple(replace(s, file=name) for s in one.skipped))
        for one in documents
    ]
