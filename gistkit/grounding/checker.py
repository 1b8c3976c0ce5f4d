"""Gives a summary's sentences their sources, their support and their verdicts."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gistkit.modeling.loading import choose_device
from gistkit.modeling.pretrained import Pretrained, load_writer
from gistkit.modeling.progress import report
from gistkit.records import Record
from gistkit.results import SummarySentence, with_support
from gistkit.tokenization.languages import can_read, language_name
from gistkit.tokenization.words import join_sentences

from .claims import claim_of
from .evidence import Evidence, EvidenceFinder
from .head import signals
from .judges import Judge
from .loading import load_judge
from .meaning import ENCODER_LANGUAGES, Encoder
from .repair import repair
from .tracing import Tracer

logger = logging.getLogger("gistkit")

Summary = tuple[Record, Sequence[str]]  # a record, and the sentences of a summary of it


@dataclass(frozen=True)
class Case:
    """All that is known of one sentence before the judge reads it. A `quoted` one is the input's own."""

    entry: SummarySentence
    claim: str
    evidence: Evidence
    unfounded: bool
    quoted: bool
    readable: bool

    @property
    def pair(self) -> tuple[str, str]:
        return self.evidence.text, self.claim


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

    @property
    def judge(self) -> Judge:
        if isinstance(self._loaded, OSError):
            raise self._loaded
        return self._loaded

    def check(self, summaries: Sequence[Summary]) -> list[list[SummarySentence]]:
        """An entry for each sentence of each summary. Raises OSError if the judge cannot be had."""
        report("Checking")
        cases = [self.cases(record, texts) for record, texts in summaries]
        pairs = [*dict.fromkeys(c.pair for some in cases for c in some if c.readable and not c.quoted)]
        chances = dict(zip(pairs, self.judge.read(pairs), strict=True)) if pairs else {}
        if None in chances.values():
            logger.warning("A sentence is unchecked: it is too long for the checker, or got no yes or no.")
        return [[self._entry(case, chances.get(case.pair)) for case in some] for some in cases]

    def can_check(self, record: Record) -> bool:
        """Whether the judge is there, and reads the record's language."""
        try:
            return can_read(self.judge.languages, record.text, record.language)
        except OSError:
            return False

    def repaired(
        self, record: Record, draft: Sequence[str], allows: Callable[[str], bool]
    ) -> list[SummarySentence]:
        """The checked draft, less its unsupported sentences. `allows` says whether a text is in budget."""
        return repair(record, self._check_if_possible(record, draft), allows)

    def completed(self, record: Record, sentences: Sequence[SummarySentence]) -> list[SummarySentence]:
        """The sentences, with a verdict on those that had none. They keep their sources."""
        texts = [one["text"] for one in sentences if one["verdict"] == "unchecked"]
        found = iter(self._check_if_possible(record, texts) if texts else [])
        return [
            one | next(found) | {"sources": one["sources"]} if one["verdict"] == "unchecked" else one
            for one in sentences
        ]

    def _check_if_possible(self, record: Record, draft: Sequence[str]) -> list[SummarySentence]:
        """A summary of our own never fails for want of a judge: it is then only traced."""
        try:
            return self.check([(record, draft)])[0]
        except OSError as error:
            logger.warning(f"The summary is unchecked. {error}")
            return [*map(Tracer(record.sentences).trace, draft)]

    def cases(self, record: Record, texts: Sequence[str]) -> list[Case]:
        languages = self.judge.languages
        encodes = can_read(ENCODER_LANGUAGES, record.text, record.language)
        finder = EvidenceFinder(record, self.encoder if encodes else None, self.judge.budget)
        tracer = Tracer(record.sentences)
        own = {sentence.text for sentence in record.sentences}
        # A short sentence does not show its language, but the summary around it does.
        legible = can_read(languages, join_sentences(texts))
        cases = []
        for text in texts:
            claim = claim_of(text)
            evidence = finder.find(claim)
            entry, unfounded = tracer.trace_within(claim, evidence.numbers, evidence.akin)
            readable = (
                legible and can_read(languages, claim) and can_read(languages, evidence.text, record.language)
            )
            cases.append(Case(entry | {"text": text}, claim, evidence, unfounded, claim in own, readable))
        if not all(case.readable for case in cases):
            names = ", ".join(map(language_name, languages or ()))
            logger.warning(f"The checker reads only {names}, so text in another language is unchecked.")
        return cases

    def _entry(self, case: Case, chance: float | None) -> SummarySentence:
        if case.readable and case.quoted:
            support = 1.0
        elif case.readable and chance is not None:
            support = self.judge.head.support(
                signals(chance, case.claim, case.evidence.copied, case.unfounded)
            )
        else:
            return case.entry
        entry = with_support(case.entry, support)
        # The judge has then found "Britain" in "the UK", or counted to "two" itself.
        return entry | {"unsupported": []} if entry["verdict"] == "supported" else entry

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
