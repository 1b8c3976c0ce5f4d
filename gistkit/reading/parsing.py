"""Calls a format's parser within the limits, and turns whatever goes wrong into a message."""

import io
import zipfile
from collections.abc import Callable
from importlib.util import find_spec
from typing import IO, Any, TypeVar

from .isolation import UnreadableError, isolated

MAX_FILE_BYTES = 500 << 20
#: Of the XML in an archive such as a Word file, each of which becomes a Python object.
MAX_TAGS = 4_000_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Office's older container, in which it also wraps an encrypted file.

T = TypeVar("T")


def read_whole(stream: IO[bytes], name: object, start: bytes = b"") -> bytes:
    """`start` and the rest of the stream."""
    data = start + stream.read(MAX_FILE_BYTES + 1 - len(start))
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB for one file.")
    return data


def parse(
    parser: Callable[..., T], *arguments: Any, name: object, kind: str, needs: tuple[str, ...], size: int
) -> T:
    """`parser(*arguments)`, which imports the packages `needs`, for a file of `size` bytes on disk."""
    if not all(map(find_spec, needs)):
        extra = "ocr" if "rapidocr" in needs else "documents"
        raise ValueError(f"To read {name}, install {kind} support: pip install 'gistkit[{extra}]'")
    try:
        return isolated(_with_plain_errors, parser, arguments, kind, size=size)
    except UnreadableError as error:
        raise ValueError(f"{name} {error}.") from None


def _with_plain_errors(parser: Callable[..., T], arguments: tuple[Any, ...], kind: str) -> T:
    try:
        return parser(*arguments)
    except UnreadableError:
        raise
    except RecursionError:
        raise UnreadableError("is nested too deeply") from None
    except Exception as error:  # the parsers raise many types, with no common base, for a broken file
        if "Resource limit exceeded" in str(error):  # libxml2's, whose advice is for programmers
            raise UnreadableError("unpacks to over the XML parser's limit for one piece of text") from None
        raise UnreadableError(f"is not a readable {kind} file ({error})") from None


def open_archive(data: bytes, *, count_tags: bool = True) -> zipfile.ZipFile:
    """A document's archive, unless it plainly unpacks to too much."""
    if data.startswith(_COMPOUND_FILE):
        raise UnreadableError("is locked with a password, or is in an older format: save an unlocked copy")
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
        raise UnreadableError(f"unpacks to over the limit of {MAX_FILE_BYTES >> 20} MB")
    parts = (
        [name for name in archive.namelist() if name.endswith((".xml", ".rels", "html", ".htm"))]
        if count_tags
        else []
    )
    if sum(archive.read(name).count(b"<") for name in parts) > MAX_TAGS:
        raise UnreadableError(f"unpacks to over the limit of {MAX_TAGS:,} XML tags: split it")
    return archive
