"""Mail threads: what each message itself says, without greetings, signatures, footers and quoted copies."""

import datetime
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import regex

from gistkit.records import Document, Record
from gistkit.tokenization.sentences import Sentence, split_sentences
from gistkit.tokenization.words import count_words, terms

from .messages import Message, split_messages
from .reports import REPORT_WORDS

SIGNATURE_LINES, SIGNATURE_WORDS = 12, 12  # The most lines in a signature, and the most words in each.

_GREETING = regex.compile(
    r"(?i)\s*(?:(?:hi|hello|hey|dear|hallo|liebe\w?|bonjour|(?:good )?(?:morning"
    r"|afternoon))\b[^,.!?:\d]{0,30}"
    r"(?:[,!:]|$)|(?-i:\p{Lu})\p{L}+,\s*$)"
)
_CLOSING = regex.compile(
    r"(?i)(?:\w+ ){0,2}(?:regards|wishes|thanks|thank you|cheers|best|sincerely|faithfully|yours|grüßen?|gruß"
    r"|cordialement|saludos)(?: again| all)?[,.!]?(?: (?-i:\p{Lu})[\w.]*){0,2}|(?:sent from"
    r"|get outlook) .{0,40}"
)
_NAME = regex.compile(r"[-–~]? ?\p{Lu}[\p{L}.'’-]*\p{L}(?: \p{Lu}[\p{L}.'’-]*){0,2}")
_LEGAL = regex.compile(
    r"(?is)\b(?:this|the information in this|diese) (?:e-?mail|message|communication|transmission"
    r"|nachricht)\b.{0,200}"
    r"(?:confidential|privileged|vertraulich|intended|scanned|originated from outside).{0,400}"
    r"(?:recipient|addressee|addressed|delete|sender|virus|prohibited|empfänger|links)"
    r"|\bto unsubscribe\b|consider the environment before|\bregistered (?:office|in england)\b"
)


def is_thread(document: Document) -> bool:
    """Whether the text is mail. A long memo is a report, and so is a long text that quotes one mail."""
    messages = split_messages(document.text)
    if count_words(document.text) >= REPORT_WORDS and sum(one.headed for one in messages) < 2:
        return False
    return document.kind == "thread" or any(one.headed for one in messages)


def thread_sentences(record: Record) -> list[Sentence]:
    """The newest message's sentences first. `section` counts the messages back from it."""
    found: list[tuple[Message, list[Sentence]]] = []
    said: set[tuple[str, ...]] = set()
    for number in _oldest_first(record):
        document = record.documents[number]
        messages = split_messages(document.text)
        if messages and document.date and not messages[-1].sent:
            messages[-1].sent = datetime.datetime.combine(document.date, datetime.time())
        for message in messages:
            sentences = [*_sentences(document.text, message, number, record.language)]
            wordings = {one: tuple(terms(one.text)) for one in sentences}
            if message.quoted or message is not messages[-1]:  # It may be a copy of an earlier file's.
                sentences = [one for one in sentences if wordings[one] not in said]
            said.update(wordings.values())
            found.append((message, sentences))
    found = [(message, sentences) for message, sentences in reversed(found) if sentences]
    return [
        replace(sentence, section=section, speaker=message.sender, heading=_heading(message))
        for section, (message, sentences) in enumerate(found)
        for sentence in sentences
    ]


def _oldest_first(record: Record) -> list[int]:
    """The documents by their dates or, if one has none, as they were given."""

    def sent(document: Document) -> datetime.datetime | None:
        own = next((one.sent for one in reversed(split_messages(document.text))), None)
        return own or (datetime.datetime.combine(document.date, datetime.time()) if document.date else None)

    dated = [(moment, number) for number, one in enumerate(record.documents) if (moment := sent(one))]
    whole = len(dated) == len(record.documents)
    return [number for _, number in sorted(dated)] if whole else [*range(len(record.documents))]


def _heading(message: Message) -> str:
    sender = f" from {message.sender}" if message.sender else ""
    return f"Message{sender}" + (f", {message.sent.day} {message.sent:%B %Y}" if message.sent else "")


def _sentences(text: str, message: Message, document: int, language: str | None) -> Iterator[Sentence]:
    for paragraph in _body(text, message):
        # The lines stay at their offsets, and the marks that quote them become spaces.
        offset = position = paragraph[0][0]
        view = ""
        for start, end in paragraph:
            view += " " * (start - position - 1) + "\n" * (start > position) + text[start:end]
            position = end
        for one in split_sentences(view, document, language):
            yield replace(one, start=offset + one.start, end=offset + one.end)


def _body(text: str, message: Message) -> list[list[tuple[int, int]]]:
    """The paragraphs, each as the spans of its lines."""
    numbered, paragraph, before = [], 0, None
    for start, end in message.lines:
        line = text[start:end]
        if line.rstrip() in ("--", " --"):
            break
        paragraph += not line.strip() or (before is not None and text.count("\n", before, start) > 1)
        before = end
        if line.strip():
            numbered.append((paragraph, (start, end)))
    kept = []
    for _, group in groupby(numbered, lambda item: item[0]):
        lines = [*group]
        whole = " ".join(" ".join(text[start:end].split()) for _, (start, end) in lines)
        if legal := _LEGAL.search(whole):  # The footer goes from the line in which it starts.
            before_it = count_words(whole[: legal.start()])
            while lines and sum(count_words(text[a:b]) for _, (a, b) in lines) > before_it:
                lines.pop()
        kept += lines
    kept = _unsigned(kept, [text[start:end].strip() for _, (start, end) in kept], message.sender)
    if kept and (greeting := _GREETING.match(text[slice(*kept[0][1])])):
        paragraph, (start, end) = kept[0]
        kept[0] = (paragraph, (start + greeting.end(), end))
    return [[span for _, span in group] for _, group in groupby(kept, lambda item: item[0])]


def _unsigned(
    lines: list[tuple[int, tuple[int, int]]], texts: list[str], sender: str | None
) -> list[tuple[int, tuple[int, int]]]:
    """Without the short lines that follow a closing or the sender's name. A postscript stays."""
    end = next((n for n, text in enumerate(texts) if regex.match(r"P\.?S\b", text)), len(texts))
    own = set(terms(sender or ""))
    for number in range(max(1, end - SIGNATURE_LINES), end):
        text = texts[number]
        finished = texts[number - 1].endswith((".", "!", "?"))
        named = _NAME.fullmatch(text) and (own & set(terms(text)) or (finished and number == end - 1))
        rest = texts[number + 1 : end]
        short = all(count_words(line) <= SIGNATURE_WORDS and not _is_prose(line) for line in rest)
        if (named or _CLOSING.fullmatch(text)) and short:
            return lines[:number] + lines[end:]
    return lines


def _is_prose(line: str) -> bool:
    words = line.split()
    return line.endswith((".", "!", "?")) and sum(word.islower() for word in words) > len(words) / 2 + 1
