"""From files, folders and standard input to documents, with a notice of whatever was skipped."""

import logging
import mimetypes
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from gistkit.records import MAX_RECORD_CHARACTERS, Document, Record, Skipped, parse_record
from gistkit.tokenization.words import has_word

from .folders import FOLDER_SUFFIXES, MARKDOWN, list_folder
from .formats import FORMATS, extract
from .formats.mail import SEPARATOR
from .markdown import read_markdown
from .parsing import parse, read_whole
from .streams import TOO_LONG, decode_text, format_suffix, open_bytes
from .workbooks import WORKBOOKS

logger = logging.getLogger(__name__)

PathName = str | os.PathLike[str]

_MAX_TEXT_BYTES = 4 * (MAX_RECORD_CHARACTERS + 1)
_SHORT_MARKDOWN = 100_000  # characters. A longer text is parsed within the limits of time and memory.
_MOST_NAMED = 5  # in one notice; the result names them all
_ADVICE = {
    **dict.fromkeys(
        (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", *WORKBOOKS),
        "holds rows: use `gistkit predict` for it",
    ),
    **dict.fromkeys(
        (".doc", ".pages", ".ppt", ".odp"),
        "is in a format that gistkit does not read: save it as .docx, .pptx, PDF or text",
    ),
}


def read_files(paths: PathName | Iterable[PathName]) -> Record:
    """One record of all the documents in these files and folders. `-` is standard input.

    A file that cannot be read raises, unless it was found in a folder. That file, like a scanned page or an
    attachment, is named in a notice and in the record's `skipped`.
    """
    documents: list[Document] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        _extend(documents, _read_path(os.fspath(path)))
    return parse_record(Record(tuple(documents)))


def read_stream(stream: IO[bytes], name: str) -> list[Document]:
    """The documents of an open file, such as an upload. `name` gives its format, and is never opened."""
    return _from_stream(stream, name, _checked_suffix(Path(name).suffix.lower(), name), 0)


def with_files_read(value: Any) -> Any:
    """A pipeline's input, with each `Path` that it is or holds replaced by its documents."""
    if isinstance(value, os.PathLike):
        return read_files(value)
    if not isinstance(value, Mapping):
        return value
    if isinstance(value.get("document"), os.PathLike) and not value.get("documents"):
        value = {**value, "document": None, "documents": [value["document"]]}
    if not isinstance(value.get("documents"), list | tuple):
        return value
    documents: list[Any] = []
    for item in value["documents"]:
        documents += _read_path(os.fspath(item)) if isinstance(item, os.PathLike) else [item]
    return {**value, "documents": documents}


def list_documents(paths: Iterable[PathName]) -> list[str]:
    """The paths, with each folder replaced by the documents under it."""
    names = []
    for name in (os.fspath(path) for path in paths):
        files, skipped = list_folder(name) if _is_folder(name) else ([name], [])
        _give_notice(skipped)
        names += files
    return names


def read_text(name: str) -> str:
    """The text of one file, or of standard input for `-`. A mailbox's messages are joined."""
    documents = _read_file(name)
    _give_notice([skipped for document in documents for skipped in document.skipped])
    return "\n\n".join(document.view for document in documents)


def _is_folder(name: str) -> bool:
    return name not in ("", "-") and Path(name).is_dir()


def _read_path(name: str) -> list[Document]:
    documents = _read_folder(name) if _is_folder(name) else _read_file(name)
    _give_notice([skipped for document in documents for skipped in document.skipped])
    return documents


def _read_folder(name: str) -> list[Document]:
    files, skipped = list_folder(name)
    documents: list[Document] = []
    for file in files:
        try:
            found = _read_file(file)
        except (ValueError, OSError) as error:
            reason = getattr(error, "strerror", None) or str(error).replace(f"{file} ", "it ", 1)
            reason = reason.removeprefix(f"{file}: ").removesuffix(".")
            skipped.append(Skipped(name, str(Path(file).relative_to(name)), reason))
        else:
            _extend(documents, found)
    if not documents:
        raise ValueError(f"No document in the folder {name} can be read. {skipped[-1]}")
    return _with_skipped(documents, skipped)


def _extend(documents: list[Document], more: list[Document]) -> None:
    """Stops at the file that takes a record past its limit, so that the rest are not read in vain."""
    documents += more
    if sum(len(document.text) for document in documents) > MAX_RECORD_CHARACTERS:
        raise ValueError(f"The files up to {more[0].name}: {TOO_LONG}")


def _with_skipped(documents: list[Document], skipped: Sequence[Skipped]) -> list[Document]:
    """What was skipped outside any document, such as a folder's other files, is listed on the first."""
    return [replace(documents[0], skipped=(*documents[0].skipped, *skipped)), *documents[1:]]


def _read_file(name: str) -> list[Document]:
    if name == "-":
        return _from_stream(sys.stdin.buffer, "standard input", ".txt", 0)
    path = Path(name)
    if not name or not path.exists():
        raise FileNotFoundError(f"The file {name or repr(name)} does not exist.")
    suffix = _checked_suffix(format_suffix(path), name)
    with open_bytes(path) as stream:
        return _from_stream(stream, os.fspath(name), suffix, path.stat().st_size)


def _checked_suffix(suffix: str, name: str) -> str:
    if suffix not in FORMATS and (mimetypes.types_map.get(suffix) or "").startswith("image/"):
        raise ValueError(f"{name} is a kind of picture that gistkit does not read: save it as PNG or JPEG.")
    if suffix in _ADVICE:
        raise ValueError(f"{name} {_ADVICE[suffix]}.")
    return suffix


def _from_stream(stream: IO[bytes], name: str, suffix: str, size: int) -> list[Document]:
    """`size` is that of the file on disk, or 0 for a pipe."""
    data = stream.read(_MAX_TEXT_BYTES + 1)
    if data.startswith(b"%PDF-"):  # a PDF can be all ASCII, and would pass for text
        suffix = ".pdf"
    elif data.startswith(b"{\\rtf"):
        suffix = ".rtf"
    elif suffix not in FOLDER_SUFFIXES and SEPARATOR.match(data):  # Mail programs give a mailbox no suffix.
        suffix = ".mbox"
    if suffix in FORMATS and data:
        data = read_whole(stream, name, data)
        found = extract(data, suffix, name, size or len(data))
    elif len(data) > _MAX_TEXT_BYTES or len(text := decode_text(data, name)) > MAX_RECORD_CHARACTERS:
        raise ValueError(f"{name}: {TOO_LONG}")
    elif suffix in MARKDOWN and len(text) > _SHORT_MARKDOWN:
        document = parse(
            read_markdown, text, name, name=name, kind="Markdown", needs=(), size=size or len(data)
        )
        found = [replace(document, name=name)]
    else:
        found = [replace(read_markdown(text, name) if suffix in MARKDOWN else Document(text), name=name)]
    documents = [document for document in found if has_word(document.text)]
    skipped = [skipped for document in found if not has_word(document.text) for skipped in document.skipped]
    if not documents:
        raise ValueError(" ".join([f"{name} is empty: it holds no text.", *map(str, skipped[:_MOST_NAMED])]))
    return _with_skipped(documents, skipped)


def _give_notice(skipped: Sequence[Skipped]) -> None:
    """One notice for each file and reason."""

    def cause(one: Skipped) -> tuple[str, str]:
        return one.file, one.reason

    for (file, reason), group in groupby(sorted(skipped, key=cause), cause):
        parts = [one.part for one in group]
        more = f" and {len(parts) - _MOST_NAMED:,} more" if parts[_MOST_NAMED:] else ""
        logger.warning("%s", Skipped(file, ", ".join(parts[:_MOST_NAMED]) + more, reason))
