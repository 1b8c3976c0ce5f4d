"""Gives a summary's sentences their sources, their support and their verdicts."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from gistkit.modeling.catalog import MULTILINGUAL_ENCODER
from gistkit.modeling.loading import choose_device
from gistkit.modeling.pretrained import Pretrained, load_writer
from gistkit.modeling.progress import report
from gistkit.records import Record
from gistkit.results import THRESHOLD, SummarySentence, with_support
from gistkit.tokenization.languages import detect_language, language_code, language_name
from gistkit.tokenization.words import join_sentences

from .cases import Case, CaseMaker, tracer_of
from .claims import claim_of, clauses_of, refers_back, under_section
from .drafts import content_words
from .head import signals
from .judges import Judge, Pair
from .loading import load_judge
from .meaning import Encoder

logger = logging.getLogger("gistkit")

CLOSE = 0.17  # A support so near to the threshold is in doubt.

Summary = tuple[Record, Sequence[str]]  # a record, and the sentences of a summary of it


@dataclass
class Reading:
    """One sentence of a summary while it is judged. `doubted` are the words that made it fail."""

    text: str
    case: Case
    make: CaseMaker
    before: "Reading | None"
    support: float | None = None
    doubted: list[str] = field(default_factory=list)

    @property
    def passes(self) -> bool:
        return self.support is not None and self.support >= THRESHOLD

    def entry(self) -> SummarySentence:
        entry = self.case.entry | {"text": self.text}
        if self.support is None:
            return entry
        # If it passes, the judge has found "Britain" in "the UK", or counted to "two" itself.
        doubted = [] if self.passes else entry["unsupported"] or self.doubted
        return with_support(entry, self.support) | {"unsupported": doubted}


class Checker:
    """`judge` is a Judge, a model's folder or Hub id, or None for the default.

    The first use loads it, to run at `precision`: see `Judge.tune`. `encoder` and `load_chat` let it
    share a caller's models.
    """

    def __init__(
        self,
        judge: Judge | str | os.PathLike[str] | None = None,
        device: Any = None,
        precision: str = "auto",
        brief: bool = False,
        encoder: Encoder | None = None,
        load_chat: Callable[[str], Pretrained] = load_writer,
    ) -> None:
        self._named, self.device, self._tuning = judge, choose_device(device, precision), (precision, brief)
        self.encoder, self._load_chat = encoder or Encoder(self.device), load_chat
        self.multilingual_encoder = Encoder(self.device, MULTILINGUAL_ENCODER.name)

    @property
    def judge(self) -> Judge:
        if isinstance(self._loaded, OSError):
            raise self._loaded
        return self._loaded

    def check(self, summaries: Sequence[Summary]) -> list[list[SummarySentence]]:
        """An entry for each sentence of each summary. Raises OSError if the judge cannot be had."""
        report("Checking")
        grouped = [self._readings(record, texts) for record, texts in summaries]
        readings = [one for some in grouped for one in some]
        for reading, support in zip(readings, self._supports([one.case for one in readings]), strict=True):
            reading.support = support
        self._read_again(readings)
        self._find_doubted_clauses(readings)
        return [[one.entry() for one in some] for some in grouped]

    def check_own(self, record: Record, draft: Sequence[str]) -> list[SummarySentence]:
        """A summary of our own never fails for want of a judge: it is then only traced."""
        try:
            return self.check([(record, draft)])[0]
        except OSError as error:
            logger.warning(f"The summary is unchecked. {error}")
            return [*map(tracer_of(record).trace, draft)]

    def can_check(self, record: Record) -> bool:
        """Whether the judge is there, and reads the record's language."""
        language = language_code(record.language) if record.language else detect_language(record.text)
        try:
            return self.judge.for_languages({language}) is not None
        except OSError:
            return False

    def completed(self, record: Record, sentences: Sequence[SummarySentence]) -> list[SummarySentence]:
        """The sentences, with a verdict on those that had none. They keep their sources."""
        texts = [one["text"] for one in sentences if one["verdict"] == "unchecked"]
        found = iter(self.check_own(record, texts) if texts else [])
        return [
            one | next(found) | {"sources": one["sources"]} if one["verdict"] == "unchecked" else one
            for one in sentences
        ]

    def case_maker(self, record: Record, texts: Sequence[str]) -> CaseMaker:
        return CaseMaker(record, texts, self._encoder_for, self.judge.budget)

    def _readings(self, record: Record, texts: Sequence[str]) -> list[Reading]:
        make, readings = self.case_maker(record, texts), list[Reading]()
        for text in texts:
            readings.append(Reading(text, make(claim_of(text)), make, readings[-1] if readings else None))
        return readings

    def _read_again(self, readings: Sequence[Reading]) -> None:
        """A sentence that passed by itself must also hold after the one before it, and in its section."""
        further = [(one, case) for one in readings if one.passes for case in _in_context(one)]
        for (reading, _), support in zip(further, self._supports([case for _, case in further]), strict=True):
            if support is not None and support < THRESHOLD:
                reading.support = support

    def _find_doubted_clauses(self, readings: Sequence[Reading]) -> None:
        """Each clause of a long sentence that failed is judged with evidence of its own."""
        failed = [one for one in readings if one.support is not None and not one.passes]
        clauses = [
            (one, one.make(clause))
            for one in failed
            if not one.case.entry["unsupported"]
            for clause in clauses_of(one.case.claim)
        ]
        for (reading, case), support in zip(clauses, self._supports([c for _, c in clauses]), strict=True):
            if support is not None and support < THRESHOLD:
                reading.doubted.append(case.claim)

    def _supports(self, cases: Sequence[Case]) -> list[float | None]:
        """Each case's support, or None if no judge could read it."""
        judges = [*map(self._judge_of, cases)]
        if None in judges:
            names = ", ".join(map(language_name, self.judge.languages or ()))
            logger.warning(f"The checker reads only {names}, so text in another language is unchecked.")
        chances = {
            judge: _chances(judge, [c for c, own in zip(cases, judges, strict=True) if own is judge])
            for judge in dict.fromkeys(judges)
            if judge
        }
        return [
            _support(case, judge, chances[judge].get(case.pair)) if judge else None
            for case, judge in zip(cases, judges, strict=True)
        ]

    def _judge_of(self, case: Case) -> Judge | None:
        judge = self.judge.for_languages(case.languages)
        return judge.careful() if judge and case.is_hard and not case.quoted else judge

    def _encoder_for(self, languages: set[str]) -> Encoder | None:
        if languages == {"en"}:
            return self.encoder
        return self.multilingual_encoder if self.judge.for_languages(languages) else None

    @cached_property
    def _loaded(self) -> Judge | OSError:
        """A failure is kept too, so that each batch does not wait for the network again."""
        if isinstance(self._named, Judge):
            return self._named
        report("Loading the checker")
        try:
            judge = load_judge(
                None if self._named is None else os.fspath(self._named), self.device, self._load_chat
            )
        except OSError as error:
            return error
        judge.tune(*self._tuning)
        return judge


def _chances(judge: Judge, cases: Sequence[Case]) -> dict[Pair, float]:
    """The judge reads each pair once, and its careful counterpart those whose verdict is close."""
    asked = {case.pair: case for case in cases if not case.quoted}
    read = zip(asked, judge.read([*asked]) if asked else (), strict=True)
    chances = {pair: chance for pair, chance in read if chance is not None}
    if len(chances) < len(asked):
        logger.warning("A sentence is unchecked: it is too long for the checker, or got no yes or no.")
    supports = {pair: judge.head.support(signals(chance, asked[pair])) for pair, chance in chances.items()}
    close = [pair for pair, support in supports.items() if abs(support - THRESHOLD) < CLOSE]
    if close and (careful := judge.careful()) is not judge:
        again = zip(close, careful.read(close), strict=True)
        chances |= {pair: chance for pair, chance in again if chance is not None}
    return chances


def _support(case: Case, judge: Judge, chance: float | None) -> float | None:
    if case.quoted:
        return 1.0
    if chance is None:
        return None
    # An item that is repeated without its heading is false if that is "Removed" or "Myths".
    for heading in case.nearest.under if case.evidence.is_copy else ():
        if content_words(heading.text).isdisjoint(content_words(case.claim)) and judge.retracts(heading.text):
            return 0.0
    return judge.head.support(signals(chance, case))


def _in_context(reading: Reading) -> Iterator[Case]:
    """What the sentence also claims by where it stands. A small model takes any proposal for a decision."""
    claim, before, record = reading.case.claim, reading.before, reading.make.record
    for stronger in under_section(claim, record.section):
        yield replace(reading.make(stronger), is_hard=True)
    if before and before.passes and refers_back(claim):
        joined = join_sentences([before.case.claim, claim])
        if joined not in record.text:
            yield reading.make(joined)
