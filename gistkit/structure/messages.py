"""Finds the messages of a thread by the headers and quotation marks that mail programs write."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from email.utils import parseaddr, parsedate_to_datetime
from itertools import accumulate

import regex

from gistkit.tokenization.blocks import Message
from gistkit.tokenization.dates import parse_date

from .lines import Line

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
_ORIGINAL = regex.compile(
    r"(?i)-{2,} ?(?:original|forwarded|ursprüngliche) \w+ ?-{2,}|begin forwarded message:"
)
_RULE = regex.compile(_ORIGINAL.pattern + "|_{20,}")
_REPLY = regex.compile(r"(?i)\b(?:re|aw|fwd?):")


def label_messages(lines: Sequence[Line], envelope: Message | None) -> None:
    """If the lines are mail, give each its message, and label the headers. `envelope` is the file's own."""
    texts = [line.text for line in lines]
    messages = [replace(envelope, sender=_name(envelope.sender or "")) if envelope else Message()]
    is_mail = envelope is not None
    at_depth = {0: 0}  # An answer between two quotations belongs to the last message at its depth.
    owners: list[int] = []
    while (number := len(owners)) < len(lines):
        fields = _header(texts, number)
        message, length = fields or _attribution(texts, number) or (None, 1)
        depth = lines[number].depth
        # Except under "Original Message", a header opens a message in its own right, as in an archive.
        is_own = bool(fields) and not any(map(_ORIGINAL.fullmatch, texts[max(0, number - 2) : number]))
        quoted = depth > 0 or envelope is not None
        if message:
            body = (lines[n] for n in range(number + length, len(lines)) if _is_filled(lines[n]))
            deeper = max(depth, next(body, lines[number]).depth)
            if is_own and not envelope and deeper > depth and _is_answered(lines, texts, number + length):
                deeper = depth  # It begins by quoting another.
            quoted |= deeper > depth and not is_own
            # Prose says "On 3 March, the engineer wrote:" too, but without an address or quotation marks.
            if not (is_mail or deeper > depth or fields or "@" in texts[number]):
                message, length = None, 1
            else:
                depth, is_mail = deeper, True
        if message:  # What it quotes is not what the message before it quoted.
            at_depth = {level: owner for level, owner in at_depth.items() if level < depth}
        if depth not in at_depth:
            at_depth[depth] = len(messages)
            messages.append(replace(message or Message(), quoted=quoted))
        if message or _RULE.fullmatch(texts[number]):
            for line in lines[number : number + length]:
                line.kind = "header"
        owners += [at_depth[depth]] * length
    if is_mail:
        last = {
            owner: line.text
            for owner, line in zip(owners, lines, strict=True)
            if line.text and line.kind != "header"
        }
        senders = {one.sender for one in messages}
        for number, text in last.items():  # A message that was pasted without its header may be signed.
            if not messages[number].sender and text in senders:
                messages[number] = replace(messages[number], sender=text)
        used = sorted({owner for owner, line in zip(owners, lines, strict=True) if _is_filled(line)})
        numbered = {used[n]: number for number, n in enumerate(_oldest_first([messages[n] for n in used]))}
        messages = [replace(message, number=numbered.get(n, 0)) for n, message in enumerate(messages)]
        for line, owner in zip(lines, owners, strict=True):
            line.message = messages[owner]


def _is_filled(line: Line) -> bool:
    return bool(line.text) or line.kind != "paragraph"


def _is_answered(lines: Sequence[Line], texts: list[str], first: int) -> bool:
    """Whether anything is written under the quotation that opens a message, before the next message."""
    depth = lines[first - 1].depth
    below = next((n for n in range(first, len(lines)) if _is_filled(lines[n]) and lines[n].depth <= depth), 0)
    return bool(below) and not (_header(texts, below) or _RULE.fullmatch(texts[below]))


def _oldest_first(messages: Sequence[Message]) -> list[int]:
    """Mail programs put the newest first, and archives put it last."""
    own = [one for one in messages if not one.quoted and one.sender]
    dates = [one.sent for one in own if one.sent]
    if len(set(dates)) > 1:
        rising = dates[0].replace(tzinfo=None) < dates[-1].replace(tzinfo=None)
    else:
        rising = len(own) > 1 and len(_REPLY.findall(own[0].subject)) < len(_REPLY.findall(own[-1].subject))
    # A message's quotations follow it in the text, and are older than it is.
    groups = [*accumulate(not one.quoted for one in messages)]
    order = sorted(range(len(messages)), key=lambda n: (groups[n] if rising else 0, -n))
    if len(dates) == len(own) == groups[-1] > 1 and groups[0]:
        # Within one day, senders in unknown time zones may put an answer before its question.
        has_zones = all(one.tzinfo for one in dates)
        dates = [one if has_zones else one.replace(tzinfo=None) for one in dates]
        if has_zones or max(dates) - min(dates) >= datetime.timedelta(days=1):
            order.sort(key=lambda n: dates[groups[n] - 1])
    return order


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
    return Message(_name(values["sender"]), sent, values.get("subject", "")), number - first


def _attribution(texts: list[str], first: int) -> tuple[Message, int] | None:
    """ "On Monday, 4 May 2026, Ann wrote:", which may be wrapped."""
    for length in (1, 2):
        if _WROTE.fullmatch(line := " ".join(texts[first : first + length])) and texts[first]:
            found = _WHEN.fullmatch(line)
            sender = _name(_VERB.sub("", found["sender"])) if found else None
            return Message(sender, _moment(found["date"]) if found else None), length
        if texts[first].endswith((".", "!", "?")):
            break
    return None


def _name(sender: str) -> str | None:
    shown = regex.split(r"[<\[]", sender)[0].strip(' "\t')
    return shown or parseaddr(sender)[1] or None


def _moment(text: str) -> datetime.datetime | None:
    with suppress(ValueError, OverflowError):
        if (sent := parsedate_to_datetime(text)).tzinfo and text[-5] in "+-":  # as mail programs store it
            return sent
    with suppress(ValueError):
        day = parse_date(_TIME.split(text)[0].strip().removesuffix(" at").rstrip(","))
        hour, minute, half = time.groups() if (time := _TIME.search(text)) else (0, 0, None)
        hour = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
        return datetime.datetime.combine(day, datetime.time(hour, int(minute)))
    return None
