"""The names and numbers of a summary sentence, and whether a source holds them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex

from .lexicon import FUNCTION_WORDS, TITLES
from .numerals import find_numbers
from .words import terms

_WORD = regex.compile(r"(?:\p{Lu}\.){2,}|[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*")
_OPENING = regex.compile(r"(?r)(?:\A|[.!?:]\s|[\"“‘(\[]|(?<!\w)')[^\p{L}\p{N}]*")


@dataclass(frozen=True)
class Fact:
    """A name, with its terms, or a number, with its possible values."""

    text: str
    start: int
    end: int
    terms: tuple[str, ...] = ()
    values: frozenset[Decimal] = frozenset()


class Casing:
    """How an input capitalizes its words, which tells a name from a sentence's first word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.lower: Counter[str] = Counter()
        self.capital: Counter[str] = Counter()
        for text in texts:
            for word in () if text.isupper() else _WORD.finditer(text):
                if word[0].islower():
                    self.lower[word[0].casefold()] += 1
                elif not _opens(text, word.start()):
                    self.capital[word[0].casefold()] += 1

    def is_name(self, word: str) -> bool:
        return self.capital[word.casefold()] > self.lower[word.casefold()]


def find_facts(text: str, casing: Casing) -> list[Fact]:
    """The names and numbers of a sentence, in order."""
    numbers = [
        Fact(text[n.start : n.end], n.start, n.end, values=n.values)
        for n in find_numbers(text)
        if not n.vague
    ]
    return sorted([*numbers, *_names(text, casing)], key=lambda fact: fact.start)


def holds(source: str, fact: Fact) -> bool:
    """Whether the source has the number, or the name's last word."""
    if fact.values:
        return any(number.values & fact.values for number in find_numbers(source))
    return fact.terms[-1] in terms(source)


def _names(text: str, casing: Casing) -> Iterator[Fact]:
    for word in _WORD.finditer(text):
        if word[0][0].isupper() and word[0].lower() not in FUNCTION_WORDS | TITLES:
            if casing.is_name(word[0]) or not (text.isupper() or _opens(text, word.start())):
                yield Fact(word[0], word.start(), word.end(), tuple(terms(word[0])))


def _opens(text: str, position: int) -> bool:
    return _OPENING.match(text, 0, position) is not None
