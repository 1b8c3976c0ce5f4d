"""Splits a mail, with the history that it quotes, into its messages."""

import datetime
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parseaddr

import regex

from gistkit.tokenization.dates import parse_date

_LINE = regex.compile(r"^(?<marks>(?:[ \t]{0,3}>){0,40})(?<text>[^\r\n]*)", regex.MULTILINE)
_FIELD = regex.compile(
    r"(?i)[*\ufeff]*(?:(?<sender>from|von|de|发件人)|(?<date>sent|date|gesendet|datum|envoyé|enviado|发送时间|日期)"
    r"|(?<subject>subject|betreff|objet|asunto|主题)|to|b?cc|an|à|para|收件人|抄送|reply-to|importance|attachments)"
    r"\** ?[:：]\**\s*(?<value>.*)"
)
_WROTE = regex.compile(
    r"(?:On|Am|Le|El|在) .{0,80}\d.{0,160}(?:wrote|schrieb.{0,120}|a écrit|escribió|写道) ?[:：]"
)
_WHEN = regex.compile(r"\S+ (?<date>.{0,60}(?:\d:\d\d(?::\d\d)?(?:\s?[AaPp][Mm])?|\d{4})),? (?<sender>.*)")
_VERB = regex.compile(r"\b(?:wrote|schrieb|a écrit|escribió)\b|写道|[:：]$")
_TIME = regex.compile(r"(\d\d?):(\d\d)(?::\d\d)?\s?([AaPp](?=[Mm]))?")
_RULE = regex.compile(
    r"(?i)-{2,} ?(?:original|forwarded|ursprüngliche) \w+ ?-{2,}|begin forwarded message:|_{20,}"
)
_REPLY = regex.compile(r"(?i)\b(?:re|aw|fwd?):")


@dataclass
class Message:
    """`lines` are the spans of its body's lines, without the marks that quote them."""

    sender: str | None = None
    sent: datetime.datetime | None = None
    subject: str = ""
    headed: bool = False  # It has a header, or an "On ... wrote:".
    quoted: bool = False
    lines: list[tuple[int, int]] = field(default_factory=list)


def split_messages(text: str) -> list[Message]:
    """The messages, from the oldest to the newest."""
    lines = [*_LINE.finditer(text)]
    texts = [line["text"].strip() for line in lines]
    messages = [Message()]
    owners = {0: messages[0]}  # An answer between two quotations belongs to the message at its depth.
    number = 0
    while number < len(lines):
        message, length = _header(texts, number) or _attribution(texts, number) or (None, 0)
        depth = lines[number]["marks"].count(">")
        if message:
            following = next((n for n in range(number + length, len(lines)) if texts[n]), number)
            depth = max(depth, lines[following]["marks"].count(">"))
        if message or depth not in owners:
            owners[depth] = message or Message()
            owners[depth].quoted = depth > 0
            messages.append(owners[depth])
        if not message and not _RULE.fullmatch(texts[number]):
            owners[depth].lines.append(lines[number].span("text"))
        number += length or 1
    messages = [one for one in messages if one.headed or any(text[a:b].strip() for a, b in one.lines)]
    return _in_order(messages)


def _in_order(messages: list[Message]) -> list[Message]:
    """By their dates where all have one. Mail programs put the newest first, and archives last."""
    dates = [one.sent for one in messages if one.sent]
    own = [one for one in messages if not one.quoted and one.headed]
    if len(set(dates)) > 1 and len(own) > 1:
        rising = dates[0] < dates[-1]
    else:
        rising = len(own) > 1 and len(_REPLY.findall(own[0].subject)) < len(_REPLY.findall(own[-1].subject))
    ordered = messages if rising else messages[::-1]
    if len(dates) == len(messages) and not any(one.quoted for one in messages) and not _spans_zones(dates):
        return sorted(ordered, key=lambda one: one.sent or dates[0])
    return ordered


def _spans_zones(dates: list[datetime.datetime]) -> bool:
    """Within one day, the senders' time zones may put an answer before its question."""
    return max(dates, default=datetime.datetime.min) - min(
        dates, default=datetime.datetime.min
    ) < datetime.timedelta(days=1)


def _header(texts: list[str], first: int) -> tuple[Message, int] | None:
    """A run of two or more fields, of which one names the sender, and the number of its lines."""
    values: dict[str, str] = {}
    number = first
    while number < min(len(texts), first + 20):
        found = _FIELD.fullmatch(texts[number])
        if found and not (found["sender"] and "sender" in values):
            values |= {name: found["value"] for name in ("sender", "date", "subject") if found[name]}
        elif not (number > first and "@" in texts[number] and texts[number - 1].endswith((",", ";"))):
            break
        number += 1
    if "sender" not in values or number - first < 2:
        return None
    if not values.keys() & {"date", "subject"} and "@" not in values["sender"]:  # "From: Leeds", "To: York"
        return None
    sent = _moment(values.get("date", ""))
    return Message(_name(values["sender"]), sent, values.get("subject", ""), headed=True), number - first


def _attribution(texts: list[str], first: int) -> tuple[Message, int] | None:
    """ "On Monday, 4 May 2026, Ann wrote:", which may be wrapped."""
    for length in (1, 2):
        if _WROTE.fullmatch(line := " ".join(texts[first : first + length])) and texts[first]:
            found = _WHEN.fullmatch(line)
            sender = _name(_VERB.sub("", found["sender"])) if found else None
            return Message(sender, _moment(found["date"]) if found else None, headed=True), length
        if texts[first].endswith((".", "!", "?")):
            break
    return None


def _name(sender: str) -> str | None:
    shown = regex.split(r"[<\[]", sender)[0].strip(' "\t')
    return shown or parseaddr(sender)[1] or None


def _moment(text: str) -> datetime.datetime | None:
    with suppress(ValueError):
        day = parse_date(_TIME.split(text)[0].strip().removesuffix(" at").rstrip(","))
        hour, minute, half = time.groups() if (time := _TIME.search(text)) else (0, 0, None)
        hour = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
        return datetime.datetime.combine(day, datetime.time(hour, int(minute)))
    return None
