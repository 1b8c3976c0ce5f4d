"""Source sentences as a judge reads them: with who said them, when, and under which heading."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import regex

from gistkit.records import Record
from gistkit.tokenization.lexicon import CALENDAR, FUNCTION_WORDS
from gistkit.tokenization.sentences import Sentence, with_stop
from gistkit.tokenization.words import join_sentences, terms, truncate_words

from .figures import row_for, with_bounds, with_roundings

_REPLY = regex.compile(r"(?i)^(?:(?:re|fwd?|aw): *)+")
TITLE_WORDS = 25  # of a heading, a lead-in or a subject

# Entailment models were trained on prose. They heed these words, and overlook a header or a mark.
OPEN_TASK = "It is not yet true that:"


def as_evidence(record: Record, numbers: Iterable[int], claim: str = "") -> str:
    """These sentences in the order in which they were said. Of a table, only what bears on the claim."""
    sentences = [record.sentences[number] for number in sorted(numbers)]
    if record.is_thread:
        sentences = _as_exchanged(sentences)
    groups = [[*own] for _, own in groupby(sentences, lambda one: (one.document, one.section))]
    # A date or a subject draws the judge's eye from a short reply, so it is given only where it may count.
    words = set(terms(claim))
    is_dated = bool(words & CALENDAR) or any(word.isdigit() and len(word) == 4 for word in words)
    subjects = {_subject(one) for one in sentences}
    parts, said = [], {one for one in subjects if (words - FUNCTION_WORDS).isdisjoint(terms(one))}
    for before, own in zip([None, *groups], groups, strict=False):
        text, first = join_sentences(_lines(record, own, claim, said)), own[0]
        who, when = first.speaker or "someone", _when(first) * is_dated
        if first.message and not record.is_thread:
            text = f"A message from {who}{when}: {text}"
        elif first.message and before and before[0].section > first.section:
            text = f'Later{when}, {who} replied: "{text}"'
        elif first.message:
            text = f'{who} wrote{when}: "{text}"'
        parts.append(text)
    # A document's first heading often says whose it is, which no sentence repeats.
    for title in record.documents[sentences[0].document].headings[:1]:
        if words.issuperset(terms(title.text)) and not any(title.text in part for part in parts):
            parts.insert(0, with_stop(title.text))
    return with_roundings(with_bounds(join_sentences(parts)), claim)


def with_origin(record: Record, sentence: Sentence) -> str:
    """The sentence with all that its place tells: its title, headings, sender and date."""
    above = (one.text for one in sentence.under if one.block and one.block.is_header)
    sender = (sentence.speaker or "", _when(sentence)) if sentence.message else ()
    return " | ".join(filter(None, (sentence.text, *_titles(record, sentence), *above, *sender)))


def _as_exchanged(sentences: Sequence[Sentence]) -> list[Sentence]:
    """The oldest message first. An answer between quoted lines follows the line that it answers."""
    places = {(one.document, one.start): (-one.section, one.number) for one in sentences}

    def place(one: Sentence) -> tuple[int, ...]:
        own = places[one.document, one.start]
        above = (places.get((other.document, other.start)) for other in one.needs if other.start < one.start)
        return (*max((other for other in above if other and other[0] < own[0]), default=()), *own)

    return sorted(sentences, key=place)


def _lines(record: Record, sentences: Sequence[Sentence], claim: str, said: set[str]) -> Iterator[str]:
    """The sentences of one section. A speaker is named once a turn, and a title unless it is `said`."""
    if not sentences[0].message:
        said = set()
    for before, one in zip([None, *sentences], sentences, strict=False):
        for title in _titles(record, one):
            if title not in said and title != one.text:
                yield title if title.endswith((":", "：")) else f"{title.rstrip('.')}:"
            said.add(title)
        said.add(one.text)
        block = one.block
        if block and block.columns:
            yield with_stop(row_for(block, claim))
        elif block and block.done is not None:
            yield with_stop(f"{'Done:' if block.done else OPEN_TASK} {one.text[4:]}")
        else:
            text = one.spoken if before and before.speaker == one.speaker else one.text
            yield with_stop(text) if block and not one.breaks_off and text[-1].isalnum() else text


def _titles(record: Record, sentence: Sentence) -> list[str]:
    document = record.documents[sentence.document]
    above = (one.text for one in sentence.under if not (one.block and one.block.is_header))
    if sentence.message:
        titles = [_subject(sentence), *above]
    else:
        titles = [document.title or "", f"{document.date:%d %B %Y}" if document.date else ""]
        titles += [sentence.heading or "", *above]
    return [truncate_words(title, TITLE_WORDS) for title in dict.fromkeys(titles) if title]


def _subject(sentence: Sentence) -> str:
    return _REPLY.sub("", sentence.message.subject) if sentence.message else ""


def _when(sentence: Sentence) -> str:
    sent = sentence.message and sentence.message.sent
    return f" on {sent.day} {sent:%B %Y}" if sent else ""
