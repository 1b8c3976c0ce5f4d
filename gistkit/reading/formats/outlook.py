"""Outlook's .msg files, which hold a body as plain text, HTML or RTF, and often as two of these."""

from typing import Any

from gistkit.records import Document

from ..isolation import UnreadableError
from .draft import Draft
from .mail import SAVE_IT, best_form, header_values, mail_document
from .markup import add_html
from .rich_text import rich_text_draft

_COMPRESSED_RTF = 0x1009  # PidTagRtfCompressed


def read_outlook(data: bytes) -> list[Document]:
    from oxmsg import Message

    if not data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableError("is not an Outlook message")
    message = Message.load(data)
    forms = _forms(message)
    draft = forms[best_form(forms)]
    for attachment in message.attachments:
        draft.skip(f"the attachment {attachment.file_name or 'without a name'}", SAVE_IT)
    # Only the Date header has the sender's time zone, and only mail that was received has headers.
    sender, sent = header_values(message.message_headers | {"From": message.sender or ""})
    return [
        mail_document(draft, sender, sent or message.sent_date, " ".join(message.subject.split()).strip("\0"))
    ]


def _forms(message: Any) -> list[Draft]:
    from compressed_rtf import decompress

    plain, marked = Draft(), Draft()
    plain.add((message.body or "").replace("\r\n", "\n").rstrip("\0"), "text")
    if html := message.html_body:
        add_html(marked, html)
    elif rtf := message.properties.binary_prop_value(_COMPRESSED_RTF):
        marked = rich_text_draft(decompress(rtf))
    return [plain, marked]
