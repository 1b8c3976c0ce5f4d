"""All that is known of a claim before a judge reads it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from gistkit.records import Record
from gistkit.results import SummarySentence
from gistkit.tokenization.languages import detect_language, language_code
from gistkit.tokenization.lexicon import MONTHS, TITLES, word_set
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import join_sentences, terms

from .evidence import Budget, Encode, Evidence, EvidenceFinder
from .facts import Fact
from .figures import foreign_digits, wrong_units
from .tracing import Tracer
from .wording import with_origin

CAPITAL_NOUNS = "de"  # In this language a capital is no sign of a name.
STEM = 4  # Names that share so many first letters may be one: "Italy" and "Italian".
SYNONYMS = [word_set("us usa united states america american"), word_set("uk united kingdom britain british")]
_DATE = regex.compile(r"(?|\b(\d\d?)/(\d\d?)\b|\b\d{4}-(\d\d)-(\d\d)\b|\b(\d\d?)[.-](\d\d?)[.-]\d\d)")


@dataclass(frozen=True)
class Case:
    """
    Args:
        nearest: The source sentence that is nearest to the claim.
        languages: Those of the claim and its evidence.
        absent: It has a name or a figure that is nowhere in the source.
        misplaced: The source has another name or number in the place of one of its own.
        quoted: It is a sentence of the source that needs no context.
    """

    entry: SummarySentence
    claim: str
    evidence: Evidence
    nearest: Sentence
    languages: frozenset[str]
    absent: bool
    misplaced: bool
    quoted: bool

    @property
    def pair(self) -> tuple[str, str]:
        return self.evidence.text, self.claim


class CaseMaker:
    """Makes the cases of one summary. `encoder_for` gives an encoder that reads the given languages."""

    def __init__(
        self,
        record: Record,
        texts: Sequence[str],
        encoder_for: Callable[[set[str]], Encode | None],
        budget: Budget,
        is_common: Callable[[str], bool] = lambda word: False,
    ) -> None:
        self.record, self.tracer, self._is_common = record, tracer_of(record), is_common
        # A short sentence does not show its language, but the summary around it does.
        self.language = detect_language(join_sentences(texts))
        source = self._language_of(record.text)
        encode = encoder_for({self.language, source})
        self.finder = EvidenceFinder(record, encode, budget, translated=self.language != source)

    def __call__(self, claim: str) -> Case:
        evidence = self.finder.find(claim)
        sources = [self.record.sentences[number] for number in evidence.numbers]
        own = detect_language(claim)
        own = self.language if own == "en" else own
        theirs = self._language_of(join_sentences(one.text for one in sources))
        entry, flagged = self.tracer.trace_within(claim, evidence.numbers, evidence.akin)
        flagged = {f: why for f, why in flagged.items() if _can_compare(f, own, theirs) and self._is_fact(f)}
        figures = wrong_units(claim, evidence.text)
        if {own, theirs} != {"en"}:
            figures += foreign_digits(claim, self._text)
        return Case(
            entry | {"unsupported": [*dict.fromkeys([*(fact.text for fact in flagged), *figures])]},
            claim,
            evidence,
            sources[0],
            frozenset({own, theirs}),
            absent=bool(figures) or any(why == "absent" and self._is_new(f) for f, why in flagged.items()),
            misplaced=any(flagged.values()),
            quoted=claim in self._standing_alone,
        )

    def _language_of(self, text: str) -> str:
        return language_code(self.record.language) if self.record.language else detect_language(text)

    def _is_fact(self, fact: Fact) -> bool:
        """A plain word is no name for opening a sentence, nor is a month that the source gives in digits."""
        if fact.words in (("am",), ("pm",)) and fact.before[0].isdigit():  # part of a time of day
            return False
        if fact.start == 0 and fact.words and not fact.text.isupper():
            first, *others = fact.text.split()
            if self._is_common(first) and all(word[:STEM] in self._stems for word in terms(" ".join(others))):
                return False
        return not (len(fact.words) == 1 and fact.words[0] in self._months)

    @cached_property
    def _months(self) -> set[str]:
        numbers = {int(part) for date in _DATE.findall(self._text) for part in date}
        return {month for number, month in enumerate(MONTHS, 1) if number in numbers}

    def _is_new(self, fact: Fact) -> bool:
        """Whether the source has no other form of it either, which would be for the judge to weigh."""
        if fact.values:
            return any(map(str.isdigit, fact.text))
        titles = tuple(TITLES & self._stems)  # "Gov." for "Governor"
        return any(word[:STEM] not in self._stems and not word.startswith(titles) for word in fact.words)

    @cached_property
    def _text(self) -> str:
        return "\n".join(one.text for one in self.tracer.sentences)

    @cached_property
    def _stems(self) -> set[str]:
        words = {*terms(self._text), *terms(self._text.replace(".", ""))}
        words |= {word for names in SYNONYMS if words & names - {"united", "states"} for word in names}
        return {word[:STEM] for word in words}

    @cached_property
    def _standing_alone(self) -> set[str]:
        """Not a list's item, a piece of a sentence, one that has a reply, or one of an earlier message."""
        return {
            one.text
            for one in self.record.sentences
            if not (one.under or one.needs or one.resumes or one.breaks_off or (one.message and one.section))
        }


def tracer_of(record: Record) -> Tracer:
    """A tracer that also finds a name or a date in a sentence's headings, or in its message's header."""
    return Tracer([replace(one, text=with_origin(record, one)) for one in record.sentences])


def _can_compare(fact: Fact, language: str, source_language: str) -> bool:
    """Names change in translation, and numbers are read only as English and Chinese write them."""
    if language != source_language:
        return False
    if fact.values:
        return language in ("en", "zh")
    return language != CAPITAL_NOUNS or fact.text.isupper()
