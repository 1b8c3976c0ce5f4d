"""The default judge: a small model, a large one for its doubts, and a third for other languages."""

import logging
from collections.abc import Callable, Collection, Sequence
from functools import cache

from gistkit.modeling.catalog import CHECKER, LARGE_CHECKER, MULTILINGUAL_CHECKER
from gistkit.tokenization.lexicon import word_set

from .head import Head, chance_of, log_odds
from .judges import Judge, Pair
from .wording import OPEN_TASK

logger = logging.getLogger("gistkit")

#: Fitted by scripts/experiments/measure_checker.py.
HEAD = Head(odds=0.3, copied=0.3, misplaced=-1.381, length=0.719, bias=-1.05)
MULTILINGUAL_HEAD = Head(misplaced=-3.0)
DOUBTFUL = (-5.5, 2.0)  # Between these log-odds of the small model, the large one reads too.

#: Those that the multilingual model was trained on, by its card.
LANGUAGES = sorted(
    word_set("ar bg bn de el en es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta th tr uk ur vi zh")
)

RETRACTION = "This is about something that is gone, solved, rejected or untrue."
RETRACTS = 0.1  # The large model's chance of that, from which a heading is taken to say so.


class Panel(Judge):
    """`load` gives a model's judge by its name. The large and the multilingual one load when first needed."""

    name, languages, head = CHECKER.name, LANGUAGES, HEAD

    def __init__(self, load: Callable[[str], Judge]) -> None:
        self._load, self._small, self._tuning = load, load(CHECKER.name), ("float32", False)
        self._further, self.retracts = cache(self._load_further), cache(self._retracts)  # type: ignore[method-assign]

    def read(self, pairs: Sequence[Pair]) -> list[float | None]:
        chances = self._small.read(pairs)
        doubtful = [n for n, chance in enumerate(chances) if _is_doubtful(chance, pairs[n][0])]
        if doubtful and (large := self._further(LARGE_CHECKER.name)):
            for number, second in zip(doubtful, large.read([pairs[n] for n in doubtful]), strict=True):
                first = second if OPEN_TASK in pairs[number][0] else chances[number]
                if first is not None and second is not None:
                    chances[number] = chance_of((log_odds(first) + log_odds(second)) / 2)
        return chances

    def for_languages(self, languages: Collection[str]) -> Judge | None:
        if set(languages) == {"en"}:
            return self
        return self._further(MULTILINGUAL_CHECKER.name) if super().for_languages(languages) else None

    def tune(self, precision: str, brief: bool = False) -> None:
        self._tuning = precision, brief
        self._small.tune(precision, brief)

    def _retracts(self, heading: str) -> bool:
        large = self._further(LARGE_CHECKER.name)
        return bool(large and (large.read([(f"{heading.rstrip(':')}:", RETRACTION)])[0] or 0) >= RETRACTS)

    def _load_further(self, name: str) -> Judge | None:
        try:
            judge = self._load(name)
        except OSError as error:
            logger.warning(f"The check goes on without one of its models. {error}")
            return None
        judge.head = MULTILINGUAL_HEAD  # The large model's chances go through the panel's own head.
        judge.tune(*self._tuning)
        return judge


def _is_doubtful(chance: float | None, evidence: str) -> bool:
    """The small model takes an open task for a done one, and is sure of it."""
    return chance is not None and (DOUBTFUL[0] < log_odds(chance) < DOUBTFUL[1] or OPEN_TASK in evidence)
