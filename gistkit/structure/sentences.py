"""A record's sentences, each with its block, its section and the context that it needs."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

import regex

from gistkit.records import Document, Record
from gistkit.tokenization.blocks import Block, Message
from gistkit.tokenization.progress import through
from gistkit.tokenization.sentences import MAX_WORDS, Sentence, clean_text, rules_for, split_passage
from gistkit.tokenization.words import count_words, has_word, terms

from .context import with_context, with_short_replies
from .guessing import with_blocks

COPIED_WORDS = 4  # A shorter sentence, such as "I agree.", may well be written twice.
OPENS = "^"  # Before some words, it says that a sentence opened with them.

# How transcribers and chat programs mark what is not speech.
_NOISE = regex.compile(
    r"\{[a-z_ -]{2,20}\}|<unk>|\[\d\d?:\d\d(?::\d\d)?\]|[\[(<](?i:inaudible|unintelligible|cross-?talk"
    r"|laugh\w{0,3}|applause|music|silence|pause|noise|cough\w{0,3}|sighs?|media omitted)[\d: .]{0,12}[\])>]"
)
_LOOSE_SPACE = regex.compile(
    r" (?=[,.?!;](?:\s|$)|['’] ?(?:s|t|m|d|re|ve|ll)\b|n't\b)|(?<=\w ?['’]) (?=(?:s|t|m|d|re|ve|ll)\b)"
)
_TICKS = {None: "", False: "[ ] ", True: "[x] "}


def structured(record: Record) -> Record:
    """The record with its blocks and its sentences. Mail runs from the newest message to the oldest."""
    if record.kept is not None:
        return record
    documents, numbers, sections = tuple(map(with_blocks, record.documents)), count(), count()
    sentences: list[Sentence] = []
    for index, document in enumerate(documents):
        language = record.language or rules_for(document.view)
        own = with_context([*_passages(document, index, language, numbers, sections)])
        # A guess never removes anything, so only a heading that the format marks is no sentence.
        sentences += [one for one in own if not _is_label(one, record.documents[index])]
        next(numbers)  # Two documents are never adjacent.
    if any(sentence.message for sentence in sentences):
        sentences = with_short_replies(_by_message(sentences, documents))
    return replace(record, documents=documents, kept=tuple(sentences or record.sentences))


def _passages(
    document: Document, index: int, language: str | None, numbers: Iterator[int], sections: Iterator[int]
) -> Iterator[list[Sentence]]:
    """The sentences of each block that has any."""
    view = document.view
    speech = _NOISE.sub(lambda noise: " " * len(noise[0]), view)
    section, heading = next(sections), None
    for block in through(view, document.blocks, lambda block: block.end):
        if block.kind == "heading":
            section, heading = next(sections), clean_text(view[block.start : block.end])
        found = _sentences(speech if block.kind == "turn" else view, block, index, language)
        own = [
            replace(one, block=block, number=next(numbers), section=section, heading=heading) for one in found
        ]
        if own and block.kind != "header":
            yield own


def _sentences(view: str, block: Block, index: int, language: str | None) -> list[Sentence]:
    words = view[block.start : block.end]
    if block.kind in ("row", "heading", "code") and has_word(words) and count_words(words) <= MAX_WORDS:
        return [Sentence(_row(block) or clean_text(words), index, block.start, block.end)]
    found = [*split_passage(view, block.start, block.end, index, language)]
    if block.kind == "turn":
        label = f"{block.speaker}: " if block.speaker else ""
        return [replace(one, text=label + _LOOSE_SPACE.sub("", one.text)) for one in found]
    return (
        found if block.done is None else [replace(one, text=_TICKS[block.done] + one.text) for one in found]
    )


def _row(block: Block) -> str:
    """Each cell after its header, as in "Item: Tiles; 2024: 900"."""
    columns = block.columns or [""] * len(block.cells)
    cells = [
        f"{name}: {cell}" if name else cell for name, cell in zip(columns, block.cells, strict=False) if cell
    ]
    return clean_text("; ".join(dict.fromkeys(cells) if block.columns else cells))


def _is_label(sentence: Sentence, given: Document) -> bool:
    """Whether it only names a section or a table's columns. It is then the context of other sentences."""
    is_header = sentence.block is not None and sentence.block.is_header
    return is_header or (given.is_label(sentence.start) and not sentence.text.endswith(("?", "？")))


def _by_message(sentences: Sequence[Sentence], documents: Sequence[Document]) -> list[Sentence]:
    """The newest message first. What a message only copies from an older one is read once."""
    messages: dict[tuple[int, int], list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        messages[sentence.document, sentence.message.number if sentence.message else 0].append(sentence)
    places = {index: place for place, index in enumerate(_oldest_first(documents))}
    said: set[tuple[str, ...]] = set()
    bodies = []
    for key in sorted(messages, key=lambda key: (places[key[0]], key[1])):
        body = _without_copies(messages[key], documents[key[0]].view, said)
        wordings = [tuple(terms(one.text)) for one in messages[key]]
        said.update(words for one, words in zip(messages[key], wordings, strict=True) if one.is_minor)
        said.update((OPENS, *words[:COPIED_WORDS]) for words in wordings)
        said.update(_runs([*chain.from_iterable(wordings)]))
        if body:
            bodies.append(body)
    return [replace(one, section=age) for age, body in enumerate(reversed(bodies)) for one in body]


def _without_copies(sentences: list[Sentence], view: str, said: set[tuple[str, ...]]) -> list[Sentence]:
    """One message, less the signatures and quotations that were read before, however they are now wrapped."""

    def was_said(text: str) -> bool:
        return len(words := terms(text)) >= COPIED_WORDS and said >= _runs(words)

    message, body = sentences[0].message or Message(), []
    for one in sentences:
        # Where quoted lines were run together, their marks stand inside a paragraph.
        own, _, rest = view[one.start : one.end].partition(">")
        is_quoted = message.quoted or (one.block and one.block.depth)
        opens = not has_word(own) or (OPENS, *terms(rest)[:COPIED_WORDS]) in said  # unlike "File > Save"
        if opens and was_said(rest):
            body += [replace(one, text=clean_text(own), end=one.start + len(own.rstrip()))] * has_word(own)
        elif not ((is_quoted and was_said(one.text)) or (one.is_minor and tuple(terms(one.text)) in said)):
            body.append(one)
    if body == sentences:
        return body
    # Beside copies, a quoted scrap that is too short to tell is one too.
    is_nameless = message.quoted and not message.sender
    return [
        one for one in body if len(terms(one.text)) >= COPIED_WORDS or not (is_nameless or one.text[0] == ">")
    ]


def _runs(words: Sequence[str]) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + COPIED_WORDS]) for start in range(len(words) - COPIED_WORDS + 1)}


def _oldest_first(documents: Sequence[Document]) -> list[int]:
    """By their dates or, if one has none, as they were given."""

    def sent(document: Document) -> datetime.datetime | None:
        messages = (block.message for block in document.blocks if block.message)
        moment = max(messages, key=lambda one: one.number, default=Message()).sent
        return moment or (
            datetime.datetime.combine(document.date, datetime.time()) if document.date else None
        )

    dated = [(moment.timestamp(), index) for index, one in enumerate(documents) if (moment := sent(one))]
    return [index for _, index in sorted(dated)] if len(dated) == len(documents) else [*range(len(documents))]
