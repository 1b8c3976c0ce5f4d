"""Mail: each message's decoded body, with its date and subject. Quotations and signatures stay in it.

In a thread it matters who wrote what and when, so there each body follows its From, Date and Subject lines.
"""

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

from gistkit.records import Document
from gistkit.tokenization.words import has_word

from ..isolation import UnreadableError
from ..streams import decode_text
from .draft import NO_OCR, Draft, check_length
from .markup import blocks, drop_hidden, parse_html

# Not every program escapes a body's line that starts with "From ", so a header must follow it.
_SEPARATOR = re.compile(rb"^From [^\n]*\n(?=[!-9;-~]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_PADDING = re.compile(rb"(?<==)[ \t]+(?=\r?\n)")
_ANSWER = re.compile(r"(?i)(?:re|fwd?|aw|wg|回复|转发)\s*[:：]")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_STUB = 1 / 3  # A plain form this much shorter than the HTML one only says where to read the message.


def read_message(data: bytes) -> list[Document]:
    message = _parse(data)
    return list(_documents(message, "the message", in_thread=_is_in_thread(message)))


def read_mailbox(data: bytes) -> list[Document]:
    before, *messages = _SEPARATOR.split(_unmarked(data))
    if before.strip():
        raise UnreadableError('is not a mailbox: it does not start with a "From " line')
    documents, length = [], 0
    for number, message in enumerate(messages, 1):
        for document in _documents(_parse(_ESCAPED_FROM.sub(rb"\1", message)), f"message {number}"):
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


def _is_in_thread(message: Any) -> bool:
    """Whether it answers or forwards another message."""
    forwards = any(part.get_content_type() == "message/rfc822" for part in message.walk())
    answers = "in-reply-to" in message or "references" in message
    return forwards or answers or _ANSWER.match(_header(message, "Subject")) is not None


def _header(message: Any, name: str) -> str:
    """On one line, and decoded. A header that is too broken to parse is taken as it stands."""
    try:
        value = message[name]
    except (ValueError, IndexError, AttributeError, OverflowError):
        value = next(raw for key, raw in message.raw_items() if key.lower() == name.lower())
    return " ".join(str(value or "").split()).encode(errors="surrogateescape").decode(errors="replace")


def _documents(message: Any, place: str, *, in_thread: bool = True) -> Iterator[Document]:
    """The message, and then those that it forwards as attachments."""
    draft, forwarded, parts = Draft(), [], _shown_parts(message)
    bodies = [_body(part) for part in parts if _is_body(part)]
    if in_thread and any(map(has_word, bodies)):
        values = {name: _header(message, name) for name in ("From", "Date", "Subject")}
        draft.add("\n".join(f"{name}: {value}" for name, value in values.items() if value))
    for body in bodies:
        draft.add(body)
    for part in parts:
        kind, name = part.get_content_type(), part.get_filename()
        if kind == "message/rfc822":
            forwarded.append(part.get_payload(0))
        elif kind not in _SIGNATURES and not _is_body(part):
            reason = NO_OCR if kind.startswith("image/") else "save it, and give it as a file"
            draft.skip(f"the attachment {name or kind}" + f" of {place}" * (place != "the message"), reason)
    yield draft.document(date=_date(message), title=_header(message, "Subject") or None, kind="thread")
    for inner in forwarded:
        yield from _documents(inner, place)


def _shown_parts(part: Any) -> list[Any]:
    """The parts that a mail program shows or lists. Of a body's several forms, that is one."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return [part]
    groups = [_shown_parts(child) for child in part.iter_parts()]
    if part.get_content_subtype() != "alternative" or not groups:
        return [leaf for group in groups for leaf in group]
    lengths = [sum(len(_body(leaf).strip()) for leaf in group if _is_body(leaf)) for group in groups]
    chosen = next(group for group, n in zip(groups, lengths, strict=True) if n >= _STUB * max(lengths))
    return chosen + [leaf for group in groups if group is not chosen for leaf in group if not _is_body(leaf)]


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
    text = _decoded(data, part.get_content_charset("us-ascii"))
    if part.get_content_subtype() == "html":
        return _html_text(text)
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # RFC 3676: a line that ends in a space goes on.
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^(?!>|-- $) ?(.*) \n(?=[^>\n])(?!-- $)", rf"\1{joint}", text)
    return text


def _decoded(data: bytes, charset: str) -> str:
    """As mail programs read the label: text that says iso-8859-1, for one, is often in windows-1252."""
    import webencodings

    if charset != "us-ascii" or data.isascii():
        with suppress(LookupError, UnicodeError):
            return webencodings.decode(data, charset, errors="strict")[0]
    return decode_text(data)  # The label is missing or wrong, so the body is read as a text file is.


def _undecoded(part: Any) -> bytes:
    plain = copy.copy(part)
    del plain["Content-Transfer-Encoding"]
    return plain.get_payload(decode=True) or b""


def _html_text(html: str) -> str:
    """With quotations marked as plain mail marks them."""
    tree = parse_html(html)
    drop_hidden(tree)
    return "\n\n".join(re.sub(r"(?m)^", "> " * block.quoted, block.text) for block in blocks(tree))


def _date(message: Any) -> datetime.date | None:
    with suppress(ValueError, TypeError, OverflowError):
        return parsedate_to_datetime(_header(message, "Date")).date()
    return None
