"""The default judge: one model for English, and one for other languages."""

import logging
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property

from gistkit.modeling.catalog import CHECKER, MULTILINGUAL_CHECKER
from gistkit.tokenization.lexicon import word_set

from .judges import Judge, Pair

logger = logging.getLogger("gistkit")

#: Those that the multilingual model was trained on, by its card.
LANGUAGES = sorted(
    word_set("ar bg bn de el en es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta th tr uk ur vi zh")
)

RETRACTION = "This is about removals, bug fixes, rejections or falsehoods."
RETRACTS = 0.35  # From this chance of that, a heading is taken to say so.


class Panel(Judge):
    """`load` gives a model's judge by its name. The multilingual one loads when it is first needed."""

    name, languages = CHECKER.name, LANGUAGES
    bias, misplaced = 0.1, -1.0  # Chosen on validation rows.

    def __init__(self, load: Callable[[str], Judge]) -> None:
        self._load, self._english, self._tuning = load, load(CHECKER.name), ("float32", False)
        self.retracts = cache(self._retracts)  # type: ignore[method-assign]

    def read(self, pairs: Sequence[Pair]) -> list[float | None]:
        return self._english.read(pairs)

    def _retracts(self, heading: str) -> bool:
        return (self.read([(f"{heading.rstrip(':')}:", RETRACTION)])[0] or 0) >= RETRACTS

    def is_common(self, word: str) -> bool:
        return self._english.is_common(word)

    def for_languages(self, languages: Collection[str]) -> Judge | None:
        if set(languages) == {"en"}:
            return self
        return self._multilingual if super().for_languages(languages) else None

    def tune(self, precision: str, brief: bool = False) -> None:
        self._tuning = precision, brief
        self._english.tune(precision, brief)

    @cached_property
    def _multilingual(self) -> Judge | None:
        try:
            judge = self._load(MULTILINGUAL_CHECKER.name)
        except OSError as error:
            logger.warning(f"Only English is checked. {error}")
            return None
        judge.bias, judge.misplaced = 0.5, -1.0  # Set on a few translations.
        judge.tune(*self._tuning)
        return judge
