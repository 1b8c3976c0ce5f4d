"""From a summary sentence back to the source sentences that it came from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from gistkit.modeling.remote_code import not_exported
from gistkit.quotations import source_of
from gistkit.results import Source, SummarySentence, unchecked
from gistkit.tokenization.lexicon import FUNCTION_WORDS
from gistkit.tokenization.sentences import Sentence, clean_text
from gistkit.tokenization.words import terms

from .facts import Fact, Statement, Usage, is_displaced, is_held

MAX_SOURCES = 3
REAL_COVER = 2.0  # What a further source must add: two content words, or one with the word beside it.
LOOK_BACK = 3  # How many sentences before a source may name what it refers to.
LEAD = 2  # The opening sentences, whose names the whole text may refer to.
THROUGHOUT = 3  # In this many sentences, a name is a subject of the text.
MOST_MENTIONS = 20  # Bounds the work for a name that a long input repeats.

Feature = str | tuple[str, str]  # A term, or a pair of adjacent terms.


class Tracer:
    """An index of one input's sentences, by term and by word pair."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self._index: dict[Feature, list[int]] = defaultdict(list)
        self._by_text: dict[str, int] = {}
        self._statements: dict[int, Statement] = {}
        for number, sentence in enumerate(sentences):
            if self._by_text.setdefault(sentence.text, number) == number:
                for feature in _features(sentence.text):
                    self._index[feature].append(number)

    def trace(self, text: str) -> SummarySentence:
        """The sentence's entry in a result: its text, its sources, and the facts that they do not hold."""
        cited, flagged = self._cite(Statement(clean_text(text), self._usage))
        return self._entry(text, cited, flagged, {})

    @not_exported
    def trace_within(
        self, text: str, evidence: Sequence[int], akin: Mapping[int, float]
    ) -> tuple[SummarySentence, dict[Fact, str]]:
        """`trace`, given the sentences that a checker reads, the nearest first, and those `akin` in meaning.

        Also gives the facts that they lack, each with why: "absent" from the whole input, "displaced" by
        another, or "" if it may well be sound.
        """
        claim = Statement(clean_text(text), self._usage)
        cited, flagged = self._cite(claim)
        if claim.text in self._by_text:
            return self._entry(text, cited, flagged, {}), {}
        if cited and cited[0] not in evidence:  # it shares only a stray word
            cited = cited[1:]
        cited = [*dict.fromkeys([evidence[0], *cited])]
        sources = [*map(self._statement, cited)]
        left = {}
        for fact in flagged:
            displaced = is_displaced(fact, claim, sources)
            holders = [n for n in evidence if is_held(fact, [self._statement(n)], self._usage)]
            if holders and not displaced:
                cited.append(holders[0])
            else:
                absent = not (holders or fact.is_count or self._mentions(fact, cited))
                left[fact] = "" if fact.doubtful else "absent" if absent else "displaced" * displaced
        return self._entry(text, [*dict.fromkeys([*cited, *akin])], [*left], akin), left

    def _cite(self, claim: Statement) -> tuple[list[int], list[Fact]]:
        """The sentences that the claim's words come from, and its facts that they do not bear out."""
        if claim.text in self._by_text:
            return [self._by_text[claim.text]], []
        cited = self._cover({feature: _weight(feature) for feature in _features(claim.text)}, claim)
        for fact in claim.facts:
            if (referent := self._referent(fact, claim, cited)) is not None:
                cited.append(referent)
        return cited, [fact for fact in claim.facts if self._is_unsupported(fact, claim, cited)]

    def _entry(
        self, text: str, cited: Sequence[int], flagged: Sequence[Fact], akin: Mapping[int, float]
    ) -> SummarySentence:
        features = _features(clean_text(text))
        sources = [self._source(number, features, akin.get(number, 0)) for number in cited[:MAX_SOURCES]]
        sources = [source for source in sources if source["score"]]
        return unchecked(text, sources, [*dict.fromkeys(fact.text for fact in flagged)])

    def _cover(self, weights: Mapping[Feature, float], claim: Statement) -> list[int]:
        """Greedily cite the sentence that covers the most of what is left."""
        # A fact earns no citation by itself, or any name in the input could vouch for any sentence.
        own = {feature for fact in claim.facts for feature in _own_features(fact)}
        left = dict(weights)
        cited: list[int] = []
        while len(cited) < MAX_SOURCES:
            gains: dict[int, float] = defaultdict(float)
            real: dict[int, float] = defaultdict(float)
            for feature, weight in left.items():
                for number in self._index.get(feature, ()):
                    gains[number] += weight * (0.5 if feature in own else 1)
                    real[number] += 0 if feature in own else weight
            worthy = [n for n in gains if (real[n] >= REAL_COVER if cited else gains[n] > 0)]
            if not worthy:
                break
            cited.append(max(worthy, key=lambda n: (gains[n], -abs(n - cited[0]) if cited else 0, -n)))
            for feature in _features(self.sentences[cited[-1]].text):
                left.pop(feature, None)
        return cited

    def _referent(self, fact: Fact, claim: Statement, cited: Sequence[int]) -> int | None:
        """A further sentence that supplies a fact which the sources leave out and do not contradict."""
        sources = [self._statement(number) for number in cited]
        if not cited or fact.doubtful or is_held(fact, sources, self._usage):
            return None
        if is_displaced(fact, claim, sources):
            return None
        words = terms(fact.text)
        mentions = self._mentions(fact, cited)
        beside = {(fact.before[0], words[0]), (words[-1], fact.after[0])}
        for number in mentions:
            shared = beside & _features(self.sentences[number].text)
            if any(FUNCTION_WORDS.isdisjoint(pair) for pair in shared):
                return number
        # A name may stand for a pronoun: one named just before, in the lead, or throughout.
        for number in mentions if fact.words else ():
            near = any(-1 <= source - number <= LOOK_BACK for source in cited)
            if near or number < LEAD or len(mentions) >= THROUGHOUT:
                return number
        return None

    def _mentions(self, fact: Fact, cited: Sequence[int]) -> list[int]:
        """The sentences that hold the fact, the nearest to the sources first."""
        numbers = sorted({number for word in terms(fact.text) for number in self._index.get(word, ())})
        numbers.sort(key=lambda n: min((abs(n - source), n > source) for source in cited))
        return [n for n in numbers[:MOST_MENTIONS] if is_held(fact, [self._statement(n)], self._usage)]

    def _is_unsupported(self, fact: Fact, claim: Statement, cited: Sequence[int]) -> bool:
        sources = [self._statement(number) for number in cited]
        held = is_held(fact, sources, self._usage)
        if fact.doubtful:
            return not held and is_displaced(fact, claim, sources)
        return not held or is_displaced(fact, claim, sources)

    def _source(self, number: int, features: set[Feature], nearness: float) -> Source:
        sentence = self.sentences[number]
        covered = features & _features(sentence.text)
        score = round(max(nearness, len(covered) / len(features)), 4) if features else 1.0
        return source_of(sentence, score)

    def _statement(self, number: int) -> Statement:
        if number not in self._statements:
            self._statements[number] = Statement(self.sentences[number].text, self._usage)
        return self._statements[number]

    @cached_property
    def _usage(self) -> Usage:
        return Usage(sentence.text for sentence in self.sentences)


def _features(text: str) -> set[Feature]:
    words = terms(text)
    return {*words, *pairwise(words)}


def _own_features(fact: Fact) -> set[Feature]:
    """The features that say only that the fact occurs: its terms, and its pairs with function words."""
    before, after = (side[0] if side[0] in FUNCTION_WORDS else "" for side in (fact.before, fact.after))
    return _features(f"{before} {fact.text} {after}")


def _weight(feature: Feature) -> float:
    if isinstance(feature, str):
        return 0.0 if feature in FUNCTION_WORDS else 1.0
    return 0.5 if FUNCTION_WORDS.issuperset(feature) else 1.0
