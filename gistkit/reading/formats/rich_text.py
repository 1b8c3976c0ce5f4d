"""RTF, as it reads with all tracked changes accepted."""

import re

from gistkit.records import Document

from ..isolation import UnreadableError
from .converted import add_converted
from .draft import Draft

_CONTROL_WORD = re.compile(rb"\\(?:([a-z]+)(-?\d{1,10})? ?|.)", re.DOTALL)
# Raised text becomes bold and lowered text italic, for `converted`. Hidden and deleted text become struck.
_RESTYLED = {b"super": b"b", b"sub": b"i", b"v": b"strike", b"deleted": b"strike"}


def read_rich_text(data: bytes) -> list[Document]:
    return [rich_text_draft(data).document()]


def rich_text_draft(data: bytes) -> Draft:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.startswith(b"{\\rtf"):
        raise UnreadableError("is not RTF, though its name says so")
    parts, position = [], 0
    for word in _CONTROL_WORD.finditer(data):
        name, value = word[1], word[2] or b""
        if word.start() < position:
            continue
        if name in _RESTYLED:
            new = b"\\%s%s " % (_RESTYLED[name], value)
        elif name == b"nosupersub":
            new = rb"\b0\i0 "
        elif name in (b"b", b"i", b"bin"):
            new = rb"\ul0 "  # a word without effect, since the one before it may need its end marked
        else:
            continue
        parts += [data[position : word.start()], new]
        position = word.end() + (max(0, int(value or 0)) if name == b"bin" else 0)  # a picture's bytes
    draft = Draft()
    add_converted(draft, b"".join([*parts, data[position:]]), "rtf")
    return draft
