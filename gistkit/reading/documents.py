"""The files, folders and standard input that `summarize` reads."""

import logging
import mimetypes
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gistkit.records import MAX_RECORD_CHARACTERS
from gistkit.tokenization.words import has_word

from .formats import EXTRACTORS, extract_text
from .markdown import markdown_prose
from .streams import TOO_LONG, detect_encoding, format_suffix, open_bytes

logger = logging.getLogger(__name__)

MARKDOWN = (".md", ".markdown")
FOLDER_SUFFIXES = (".txt", ".text", *MARKDOWN, ".rst", *EXTRACTORS)
_MAX_TEXT_BYTES = 4 * (MAX_RECORD_CHARACTERS + 1)
_MAX_FILE_BYTES = 500 << 20
_ADVICE = {
    **dict.fromkeys(
        (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet"), "holds rows: use `gistkit predict` for it"
    ),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "is a workbook: save it as CSV and use `gistkit predict`"),
    **dict.fromkeys(
        (".doc", ".rtf", ".odt", ".pages", ".ppt", ".pptx", ".epub"),
        "is in a format that gistkit does not read: save it as .docx, PDF or text",
    ),
}


@dataclass(frozen=True)
class NamedDocument:
    """A file's text, to which a result's offsets refer, and its name as the user gave it."""

    name: str
    text: str
    extracted: bool = False  # The text is not the file's own characters, as in a PDF.


def list_documents(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The paths, with each folder replaced by the documents under it."""
    return [name for path in paths for name in _expand(os.fspath(path))]


def _expand(name: str) -> Iterator[str]:
    folder = Path(name)
    if name == "-" or not folder.is_dir():
        yield name
        return
    files = [
        path
        for path in sorted(folder.rglob("*"), key=_natural_order)
        # Word keeps a "~$" lock file beside an open document.
        if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    others = [path.name for path in files if format_suffix(path) not in FOLDER_SUFFIXES]
    if len(others) == len(files):
        raise ValueError(f"The folder {name} holds no documents ({', '.join(FOLDER_SUFFIXES)}).")
    if others:
        shown = ", ".join(others[:5]) + (f" and {len(others) - 5:,} more" if others[5:] else "")
        logger.warning("Skipped files in %s that are not documents: %s.", name, shown)
    yield from (str(path) for path in files if format_suffix(path) in FOLDER_SUFFIXES)


def _natural_order(path: Path) -> list[str | int]:
    """Puts part-2 before part-10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", str(path)))]


def read_document(name: str) -> NamedDocument:
    """Read a text, Markdown, HTML, PDF or Word file, or `-` for standard input."""
    if name == "-":
        return _from_stream(sys.stdin.buffer, "standard input", ".txt")
    path = Path(name)
    if not name or not path.exists():
        raise FileNotFoundError(f"The file {name or repr(name)} does not exist.")
    suffix = format_suffix(path)
    if (mimetypes.types_map.get(suffix) or "").startswith("image/"):
        raise ValueError(f"{name} is a picture, not text: run it through OCR first.")
    if suffix in _ADVICE:
        raise ValueError(f"{name} {_ADVICE[suffix]}.")
    with open_bytes(path) as stream:
        return _from_stream(stream, name, suffix)


def _from_stream(stream: IO[bytes], name: str, suffix: str) -> NamedDocument:
    data = stream.read(_MAX_TEXT_BYTES + 1)
    if data.startswith(b"%PDF-"):  # a PDF can be all ASCII, and would pass for text
        suffix = ".pdf"
    if suffix in EXTRACTORS and data:
        data += stream.read(_MAX_FILE_BYTES)
        if len(data) > _MAX_FILE_BYTES:
            raise ValueError(f"{name} is over the limit of {_MAX_FILE_BYTES >> 20} MB for one file.")
        text = extract_text(data, suffix, name)
    elif len(data) > _MAX_TEXT_BYTES:
        raise ValueError(f"{name}: {TOO_LONG}")
    else:
        text = data.decode(detect_encoding(data, name))
    if len(text) > MAX_RECORD_CHARACTERS:
        raise ValueError(f"{name}: {TOO_LONG}")
    if suffix in MARKDOWN:
        text = markdown_prose(text)
    if not has_word(text):
        raise ValueError(f"{name} is empty: it holds no text.")
    return NamedDocument(name, text, extracted=suffix in EXTRACTORS)
