"""A rough reading of an English sentence: its verbs, its brackets, and where a clause is complete.

It goes by word lists and endings, and so needs no case. Where there is case, it also knows names.
"""

from gistkit.modeling.seq_copy.copying import Passage
from gistkit.tokenization.lexicon import FUNCTION_WORDS

from .word_classes import (
    ADJUNCTS,
    ADVERBS,
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    HEDGES,
    IRREGULAR_PASTS,
    MODALS,
    NEGATIONS,
    NOT_PASTS,
    OPENS_CLAUSE,
    PARTICIPLES,
    PLAIN_VERBS,
    PREPOSITIONS,
    RELATIVES,
    REPORTING,
    S_VERBS,
    SUBJECTS,
)

# The grades of a cut. The model judges a plausible one; a doubtful one is made only to meet a budget.
SAFE, PLAUSIBLE, DOUBTFUL = 0, 1, 2
SHORT_QUOTATION = 8  # tokens; a longer one may be cut inside
_MARKS = {"‘": "'", "`": "'", "“": '"', "”": '"', "–": "--", "—": "--", "[": "(", "]": ")"}
_BEFORE_NOUN = DETERMINERS - {"this", "some"} | PREPOSITIONS | {"'s"}
_BEFORE_NONFINITE = AUXILIARIES | {"to", "be", "been", "being", "having", "and", "or", "but"}


class Clauses:
    """`words` ends with an empty one, which also stands before the first, at index -1."""

    def __init__(self, passage: Passage) -> None:
        self.size = len(passage.words)
        self.words = [_MARKS.get(word, word.replace("’", "'")) for word in passage.words] + [""]
        self.attached = [*map(passage.attached, range(self.size + 1))]
        for n, word in enumerate(self.words):
            if word == "-" and not self.attached[n] and not self.attached[n + 1]:
                self.words[n] = "--"
        self.capitals = [passage.text[start].isupper() for start, _ in passage.offsets] + [False]
        # A title, or a text all in capitals, says nothing by its case.
        self.cased = 0 < 3 * sum(self.capitals) < 2 * sum(word.isalpha() for word in self.words)
        self.names = [self.cased and n > 0 and capital for n, capital in enumerate(self.capitals)]
        self.pairs = self._pairs()
        self.verbs: list[bool] = []
        for n in range(self.size + 1):
            self.verbs.append(n < self.size and not self.names[n] and self._is_finite(n))
        self.negations = [word in NEGATIONS or word.endswith("n't") for word in self.words]
        #: Whether the place before each token lies inside a name, brackets or a short quotation.
        self.enclosed = [name and self.names[n - 1] for n, name in enumerate(self.names)]
        for left, right in self.pairs:
            if self.words[left] == "(" or right - left <= SHORT_QUOTATION:
                self.enclosed[left + 1 : right + 1] = [True] * (right - left)

    def holds(self, start: int, end: int, words: frozenset[str] | set[str]) -> bool:
        return not words.isdisjoint(self.words[start:end])

    def skip(self, place: int, words: frozenset[str] | set[str]) -> int:
        """The first place from here on that holds none of the words."""
        while self.words[place] in words:
            place += 1
        return place

    def is_past(self, n: int) -> bool:
        return not self.names[n] and (_is_past(self.words[n]) or self.words[n] in IRREGULAR_PASTS)

    def is_verbal(self, n: int) -> bool:
        """Whether a token may be any form of a verb."""
        word = "" if self.names[n] else self.words[n]
        known = word in IRREGULAR_PASTS or word in PARTICIPLES or word in ("be", "being")
        before = self.words[n - 1]
        infinitive = before in MODALS and word.isalpha() and not self.names[n - 1]
        infinitive = infinitive or (before == "to" and word in PLAIN_VERBS)
        ending = _is_past(word) or (word.endswith("ing") and word[0] != "-" and not word.endswith(_ING_NOUNS))
        return self.verbs[n] or infinitive or ((known or ending) and before not in DETERMINERS)

    def owed(self, starts: set[int]) -> list[int]:
        """Before each token, how many clauses still lack their verb. A main clause begins at each start."""
        counts, count, opened = [], 1, True
        for n, word in enumerate(self.words):
            counts.append(count)
            if n in starts and not count:
                count, opened = 1, True
            if any(left < n < right and self.words[left] == "(" for left, right in self.pairs):
                continue
            if (
                word in OPENS_CLAUSE
                or (word == "that" and self.words[n - 1] not in PREPOSITIONS)
                or (word in SUBJECTS and not opened)
            ):
                count, opened = count + 1, True
            elif self.verbs[n] and not (count and self._describes(n)):
                count, opened = max(0, count - 1), False
                if word in REPORTING | HEDGES and self._clause_follows(n + 1):
                    count, opened = count + 1, True
        return counts

    def _clause_follows(self, place: int) -> bool:
        """Whether a clause without "that" follows a verb such as "said"."""
        if self.words[place] in PREPOSITIONS | OPENS_CLAUSE | {"that", ",", "."}:
            return False
        return any(self.verbs[place:])

    def _describes(self, n: int) -> bool:
        """Whether a past form is more likely a participle: "a man arrested in Leeds is ..."."""
        if not self.is_past(n):
            return False
        if self.words[n - 1] in SUBJECTS | RELATIVES | {"that", "it"}:
            return False
        if self.words[n + 1] == "by" or self.words[n] in ("called", "named", "dubbed", "aged", "based"):
            return any(self.verbs[n + 1 :])
        for later in range(n + 1, self.size):
            word = self.words[later]
            if word in OPENS_CLAUSE | SUBJECTS | CONJUNCTIONS | ADJUNCTS:
                return False
            if word in ("that", "as", ":", ";") or self.words[later - 1] in REPORTING | HEDGES:
                return False
            if self.verbs[later] and (word in AUXILIARIES or self.words[later - 1] == ","):
                return self.words[n + 1] in PREPOSITIONS or self.words[n - 1] in (",", "")
        return False

    def _is_finite(self, n: int) -> bool:
        word, back = self.words[n], n - 1
        while back >= 0 and (self.words[back] in ADVERBS | {"not", "never"} or _is_ly(self.words[back])):
            back -= 1
        before, after = self.words[back], self.words[n + 1]
        if (
            back < 0
            or before in _BEFORE_NONFINITE
            or before.endswith("n't")
            or (after[:1] == "-" and after[1:].isalpha())
        ):
            return False
        if word == "'s":
            return before in ("he", "she", "it", "that", "there", "who")
        if word in AUXILIARIES or word.endswith("n't"):
            return word in ("is", "was", "has", "are", "were") or before not in _BEFORE_NOUN
        if before in _BEFORE_NOUN or (before in ("'", '"', "(") and not self.attached[back]):
            return False
        if word in IRREGULAR_PASTS or _is_past(word):
            return True
        if before in SUBJECTS:
            return word.isalpha() and word not in PREPOSITIONS | CONJUNCTIONS | ADVERBS
        if after in AUXILIARIES | {"of", ",", "."} and word not in REPORTING:
            return False
        plural = before.endswith("s") or before in (
            "people",
            "police",
            "children",
            "men",
            "women",
            "who",
            "you",
        )
        if (
            word.endswith("s")
            and after in ("a", "an", "the", "his", "her", "its", "their")
            and before.isalpha()
        ):
            return word not in FUNCTION_WORDS | PREPOSITIONS and not any(self.verbs)
        return word in S_VERBS or (plural and word in PLAIN_VERBS)

    def _pairs(self) -> list[tuple[int, int]]:
        """The places of matching brackets and quotation marks."""
        pairs, open_at = [], dict[str, list[int]]()
        for n, word in enumerate(self.words):
            quotes = word in ("'", '"')
            if word == "(" or (
                quotes and self.attached[n + 1] and (not self.attached[n] or self.words[n - 1] in "(--")
            ):
                open_at.setdefault(word, []).append(n)
            elif (word == ")" or (quotes and self.attached[n])) and (
                stack := open_at.get(word.replace(")", "("))
            ):
                pairs.append((stack.pop(), n))
        return pairs


_ING_NOUNS = ("thing", "morning", "evening", "building", "wedding", "spring", "beijing", "meeting")


def _is_past(word: str) -> bool:
    return word.endswith("ed") and word[0] != "-" and word not in NOT_PASTS


def _is_ly(word: str) -> bool:
    return word.endswith(("ally", "edly", "ntly", "tely", "usly", "ully", "ckly", "vely", "ngly", "rely"))
