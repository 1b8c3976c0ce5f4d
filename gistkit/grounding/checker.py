"""Gives a summary's sentences their sources, their support and their verdicts."""

import logging
import math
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
from .judges import Judge, Pair
from .loading import load_judge
from .meaning import Encoder
from .wording import as_evidence

logger = logging.getLogger("gistkit")

DENIED = 0.12  # Below this support, the evidence speaks against a sentence, and is not merely too short.
SURE = 0.7  # the least support of each clause, for a sentence to pass by its clauses
CERTAIN = 0.95  # the least support, for a sentence to pass by its own sources alone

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
        self._read_by_clauses(readings)
        self._read_by_sources(readings)
        self._read_again(readings)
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
        return CaseMaker(record, texts, self._encoder_for, self.judge.budget, self.judge.is_common)

    def _readings(self, record: Record, texts: Sequence[str]) -> list[Reading]:
        make, readings = self.case_maker(record, texts), list[Reading]()
        for text in texts:
            readings.append(
                Reading(
                    text, _in_section(make(claim_of(text)), record), make, readings[-1] if readings else None
                )
            )
        return readings

    def _read_again(self, readings: Sequence[Reading]) -> None:
        """A sentence that passed by itself must also hold after the one before it."""
        further = [(one, case) for one in readings if one.passes for case in _in_context(one)]
        for (reading, _), support in zip(further, self._supports([case for _, case in further]), strict=True):
            if support is not None and support < THRESHOLD:
                reading.support = support

    def _read_by_clauses(self, readings: Sequence[Reading]) -> None:
        """Each clause of a long sentence that failed is judged with evidence of its own.

        A sentence that sums up more passages than its evidence holds can so pass.
        """
        for one in readings:
            if one.support is None or one.passes or one.case.entry["unsupported"]:
                continue
            clauses = clauses_of(one.case.claim)
            supports = [support or 0.0 for support in self._supports([*map(one.make, clauses)])]
            one.doubted = [text for text, own in zip(clauses, supports, strict=True) if own < THRESHOLD]
            if one.support >= DENIED and min(supports, default=0) >= SURE:
                one.support = min(supports)

    def _read_by_sources(self, readings: Sequence[Reading]) -> None:
        """Other sentences distract a multilingual model, so it reads a doubt again without them."""
        for one in readings:
            case, record = one.case, one.make.record
            is_doubt = DENIED <= (one.support or 0) < THRESHOLD and not case.entry["unsupported"]
            if not is_doubt or "en" in case.languages or record.is_thread:  # Later mail may overrule it.
                continue
            cited = {(source["document"], source["start"]) for source in case.entry["sources"]}
            own = [n for n, other in enumerate(record.sentences) if (other.document, other.start) in cited]
            if not own:
                continue
            evidence = replace(case.evidence, text=as_evidence(record, own, case.claim))
            [support] = self._supports([replace(case, evidence=evidence)])
            if support and support >= CERTAIN:
                one.support = support

    def _supports(self, cases: Sequence[Case]) -> list[float | None]:
        """Each case's support, or None if no judge could read it."""
        judges = [self.judge.for_languages(case.languages) for case in cases]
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
    """The judge reads each pair once."""
    asked = [*dict.fromkeys(case.pair for case in cases if not case.quoted)]
    read = zip(asked, judge.read(asked) if asked else (), strict=True)
    chances = {pair: chance for pair, chance in read if chance is not None}
    if len(chances) < len(asked):
        logger.warning("A sentence is unchecked: it is too long for the checker, or got no yes or no.")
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
    odds = chance * math.exp(judge.bias + judge.absent * case.absent + judge.misplaced * case.misplaced)
    return odds / (odds + 1 - chance + 1e-9)


def _in_section(case: Case, record: Record) -> Case:
    """With what the sentence also claims by standing in its section, such as that it was agreed."""
    claim = under_section(case.claim, record.section)
    return case if claim == case.claim else replace(case, claim=claim, quoted=False)


def _in_context(reading: Reading) -> Iterator[Case]:
    claim, before = reading.case.claim, reading.before
    if before and before.passes and refers_back(claim):
        joined = join_sentences([before.case.claim, claim])
        if joined not in reading.make.record.text:
            yield reading.make(joined)
