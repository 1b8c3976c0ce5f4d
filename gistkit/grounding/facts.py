"""The names and numbers of a sentence, and whether its sources bear them out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

import regex

from gistkit.tokenization.lexicon import ALIASES, CALENDAR, COMMON_OPENERS, FUNCTION_WORDS, TITLES
from gistkit.tokenization.numerals import find_numbers, rounds
from gistkit.tokenization.words import terms

CONTEXT = 3  # The terms on each side that make up a fact's place in its sentence.
CONTRADICTS = 1.5  # A rival that fits a fact's place this well stands in its stead.
OUTWEIGHS = 2.5  # By this much a rival must fit better than a fact that the sources also hold.
ROUNDING = Decimal("0.1")

_ROUGHLY = {"about", "around", "roughly", "approximately", "nearly", "almost", "over", "under", "than"}
_COUNTS = {"two", "three", "four", "five"}
_YEAR = regex.compile(r"(?:1\d|20)\d\d")
_IN_NAME = regex.compile(r"(?<=\p{Lu}-?)\d")  # COVID-19, H1N1
_WORD = regex.compile(
    r"(?:\p{Lu}\.){2,}|(?<!\w)(?:\p{Ll}\.){2,}"  # U.S., and u.s. in a lower-case text
    r"|(?<![\p{Lu}\p{Ll}\d])(?:\p{Lu}['’](?=\p{Lu}))?[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*"
)
_OPENING = regex.compile(r"(?r)(?:\A|[.!?:)|]\s*|--\s|[\"“‘(\[]|(?<!\w)')[^\p{L}\p{N}]{0,8}")
_JOINS_NAME = regex.compile(r"[ -]|(?<=\b\p{Lu})\. ")
_PREDICATE = regex.compile(
    r"['’]s\b|, \d|,? (?:and \p{Lu}|who\b)"
    r"| (?:is|was|has|had|will|would|can|could|did|also|said|told|won|made|took|[a-z]{2,20}(?:ed|[^su]s))\b"
)
_COMMON_ENDING = regex.compile(r".{2,}(?:[^aeiou]s|ees|ies|ing|ed|ly|tion|sion|ment|ity|ist|ness|one|body)")
_NEVER_NAMES = (FUNCTION_WORDS - {"may", "will"}) | TITLES


@dataclass(frozen=True)
class Fact:
    """A name, with its words, or a number, with its possible values, and the terms on either side."""

    text: str
    start: int
    end: int
    before: tuple[str, ...]  # The nearest first. The sentence's edge is an empty term.
    after: tuple[str, ...]
    words: tuple[str, ...] = ()
    values: frozenset[Decimal] = frozenset()
    doubtful: bool = False  # It may be no fact: "one", or a word whose capital only opens the sentence.

    @property
    def is_count(self) -> bool:
        """Whether a summary may have reached it by counting, as with "two friends"."""
        return self.text.lower() in _COUNTS


class Usage:
    """How an input writes its words: which are names, and which names stand side by side."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.lower: Counter[str] = Counter()
        self.capital: Counter[str] = Counter()  # Not counting a sentence's first word.
        self.given_names: dict[str, set[str]] = defaultdict(set)
        for text in texts:
            previous = None
            for word in () if text.isupper() else _WORD.finditer(text):
                key = _key(word[0])
                if word[0][0].islower():
                    self.lower[key] += 1
                elif key not in _NEVER_NAMES:
                    if previous and _JOINS_NAME.fullmatch(text, previous.end(), word.start()):
                        self.given_names[key].add(_key(previous[0]))
                    self.capital[key] += not _opens(text, word.start())
                    previous = word

    def is_name(self, key: str) -> bool:
        return self.capital[key] > self.lower[key]


class Statement:
    """A sentence of a summary or a source, with its names and numbers."""

    def __init__(self, text: str, usage: Usage) -> None:
        self.text = text
        self.words = {_key(word) for word in _WORD.findall(text)} | set(map(_key, terms(text)))
        numbers = [
            _fact(
                text, n.start, n.end, values=n.values, doubtful=n.vague or bool(_IN_NAME.match(text, n.start))
            )
            for n in find_numbers(text)
        ]
        self.facts = sorted([*numbers, *_find_names(text, usage, numbers)], key=lambda fact: fact.start)


def is_held(fact: Fact, sources: Sequence[Statement], usage: Usage) -> bool:
    """Whether the sources have the number, the name, or a short form of the name."""
    if fact.values:
        return any(_is_number(fact, other) for source in sources for other in source.facts)
    present = {word for word in fact.words if any(_has(source, word) for source in sources)}
    if present == set(fact.words) or _has_acronym(fact, sources):
        return True
    # "Ana Ruiz" for "Ruiz" or for "Ana", unless the input gives either of them another name.
    for first, second in pairwise(fact.words):
        given = usage.given_names.get(second, set())
        if first in given:
            continue
        if second not in present and not usage.lower[second]:
            return False
        known = usage.capital[first] or any(not usage.lower[name] for name in given)
        if first not in present and not usage.lower[first] and known:
            return False
    return fact.words[-1] in present or any(w in present and not usage.lower[w] for w in fact.words[-2:])


def is_displaced(fact: Fact, claim: Statement, sources: Sequence[Statement]) -> bool:
    """Whether a source has the words around the fact, with another name or number in its place."""
    own = rival = 0.0
    held = False
    for other in (other for source in sources for other in source.facts):
        if _same(fact, other):
            own, held = max(own, _fit(fact, other)), True
        elif bool(other.values) == bool(fact.values) and not (other.doubtful and other.values):
            moved = any(_same(other, mine) for mine in claim.facts)
            rival = max(rival, _fit(fact, other) - moved)
    return rival >= (own + OUTWEIGHS if held else CONTRADICTS)


def _same(fact: Fact, other: Fact) -> bool:
    if fact.values or not other.words:
        return _is_number(fact, other)
    short, long = sorted((fact.words, other.words), key=len)
    return set(short) <= set(long) or (short[-1] == long[-1] and len(long) > 2) or short == (_initials(long),)


def _is_number(fact: Fact, other: Fact) -> bool:
    """Whether the fact is the other's number at its own precision, or roughly, as in "nearly 20,000"."""
    rounded = fact.before[0] in _ROUGHLY and not _YEAR.fullmatch(fact.text)
    slack = ROUNDING if rounded and all(value % 10 == 0 for value in fact.values) else 0
    return any(rounds(a, b) or abs(a - b) <= slack * b for a in fact.values for b in other.values)


def _fit(fact: Fact, other: Fact) -> float:
    """How far the terms around the two agree. A function word or an edge counts half."""
    fit = 0.0
    for mine, theirs in ((fact.before, other.before), (fact.after, other.after)):
        for term, match in zip(mine, theirs, strict=False):
            if term != match:
                break
            fit += 0.5 if not term or term in FUNCTION_WORDS else 1
    return fit


def _has(source: Statement, word: str) -> bool:
    """Also by a longer or shorter form of the word: "Syria" and "Syrian", "Democrat" and "Democrats"."""
    forms = {word, f"{word}s", word.removesuffix("s"), word[:3] if word in CALENDAR else word}
    return not forms.isdisjoint(source.words) or any(
        long.startswith(short) and len(short) > 3 and long[len(short) :] in ("s", "n", "ns", "an", "i")
        for short, long in (sorted((word, other), key=len) for other in source.words)
    )


def _has_acronym(fact: Fact, sources: Sequence[Statement]) -> bool:
    if len(fact.words) > 1:
        return any(_initials(fact.words) in other.words for source in sources for other in source.facts)
    names = (other.words for source in sources for other in source.facts)
    return len(fact.words[0]) > 1 and any(fact.words[0] == _initials(words) for words in names)


def _initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words)


def _find_names(text: str, usage: Usage, numbers: Sequence[Fact]) -> Iterator[Fact]:
    """Runs of capitalized words."""
    words = list(_WORD.finditer(text))
    shouted = text.isupper() or _is_title_case(words, usage)  # Then a capital is no sign of a name.
    runs: list[list[regex.Match]] = []
    for word in words:
        key = _key(word[0])
        acronym = len(word[0]) > 1 and word[0].isupper() and not shouted
        if not word[0][0].isupper() or (key in _NEVER_NAMES and not acronym):
            continue
        if any(number.start <= word.start() < number.end for number in numbers):
            continue
        if len(word[0]) == 1 and text[word.end() : word.end() + 1].isdigit():  # "Q3" is its number
            continue
        ordinary = usage.lower[key] and not acronym and _opens(text, word.start())
        if (shouted or ordinary) and not usage.is_name(key):
            continue
        joins = runs and _JOINS_NAME.fullmatch(text, runs[-1][-1].end(), word.start())
        if joins and key not in CALENDAR:
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        start, keys = run[0].start(), tuple(_key(word[0]) for word in run)
        lone_opener = len(run) == 1 and _opens(text, start) and not run[0][0].isupper()
        doubtful = lone_opener and not usage.is_name(keys[0]) and not _acts_as_name(text, run[0])
        yield _fact(text, start, run[-1].end(), words=keys, doubtful=doubtful)


def _acts_as_name(text: str, word: regex.Match) -> bool:
    """A singular subject without an article, as in "Ruiz has resigned", unless news often opens so."""
    key = _key(word[0])
    common = key in COMMON_OPENERS or _COMMON_ENDING.fullmatch(key)
    return key in CALENDAR - {"may", "march"} or (not common and bool(_PREDICATE.match(text, word.end())))


def _is_title_case(words: Sequence[regex.Match], usage: Usage) -> bool:
    """Every long word has a capital, though the input writes most of them without."""
    capitalized = len(words) > 3 and all(word[0][0].isupper() for word in words if len(word[0]) > 3)
    return capitalized and sum(usage.lower[_key(word[0])] > 0 for word in words) > len(words) / 2


def _fact(
    text: str,
    start: int,
    end: int,
    *,
    words: tuple[str, ...] = (),
    values: frozenset[Decimal] = frozenset(),
    doubtful: bool,
) -> Fact:
    before = [*(t for t in reversed(terms(text[max(0, start - 80) : start])) if t not in TITLES), ""]
    after = [*terms(text[end : end + 80]), ""]
    return Fact(
        text[start:end], start, end, tuple(before[:CONTEXT]), tuple(after[:CONTEXT]), words, values, doubtful
    )


def _key(word: str) -> str:
    key = "".join(terms(word))
    return ALIASES.get(key, key)


def _opens(text: str, position: int) -> bool:
    return _OPENING.match(text, 0, position) is not None
