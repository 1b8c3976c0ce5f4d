"""What the readers share: bytes to text, whole or as a stream, and the raw row."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from gistkit.records import MAX_RECORD_CHARACTERS

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
#: The longest line that is read at all. JSON can spend twelve characters on one.
MAX_LINE_CHARACTERS = 13 * MAX_RECORD_CHARACTERS
TOO_LONG = f"The text is over the limit of {MAX_RECORD_CHARACTERS:,} characters for one record."

_TERMINAL_CODE = re.compile(rb"\x1b(?=[\[\]])|[\a\b\x1a]")  # These do not make a saved log binary.
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Cells:
    """A row as its file holds it, or why it cannot be read. In a table, every row has every column."""

    line: int
    values: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    unit: str = "line"
    table: bool = False


def format_suffix(path: Path) -> str:
    """`.jsonl` for `news.JSONL.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed as its name says."""
    with COMPRESSIONS.get(path.suffix.lower(), open)(path, "rb") as stream:
        try:
            yield stream
        except (EOFError, OSError, UnicodeError, lzma.LZMAError, zlib.error) as error:
            raise ValueError(f"{path} is damaged or cut short: {error}.") from error


def detect_encoding(data: bytes, name: object) -> str:
    """The codec that reads `data`."""
    import chardet

    encoding = chardet.detect(
        _TERMINAL_CODE.sub(b" ", data),
        max_bytes=len(data) + 1,
        compat_names=False,
        exclude_encodings=("hz", "utf-7"),  # Plain ASCII can pass for these.
    )["encoding"]
    if encoding is None:
        raise ValueError(f"{name} is not a text file.")
    return "utf-8-sig" if encoding in ("ascii", "utf-8") else encoding


def decode_text(data: bytes, name: object = "it") -> str:
    try:
        return data.decode(detect_encoding(data, name))
    except UnicodeError as error:
        raise ValueError(f"{name} is damaged or cut short: {error}.") from error


def decode_declared(data: bytes, label: str | None) -> str:
    """As browsers and mail programs read a label: text that says iso-8859-1 is often in windows-1252."""
    import webencodings

    encoding = webencodings.lookup(label or "")
    if encoding and encoding.name != "replacement" and (label != "us-ascii" or data.isascii()):
        text = webencodings.decode(data, encoding, errors="replace")[0]
        damaged = text.count("\ufffd")
        if damaged <= max(1, (len(text) - len(text.encode("ascii", "ignore"))) / 4):
            if encoding.name != "utf-8" or not damaged or data.startswith((b"\xff\xfe", b"\xfe\xff")):
                return text
            # A stray byte is most often a sign from Windows, such as a dash or an apostrophe.
            text = data.decode("utf-8-sig", "surrogateescape")
            return _ESCAPED_BYTE.sub(
                lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text
            )
    return decode_text(data)  # The label is missing or wrong, so this is read as a text file is.


def bounded_lines(stream: IO[str]) -> Iterator[str | None]:
    """The stream's lines, with None for one that is too long to hold."""
    while line := stream.readline(MAX_LINE_CHARACTERS):
        if len(line) < MAX_LINE_CHARACTERS:
            yield line
            continue
        while line and not line.endswith(("\n", "\r")):
            line = stream.readline(1 << 20)
        yield None


def decoding_error(text: str) -> str | None:
    """An error message, if text read with `surrogateescape` held bytes that its encoding lacks."""
    if found := _ESCAPED_BYTE.search(text):
        return f"The byte {ord(found[0]) & 0xFF:#x} is not valid here: save the file as UTF-8."
    return None
