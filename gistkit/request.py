"""What is asked of a summary, and the length that follows from it."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

from gistkit.records import KINDS, Record, RecordLike, check_counts, parse_record
from gistkit.tokenization.words import count_words, has_word

MethodName = Literal["abstractive", "extractive", "headline", "check"]
STYLES = ("paragraph", "bullets")
SHORTEST, LONGEST = 0.88, 1.22  # The shares of `words` between which a summary ends.
USUAL_SENTENCES, SENTENCE_WORDS = 3, 20  # What a writer gives by itself.


class OptionError(ValueError):
    """The method that a record went to does not take one of the options."""


@dataclass(frozen=True)
class Length:
    """A summary's length in words. One that is under `least` is lengthened with the input's own sentences."""

    least: int = 0
    aim: int | None = None
    most: int | None = None

    def of_part(self, words: int) -> "Length":
        """The length of a part of the summary that is written by itself."""
        return Length(0, words, min(int(LONGEST * words), self.most or 2 * words))


@dataclass(frozen=True)
class Request:
    """The options of a summary. Every stage takes what it needs from this one object.

    Args:
        method: By default the model's. `check` reads each record's `summary`.
        query, guidance, language, kind: These override a record's own.
        guidance_strength: Overrides the model's; 0 switches steering off.
        max_words, sentences: The most that a summary may have. Both hold.
        words: The length to aim at.
        style: `paragraph` or `bullets`.
        instruction: What the summary is for. A writer that cannot follow one refuses it.
        template: The name or file of the sections to write. "none" gives plain prose.
        summary_language: The language to write in. By default the text's own.
        shorten: Shorten picked sentences with the headline model, so that `max_words` holds more.
        newest_first: The documents have no dates, but run from the newest to the oldest.
        scores: List every sentence's score, and its parts, under "scores".
        check: Whether a checker reads the summary. By default it reads those of the abstractive method.
        truncation: Cut a long text at the model's window, instead of selecting from all of it.
        index: A folder that keeps the query scorer's encodings of the documents, for later questions.
        search: Arguments of `generate`, such as `max_length`, `num_beams` or `do_sample`.
    """

    method: MethodName | None = None
    query: str | None = None
    guidance: str | list[str] | tuple[str, ...] | None = None
    language: str | None = None
    guidance_strength: float | None = None
    max_words: int | None = None
    sentences: int | None = None
    shorten: bool = False
    newest_first: bool = False
    scores: bool = False
    check: bool | None = None
    truncation: bool | str | None = None
    index: str | os.PathLike[str] | None = None
    words: int | None = None
    style: str | None = None
    instruction: str | None = None
    kind: str | None = None
    template: str | os.PathLike[str] | None = None
    summary_language: str | None = None
    search: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_counts(max_words=self.max_words, sentences=self.sentences, words=self.words)
        for name, path in {"index": self.index, "template": self.template}.items():
            if not (path is None or (isinstance(path, str | os.PathLike) and str(path).strip())):
                raise ValueError(f"{name} must be the name of a file or folder, not {path!r}.")
        for name, choices in {"method": get_args(MethodName), "style": STYLES, "kind": KINDS}.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"Unknown {name} {value!r}: choose one of {', '.join(choices)}.")
        for name, text in {
            "instruction": self.instruction,
            "summary's language": self.summary_language,
        }.items():
            if not (text is None or (isinstance(text, str) and has_word(text))):
                raise ValueError(f"The {name} is blank: give it some words, or leave it out.")
        if self.guidance_strength is not None and not 0 <= self.guidance_strength < math.inf:
            raise ValueError(f"guidance_strength must be a number from 0 up, not {self.guidance_strength!r}.")

    @classmethod
    def of(cls, **options: Any) -> "Request":
        """From a call's keywords. Those that have no field are left for the model's search."""
        options.pop("clean_up_tokenization_spaces", None)  # from transformers 4; spacing is always clean
        search = {name: value for name, value in options.items() if value is not None}
        own = {one.name: search.pop(one.name) for one in fields(cls)[:-1] if one.name in search}
        return cls(**own, search=search)

    def given(self) -> dict[str, Any]:
        """The options that are set, as `of` takes them."""
        own = {one: getattr(self, one.name) for one in fields(self)[:-1]}
        return {one.name: value for one, value in own.items() if value is not one.default} | dict(self.search)

    @property
    def truncates(self) -> bool:
        return self.truncation not in (None, False, "do_not_truncate")

    def read(self, value: RecordLike) -> Record:
        """The record of a text or a row, with this request's query, guidance, language, kind and index."""
        record = parse_record(value, query=self.query, guidance=self.guidance, language=self.language)
        if self.kind not in (None, record.kind):
            record = replace(record, kind=self.kind)
        return record if self.index is None else replace(record, index=os.fspath(self.index))

    def length(self, record: Record, usual: int | None = None, *, reach_usual: bool = False) -> Length:
        """How long the record's summary should be. `usual` is the aim if no length was asked for."""
        many = (self.sentences or 0) > USUAL_SENTENCES
        aim = self.words or (SENTENCE_WORDS * self.sentences if self.sentences and (many or usual) else usual)
        if not aim:
            return Length(most=self.max_words)
        whole = sum(count_words(sentence.text) for sentence in record.sentences)
        most = min(int(LONGEST * aim), self.max_words or 2 * aim) if self.words else self.max_words
        aim = min(aim, whole, math.ceil(0.9 * (self.max_words or 2 * aim)))
        if many and not self.words:  # Only the number of sentences ends it.
            return Length(whole, aim, most)
        return Length(math.ceil(SHORTEST * aim) if self.words or reach_usual else 0, aim, most)
