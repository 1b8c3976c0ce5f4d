"""Source sentences as a judge reads them: with who said them, when, and under which heading."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from gistkit.records import Record
from gistkit.tokenization.sentences import Sentence, with_stop
from gistkit.tokenization.words import join_sentences, truncate_words

from .figures import row_for, with_roundings

TITLE_WORDS = 25  # of a heading, a lead-in or a subject

# Entailment models were trained on prose. They heed these words, and overlook a header or a mark.
OPEN_TASK = "It is not yet true that:"


def as_evidence(record: Record, numbers: Iterable[int], claim: str = "") -> str:
    """These sentences in the order in which they were said. Of a table, only what bears on the claim."""
    sentences = [record.sentences[number] for number in sorted(numbers)]
    if record.is_thread:
        sentences = _as_exchanged(sentences)
    groups = [[*own] for _, own in groupby(sentences, lambda one: (one.document, one.section))]
    parts = []
    for place, own in enumerate(groups):
        text = join_sentences(_lines(record, own, claim))
        if own[0].message and record.is_thread:
            who, when = own[0].speaker or "Someone", _when(own[0])
            text = f'Later{when}, {who} replied: "{text}"' if place else f'{who} wrote{when}: "{text}"'
        elif own[0].message:
            text = f"A message from {own[0].speaker or 'someone'}{_when(own[0])}: {text}"
        parts.append(text)
    return with_roundings(join_sentences(parts), claim)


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


def _lines(record: Record, sentences: Sequence[Sentence], claim: str) -> Iterator[str]:
    """The sentences of one section. A title is given once, and a speaker once for each turn."""
    said: set[str] = set()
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
            yield with_stop(text) if block and block.kind in ("turn", "item") and text[-1].isalnum() else text


def _titles(record: Record, sentence: Sentence) -> list[str]:
    document = record.documents[sentence.document]
    above = (one.text for one in sentence.under if not (one.block and one.block.is_header))
    if sentence.message:
        titles = [sentence.message.subject, *above]
    else:
        titles = [document.title or "", f"{document.date:%d %B %Y}" if document.date else ""]
        titles += [sentence.heading or "", *above]
    return [truncate_words(title, TITLE_WORDS) for title in dict.fromkeys(titles) if title]


def _when(sentence: Sentence) -> str:
    sent = sentence.message and sentence.message.sent
    return f" on {sent.day} {sent:%B %Y}" if sent else ""
