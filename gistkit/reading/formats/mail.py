"""Mail: each message's decoded body, with its sender, date and subject. Quotations and signatures stay."""

import base64
import copy
import datetime
import email
import email.policy
import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from gistkit.records import Document, Skipped
from gistkit.tokenization.blocks import Message

from ..isolation import UnreadableError
from ..streams import decode_declared
from .draft import Draft, check_length
from .markup import add_html

# Not every program escapes a body's line that starts with "From ", so all of the line's form is needed.
SEPARATOR = re.compile(
    rb"^From (?:-?|\S+@\S+|[^\n]{1,200} \w{3},? +(?:\w{3} +\d+|\d+ \w{3} \d+) +\d+:\d\d[^\n]*)"
    rb"[ \t]*\r?\n(?=[!-9;-~]+:)",
    re.MULTILINE,
)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_DELETED = re.compile("[0-9a-f]{3}[89a-f]")  # Thunderbird keeps such a message until it compacts the file.
_PADDING = re.compile(rb"(?<==)[ \t]+(?=\r?\n)")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
SAVE_IT = "save it, and give it as a file"
_STUB = 1 / 3  # A plain form this much shorter than the HTML one only says where to read the message.


def read_message(data: bytes) -> list[Document]:
    return list(_documents(_parse(data), "the message"))


def read_mailbox(data: bytes) -> list[Document]:
    before, *messages = SEPARATOR.split(_unmarked(data))
    if before.strip():
        raise UnreadableError('is not a mailbox: it does not start with a "From " line')
    documents, length = [], 0
    for number, message in enumerate(messages, 1):
        parsed = _parse(_ESCAPED_FROM.sub(rb"\1", message))
        if _DELETED.fullmatch(_header(parsed, "X-Mozilla-Status")):
            documents.append(Document("", skipped=(Skipped("", f"message {number}", "deleted"),)))
            continue
        for document in _documents(parsed, f"message {number}"):
            documents.append(document)
            check_length(length := length + len(document.text))
    return documents


def _unmarked(data: bytes) -> bytes:
    """Without an editor's byte-order mark, behind which no header is found, or its bare carriage returns."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16").encode()
    return re.sub(rb"\r(?!\n)", b"\n", data.removeprefix(b"\xef\xbb\xbf").lstrip())


def _parse(data: bytes) -> Any:
    return email.message_from_bytes(_unmarked(data), policy=email.policy.default)


def _header(message: Any, name: str) -> str:
    """On one line, and decoded. A header that is too broken to parse is taken as it stands."""
    try:
        value = message[name]
    except (ValueError, IndexError, AttributeError, OverflowError):
        value = next(raw for key, raw in message.raw_items() if key.lower() == name.lower())
    return " ".join(str(value or "").split()).encode(errors="surrogateescape").decode(errors="replace")


def _documents(message: Any, place: str) -> Iterator[Document]:
    """The message, and then those that it forwards as attachments."""
    forwarded, parts = [], _shown_parts(message)
    draft = _written(parts)
    for part in parts:
        kind, name = part.get_content_type(), part.get_filename()
        if kind == "message/rfc822":
            forwarded.append(_unpacked(part))
        elif (name or "").lower().endswith(".eml"):
            forwarded.append(_parse(part.get_payload(decode=True) or b""))
        elif kind not in _SIGNATURES and not _is_body(part):
            draft.skip(f"the attachment {name or kind}" + f" of {place}" * (place != "the message"), SAVE_IT)
    yield mail_document(draft, _header(message, "From"), _date(message), _header(message, "Subject"))
    for inner in forwarded:
        yield from _documents(inner, place)


def header_values(headers: dict[str, str]) -> tuple[str, datetime.datetime | None]:
    """The sender and the date, from headers as they were sent."""
    lines = (f"{name}: {' '.join(value.split())}\n" for name, value in reversed(headers.items()))
    message = _parse("".join(lines).encode(errors="replace"))
    return _header(message, "From"), _date(message)


def mail_document(draft: Draft, sender: str, sent: datetime.datetime | None, subject: str) -> Document:
    message = Message(sender or None, sent, subject)
    return draft.document(date=sent and sent.date(), title=subject or None, kind="thread", message=message)


def _unpacked(part: Any) -> Any:
    """A forwarded message. The standard forbids encoding one, so Python does not decode it."""
    inner, encoding = part.get_payload(0), _header(part, "Content-Transfer-Encoding").lower()
    if encoding not in ("base64", "quoted-printable") or (encoding == "base64" and inner.keys()):
        return inner
    data = inner.as_bytes(policy=email.policy.default.clone(refold_source="none"))
    return _parse(base64.b64decode(data + b"==") if encoding == "base64" else quopri.decodestring(data))


def _written(parts: list[Any]) -> Draft:
    draft = Draft()
    for part in filter(_is_body, parts):
        if part.get_content_subtype() == "html":
            add_html(draft, _body(part))
        else:
            draft.add(_body(part), "text")
    return draft


def _shown_parts(part: Any) -> list[Any]:
    """The parts that a mail program shows or lists. Of a body's several forms, that is one."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return [part]
    groups = [_shown_parts(child) for child in part.iter_parts()]
    if part.get_content_subtype() != "alternative" or not groups:
        return [leaf for group in groups for leaf in group]
    chosen = groups[best_form(list(map(_written, groups)))]
    return chosen + [leaf for group in groups if group is not chosen for leaf in group if not _is_body(leaf)]


def best_form(forms: list[Draft]) -> int:
    """Which of a body's forms to read. The plain one states what another strikes out, and has no tables."""
    lengths = [form.blocks[-1].end if form.blocks else 0 for form in forms]
    richer = [n for n, form in enumerate(forms) if form.struck or any(block.columns for block in form.blocks)]
    return [*richer, *(n for n, length in enumerate(lengths) if length >= _STUB * max(lengths))][0]


def _is_body(part: Any) -> bool:
    # A multipart message whose boundary is missing has its text as its payload.
    text = (
        part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    )
    return text and not part.is_attachment()


def _body(part: Any) -> str:
    if _header(part, "Content-Transfer-Encoding").lower() == "quoted-printable":
        # RFC 2045: spaces at a line's end were added on the way. Python would take them for text.
        data = quopri.decodestring(_PADDING.sub(b"", _undecoded(part)))
    else:
        data = part.get_payload(decode=True) or b""
    text = decode_declared(data, part.get_content_charset("us-ascii")).replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":
        return _unwrapped(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return text


def _unwrapped(text: str, *, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    parts, open_depth = [], None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        flows = words.endswith(" ") and words != "-- "
        if depth == open_depth and words not in ("", "-- "):
            parts.append(words)
        else:  # The space before " >50%" stays, since it says that this is no quotation.
            parts += ["\n", line if depth or words.startswith(">") else words]
        if flows and delete_space:
            parts[-1] = parts[-1][:-1]
        open_depth = depth if flows else None
    return "".join(parts[1:])


def _undecoded(part: Any) -> bytes:
    plain = copy.copy(part)
    del plain["Content-Transfer-Encoding"]
    return plain.get_payload(decode=True) or b""


def _date(message: Any) -> datetime.datetime | None:
    with suppress(ValueError, TypeError, OverflowError):
        return parsedate_to_datetime(_header(message, "Date"))
    return None
