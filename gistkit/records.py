"""What goes in: a record, its documents, and a selection of its sentences."""

import datetime
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, Protocol

from gistkit.tokenization.blocks import Block, Message
from gistkit.tokenization.dates import parse_date
from gistkit.tokenization.languages import is_chinese, language_code
from gistkit.tokenization.sentences import Sentence, blank_terminal_codes, clean_text, split_sentences
from gistkit.tokenization.words import count_words, has_word

MAX_RECORD_CHARACTERS = 5_000_000
KINDS = ("news", "conversation", "thread", "reviews", "report", "document")
LONGEST_LABEL = 5  # words


@dataclass(frozen=True)
class Heading:
    """A heading, at `start:end` of its document's text. Level 1 is the highest."""

    start: int
    end: int
    text: str
    level: int


@dataclass(frozen=True)
class Page:
    """The text from `start` up to the next Page is on the page or slide `number`, counted from 1."""

    start: int
    number: int


@dataclass(frozen=True)
class Skipped:
    """Something that was not read, such as `Skipped("a.pdf", "pages 2-3", "pictures, without text")`."""

    file: str
    part: str
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.part} in {self.file}: {self.reason}."


@dataclass(frozen=True)
class Document:
    """A text. The fields after `title` are filled when it is read from a file."""

    text: str
    date: datetime.date | None = None
    title: str | None = None
    name: str | None = None  # The file, as the user named it.
    kind: str | None = None  # "thread" for mail, and "conversation" for captions with speakers.
    pages: tuple[Page, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    extracted: bool = False  # The text is not the file's own characters, as in a PDF.
    blocks: tuple[Block, ...] = ()  # In order, and without overlap. With none, all of it is bare text.
    message: Message | None = None  # The mail whose body this is.
    unmarked: str | None = field(default=None, repr=False)  # see `view`

    @property
    def view(self) -> str:
        """The text at the same offsets, with its markup and struck words made invisible."""
        return self.text if self.unmarked is None else self.unmarked

    @property
    def prose(self) -> str:
        """The text without its markup and its code, unless it is all code."""
        code = [(block.start, block.end) for block in self.blocks if block.kind == "code"]
        cuts = [0, *(offset for span in code for offset in span), len(self.text)]
        prose = "".join(self.view[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))
        return (prose if has_word(prose) else self.view).replace("\u200b", "")

    @cached_property
    def headings(self) -> tuple[Heading, ...]:
        spans = ((one.start, one.end, one.level) for one in self.blocks if one.kind == "heading")
        return tuple(
            Heading(start, end, clean_text(self.view[start:end]), level) for start, end, level in spans
        )

    def page_at(self, offset: int) -> int | None:
        """The number of the page that holds this character, if the document has pages."""
        index = bisect_right(self.pages, offset, key=lambda page: page.start)
        return self.pages[index - 1].number if index else None

    def is_label(self, offset: int) -> bool:
        """Whether this character is in a heading that only names its section. A longer one states a point."""
        index = bisect_right(self.headings, offset, key=lambda heading: heading.start)
        heading = self.headings[index - 1] if index else None
        return heading is not None and offset < heading.end and count_words(heading.text) <= LONGEST_LABEL


@dataclass(frozen=True)
class Section:
    """One section of a template.

    Args:
        say: What it should say. This is also the query that finds its sentences.
        ask: What a writer is asked, in place of a request that is made of `say`.
        claim: What a sentence claims by standing in it, such as "It was agreed that". The check reads it so.
        optional: A text may well have nothing for this list, so a small writer is first asked whether it has.
        words: Its usual length. A length that is asked for is shared in the same proportions.
    """

    __pydantic_config__ = {"extra": "forbid", "str_strip_whitespace": True, "str_min_length": 1}

    title: str
    say: str
    ask: str = ""
    style: Literal["paragraph", "bullets"] = "bullets"
    words: int = 50
    claim: str = ""
    optional: bool = True

    def __post_init__(self) -> None:
        check_counts(words=self.words)


@dataclass(frozen=True)
class Record:
    documents: tuple[Document, ...]
    id: str | int | None = None
    query: str | None = None
    guidance: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    language: str | None = None
    summary: str | None = field(default=None, compare=False)  # as it was given, for the check method
    index: str | None = field(default=None, compare=False)  # A request's; a row can never name one.
    kind: str | None = None  # One of KINDS. None is yet to be detected.
    kept: tuple[Sentence, ...] | None = field(default=None, repr=False)  # Its sentences, once it is prepared.
    section: Section | None = None  # The one section of a template that is being written.
    aspects: tuple[str, ...] = ()  # What its kind has the query scorer look for, when there is no query.

    @cached_property
    def text(self) -> str:
        """All the documents' prose as one text. Offsets do not refer to it."""
        return "\n".join(document.prose for document in self.documents)

    @property
    def is_chinese(self) -> bool:
        return language_code(self.language) == "zh" if self.language else is_chinese(self.text)

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The sentences of all the documents, in order. A short heading is none, unless all are."""
        if self.kept is not None:
            return [*self.kept]
        found = [
            sentence
            for index, document in enumerate(self.documents)
            for sentence in split_sentences(document.view, index, self.language)
        ]
        return [one for one in found if not self.documents[one.document].is_label(one.start)] or found

    @property
    def asked(self) -> str | None:
        """What to search its sentences for: the section's subject and the query."""
        return " ".join(filter(None, (self.section.say if self.section else None, self.query))) or None

    @cached_property
    def is_thread(self) -> bool:
        """Whether it holds more than one message."""
        return len({(one.document, one.message) for one in self.sentences if one.message}) > 1

    def content(self) -> list[int]:
        """The sentences that do not rank last. Any sentence may answer a query."""
        return [index for index, one in enumerate(self.sentences) if self.query or not one.is_minor]

    def only(self, indices: Iterable[int]) -> "Record":
        """The record with only these of its sentences, in their order."""
        return replace(self, kept=tuple(self.sentences[index] for index in sorted(set(indices))))


RecordLike = str | Mapping[str, Any] | Record


@dataclass(frozen=True)
class Selection:
    """`chosen` indexes `record.sentences`, the best first. `scores` and each of `parts` cover them all.

    `chosen` is never empty: if no sentence fits the word budget, it holds the best one, which
    `summary_text` and the pipeline cut to fit. `answered` is whether the documents answer the record's
    query, and None if there is none or the selector cannot tell.
    """

    chosen: list[int]
    scores: list[float]
    parts: dict[str, list[float]] = field(default_factory=dict)
    answered: bool | None = None
    ordered: bool = False  # `chosen` is in the order to show, which is otherwise that of the text.


class Selector(Protocol):
    """Chooses a record's sentences. Without a budget it gives its natural summary, about three."""

    def __call__(
        self, record: Record, *, max_words: int | None = None, sentences: int | None = None
    ) -> Selection: ...


def check_counts(**counts: Any) -> None:
    for name, value in counts.items():
        if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or value < 1):
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


def parse_record(
    value: RecordLike,
    *,
    query: str | None = None,
    guidance: str | list[str] | tuple[str, ...] | None = None,
    language: str | None = None,
) -> Record:
    """Check a text or a row, and make it a Record. The keyword arguments override the record's own."""
    if isinstance(value, str):
        record = Record((Document(value),))
    elif isinstance(value, Mapping):
        record = _from_mapping(value)
    elif isinstance(value, Record):
        record = value
    else:
        raise _wrong_type("A record", "a text or a mapping", value)

    changes: dict[str, Any] = {}
    if query is not None:
        changes["query"] = _encodable(_text("query", query))
    if guidance is not None:
        changes["guidance"] = _texts("guidance", guidance)
    if language is not None:
        changes["language"] = _text("language", language)
    if any(getattr(record, name) != new for name, new in changes.items()):
        record = replace(record, **changes)
    _check(record)
    return record


def parse_needs(value: Any) -> list[list[float]]:
    """The label `needs`: for each word that needs another, the two words' offsets and a strength."""
    try:
        needs = [[float(word), float(needed), float(strength)] for word, needed, strength in value or ()]
    except (TypeError, ValueError):
        raise ValueError('"needs" must list triples of numbers: two offsets and a strength.') from None
    if not all(0 <= strength <= 1 for *_, strength in needs):
        raise ValueError('A strength in "needs" must be from 0 to 1.')
    return needs


def _from_mapping(row: Mapping[str, Any]) -> Record:
    identifier = row.get("id")
    if isinstance(identifier, bool) or not isinstance(identifier, str | Integral | None):
        raise _wrong_type('"id"', "a text or a whole number", identifier)
    return Record(
        documents=_documents(row),
        id=int(identifier) if isinstance(identifier, Integral) else identifier,
        query=_optional_text(row, "query"),
        guidance=_texts("guidance", row.get("guidance")),
        references=_texts("references", row.get("references")) or _texts("summary", row.get("summary")),
        language=_optional_text(row, "language") or None,
        summary=row["summary"] if isinstance(row.get("summary"), str) else None,
    )


def _documents(row: Mapping[str, Any]) -> tuple[Document, ...]:
    one, many = row.get("document"), row.get("documents")
    if many is not None and not isinstance(many, list | tuple):
        raise _wrong_type('"documents"', "a list", many)
    if one is None and many is None:
        raise ValueError('The record has neither "document" nor "documents".')
    if one and many:
        raise ValueError('The record has both "document" and "documents": keep one.')
    if many or one is None:
        return tuple(map(_document, many or ()))
    return (Document(_text("document", one)),)


def _document(value: Any) -> Document:
    if isinstance(value, Document):
        return value
    if isinstance(value, str):
        return Document(value)
    if not isinstance(value, Mapping):
        raise _wrong_type('Each of "documents"', "a text or a mapping", value)
    if value.get("text") is None:
        raise ValueError('One of "documents" has no "text".')
    date = value.get("date")
    undated = date is None or (isinstance(date, str) and not date.strip())
    return Document(
        _text("text", value["text"]), None if undated else parse_date(date), _optional_text(value, "title")
    )


def _check(record: Record) -> None:
    texts = [record.query or "", *record.guidance, *record.references]
    size = sum(map(len, texts)) + sum(len(doc.text) + len(doc.title or "") for doc in record.documents)
    if size > MAX_RECORD_CHARACTERS:
        raise ValueError(f"The record has {size:,} characters, over the limit of {MAX_RECORD_CHARACTERS:,}.")
    if not any(has_word(blank_terminal_codes(document.view)) for document in record.documents):
        raise ValueError("There is no text to summarize: the input is empty or holds no word.")
    if record.query is not None and not has_word(record.query):
        raise ValueError("The query is blank: give it some words, or leave it out.")


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _wrong_type(f'"{name}"', "a text", value)
    return value


def _optional_text(row: Mapping[str, Any], name: str) -> str | None:
    return None if row.get(name) is None else _encodable(_text(name, row[name]))


def _texts(name: str, value: Any) -> tuple[str, ...]:
    """One text or a list of them, without the blank ones."""
    values = value if isinstance(value, list | tuple) else [value]
    for item in values:
        if not isinstance(item, str | None):
            raise _wrong_type(f'"{name}"', "a text or a list of texts", item)
    return tuple(text for text in map(_encodable, filter(None, values)) if text.strip())


def _encodable(text: str) -> str:
    """Without halves of surrogate pairs, which JSON allows and tokenizers do not. Documents keep theirs."""
    return text.encode(errors="ignore").decode()


def _wrong_type(subject: str, expected: str, value: Any) -> ValueError:
    return ValueError(f"{subject} must be {expected}, not {type(value).__name__}.")
