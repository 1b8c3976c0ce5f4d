"""The few sentences of an input that a checker reads for one claim, found by words and by meaning."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gistkit.records import Record
from gistkit.tokenization.tfidf import keywords
from gistkit.tokenization.words import count_words, terms

from .figures import ExactFigures
from .wording import as_evidence

FULL = 0.9  # Evidence that fills this share of its budget takes no more scraps.
# A claim is a near copy when one sentence holds this much of its words, and three leave this little out.
COPY_HELD, COPY_LEFT = 0.7, 0.1
# What a sentence gains by standing next to a chosen one. The one before may say who "she" is.
BEFORE_FIRST, BEFORE, AFTER = 0.15, 0.1, 0.05
# A further sentence is a source too if it is this near to the claim, and has this share of the first's score.
AKIN, AKIN_SHARE = 0.3, 0.75
WHOLE = 1.25  # A text within so many times the budget is read whole.
FOLLOWED = 2  # So many of the nearest sentences bring their neighbours, or what later messages say of them.
LATER = 2  # sentences of later messages, for each of those

Encode = Callable[[Sequence[str]], np.ndarray | None]


@dataclass(frozen=True)
class Budget:
    """The words of evidence for a near copy, for any other claim, and for a claim about talk or mail."""

    copy: int = 70
    paraphrase: int = 170
    talk: int = 220


@dataclass(frozen=True)
class Evidence:
    """
    Args:
        numbers: The indices of its sentences, the nearest to the claim first.
        text: Those sentences, as the judge reads them.
        akin: Those of them that say much the same as the claim, each with its nearness, from 0 to 1.
        is_copy: The claim is a near copy of them.
    """

    numbers: list[int]
    text: str
    akin: dict[int, float]
    is_copy: bool


class EvidenceFinder:
    """An index of one record. It is made in linear time, and each claim costs linear time again.

    `translated` claims are in another language than the record, so their words count for little.
    """

    def __init__(
        self,
        record: Record,
        encode: Encode | None = None,
        budget: Budget | None = None,
        translated: bool = False,
    ) -> None:
        self._by_meaning = 0.8 if translated else 0.5
        self.record, self.sentences = record, record.sentences
        self._encode, self._budget = encode, budget or Budget()
        # With its sender's name, so that what is said of a person finds that person's messages.
        texts = (f"{one.speaker or ''} {one.text}" if one.message else one.text for one in self.sentences)
        self._keywords = [set(keywords(terms(text))) for text in texts]
        self._lengths = np.array([count_words(sentence.text) for sentence in self.sentences])
        self._minor = np.array([one.is_minor for one in self.sentences])
        self._places = {(one.document, one.start): number for number, one in enumerate(self.sentences)}
        self._figures = ExactFigures(one.text for one in self.sentences)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(self._keywords):
            for word in words:
                self._holders[word].append(number)

    def find(self, claim: str) -> Evidence:
        weights = self._weights(" ".join([claim, *self._figures.rounded_by(claim)]))
        near = self._shares(weights)
        is_copy = self._is_copy(weights, near)
        if not is_copy and (cosines := self._cosines(claim)) is not None:
            near = near + self._by_meaning * (cosines - near)
        budget = self._budget.copy if is_copy else self._budget.paraphrase
        if self.sentences[int(near.argmax())].speaker:
            budget = self._budget.talk
        if not is_copy and self._lengths[~self._minor].sum() <= WHOLE * budget:
            budget = math.ceil(self._lengths[~self._minor].sum() / FULL) + 1
        numbers = self._choose(weights, near, budget, is_copy and self.record.is_thread)
        least = math.inf if is_copy else max(AKIN, AKIN_SHARE * near[numbers[0]])
        akin = {n: float(near[n].clip(0, 1)) for n in numbers if near[n] >= least}
        return Evidence(numbers, as_evidence(self.record, numbers, claim), akin, is_copy)

    def _weights(self, claim: str) -> dict[str, float]:
        """The claim's keywords, the rarer the heavier. They sum to 1."""
        rarity = {
            word: math.log(1 + len(self.sentences) / max(1, len(self._holders.get(word, ()))))
            for word in sorted(set(keywords(terms(claim))))
        }
        total = sum(rarity.values())
        return {word: value / total for word, value in rarity.items()}

    def _shares(self, weights: Mapping[str, float]) -> np.ndarray:
        """How much of the weight each sentence holds."""
        shares = np.zeros(len(self.sentences))
        for word, weight in weights.items():
            shares[self._holders.get(word, [])] += weight
        return shares

    def _without(self, weights: Mapping[str, float], number: int) -> dict[str, float]:
        return {word: weight for word, weight in weights.items() if word not in self._keywords[number]}

    def _is_copy(self, weights: Mapping[str, float], shares: np.ndarray) -> bool:
        for _ in range(3):
            weights = self._without(weights, int(np.argmax(self._shares(weights) + 1e-3 * shares)))
        return bool(shares.max() >= COPY_HELD and sum(weights.values()) <= COPY_LEFT)

    def _choose(self, weights: Mapping[str, float], near: np.ndarray, budget: int, least: bool) -> list[int]:
        """Take, each time, the sentence that is nearest and adds the most of the words not yet found.

        With `least`, it stops once they are found. In a whole thread, a judge overlooks the telling reply.
        """
        chosen: list[int] = []
        context: list[int] = []
        beside = np.zeros(len(near) + 1)  # The spare place takes what falls off either end.
        free = ~self._minor | (near >= near.max())  # A footer is evidence only for what is said of it.
        words = 0
        while free.any() and words < FULL * budget:
            number = int(np.where(free, near + self._shares(weights) + beside[:-1], -np.inf).argmax())
            beside[number - 1] = max(beside[number - 1], BEFORE if chosen else BEFORE_FIRST)
            beside[number + 1] = max(beside[number + 1], AFTER)
            chosen.append(number)
            weights = self._without(weights, number)
            for new in dict.fromkeys([number, *self._context(number, len(chosen) <= FOLLOWED)]):
                if new not in context and (len(chosen) == 1 or words + self._lengths[new] <= budget):
                    context.append(new)
                    words += self._lengths[new]
            if least and sum(weights.values()) <= COPY_LEFT:
                break
            free &= self._lengths <= budget - words
            free[context] = True  # They cost nothing more, and may be the next nearest.
            free[chosen] = False
        return [*dict.fromkeys([*chosen, *context])]

    def _context(self, number: int, follow: bool) -> Iterator[int]:
        """What a sentence may mislead without: its question or reply, the turns beside it, and later mail."""
        sentence = self.sentences[number]
        needed = (self._places.get((one.document, one.start)) for one in sentence.needs)
        yield from (other for other in needed if other is not None)
        if follow and sentence.message:
            shares = self._shares(self._weights(sentence.text))
            shares *= [bool(one.message) and one.section < sentence.section for one in self.sentences]
            yield from (int(n) for n in np.argsort(-shares, kind="stable")[:LATER] if shares[n])
        elif follow and sentence.speaker:
            yield from range(max(0, number - 1), min(len(self.sentences), number + 2))

    def _cosines(self, claim: str) -> np.ndarray | None:
        vector = self._encode([claim]) if self._encode else None
        return None if vector is None or self._vectors is None else self._vectors @ vector[0]

    @cached_property
    def _vectors(self) -> np.ndarray | None:
        return self._encode([sentence.text for sentence in self.sentences]) if self._encode else None
