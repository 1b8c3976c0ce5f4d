"""The default judge: a small model, a large one for hard cases, and a third for other languages."""

import logging
from collections.abc import Callable, Collection, Sequence
from functools import cache

from gistkit.modeling.catalog import CHECKER, LARGE_CHECKER, MULTILINGUAL_CHECKER
from gistkit.tokenization.lexicon import word_set

from .head import Head
from .judges import Judge, Pair

logger = logging.getLogger("gistkit")

#: Fitted on the validation rows of SummEdits and QAGS. scripts/experiments/measure_checker.py fits another.
HEAD = Head(odds=0.3, copied=0.3, misplaced=-1.381, length=0.719, bias=-1.05)
#: Of the models that judge alone. These are set by hand, on a few threads and translations.
HEADS = {
    LARGE_CHECKER.name: Head(odds=0.5, misplaced=-0.5, length=0.4, bias=-0.35),
    MULTILINGUAL_CHECKER.name: Head(misplaced=-1.0, bias=0.5),
}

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
        return self._small.read(pairs)

    def careful(self) -> Judge:
        return self._further(LARGE_CHECKER.name) or self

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
        judge.head = HEADS[name]
        judge.tune(*self._tuning)
        return judge
