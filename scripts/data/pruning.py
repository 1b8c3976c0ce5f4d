"""The best line within each word budget, pruned from a parsed sentence as the references prune theirs."""

from collections import Counter
from functools import partial
from math import log

from sentence_trees import Word, conjunction, has_subject, is_needed, stands_alone

MODIFIERS = ("compound", "nmod", "amod", "advmod")
LAST_RESORT = 3.0  # the cost, in words' worth, of a cut that often changes the sense
RARELY_BARE = 0.2  # A word that the references end a phrase on less often than this keeps what follows it.
SHORTEST = 4

Lines = dict[int, tuple[float, frozenset[Word]]]  # by number of words: the best worth, and its words


def is_time(word: Word) -> bool:
    """Whether a phrase only says when."""
    nouns = [child for child in word.children if child.relation == "pobj"] or [word]
    return nouns[0].entity in ("DATE", "TIME") and word.lemma not in ("to", "of", "for", "until", "than")


def complements(word: Word) -> list[Word]:
    """The phrases after a word that may complete it, as in "partnered with X" and "access to Y"."""
    kinds = ("prep", "agent", "advcl", "advmod", "acl", "relcl", "npadvmod")
    return [c for c in word.children if not c.fronted and c.relation in kinds and not is_time(c)]


class KeepRates:
    """How often the references keep a word whose head they keep, by ever closer descriptions of the two."""

    def __init__(self) -> None:
        self.seen: Counter[tuple[str, ...]] = Counter()
        self.kept: Counter[tuple[str, ...]] = Counter()

    def add(self, kept: set[Word]) -> None:
        for word in kept:
            for child in word.children:
                self._count(self._keys(child), child in kept)
            if following := complements(word):
                self._count(self._bare_keys(word), kept.isdisjoint(following))

    def __call__(self, word: Word) -> float:
        return self._rate(self._keys(word))

    def bare(self, word: Word) -> float:
        """How often they keep none of the word's complements."""
        return self._rate(self._bare_keys(word))

    def _count(self, keys: list[tuple[str, ...]], hit: bool) -> None:
        self.seen.update(keys)
        self.kept.update(keys if hit else ())

    def _rate(self, keys: list[tuple[str, ...]]) -> float:
        rate = 0.5
        for key in keys:
            rate = (self.kept[key] + 2 * rate) / (self.seen[key] + 2)
        return rate

    @staticmethod
    def _keys(word: Word) -> list[tuple[str, ...]]:
        assert word.head is not None
        kind = (word.relation, word.head.tag[:3], word.tag[:3])
        return [kind, (*kind, word.lemma), (word.relation, word.lemma, word.head.lemma, "pair")]

    @staticmethod
    def _bare_keys(word: Word) -> list[tuple[str, ...]]:
        relations = {child.relation for child in word.children}
        filled = not relations.isdisjoint(("dobj", "attr", "acomp", "xcomp", "ccomp"))
        frame = "filled" if filled else "passive" if "auxpass" in relations else "open"
        first = complements(word)[0]
        kind = ("bare", word.tag[:2], frame)
        link = first.lemma if first.relation == "prep" else first.relation
        return [(*kind, link), (*kind, word.lemma, "word"), (*kind, word.lemma, link)]


def with_usual_words(kept: set[Word], rates: KeepRates) -> set[Word]:
    """The kept words, and those below them that the references mostly keep."""
    kept, pending = set(kept), list(kept)
    while pending:
        word = pending.pop()
        first = [one for one in complements(word)[:1] if rates.bare(word) < 2 * RARELY_BARE]
        for child in word.children:
            usual = is_needed(child) or child in first or rates(child) > 0.6
            if usual and child not in kept and not child.is_mark:
                kept.add(child)
                pending.append(child)
    return kept


def spare_helpers(verb: Word) -> set[Word]:
    """The auxiliaries that a headline leaves out: "Man [has been] charged", "Fox [has] cancelled"."""
    helpers = {child for child in verb.children if child.relation.startswith("aux")}
    passive = any(helper.relation == "auxpass" for helper in helpers)
    plain = all(one.text in ("is", "are", "was", "were", "has", "have", "been") for one in helpers)
    unsafe = any(child.relation == "neg" or child.tag == "PRP" for child in verb.children)
    fits = verb.tag == "VBN" and (passive or verb.text.endswith("ed"))
    return helpers if fits and plain and not unsafe else set()


def is_fixed(words: list[Word], word: Word) -> bool:
    """Whether a word stays with its head: for the grammar, or as a part of a name."""
    after = words[words.index(word) + 1 :][:1]
    in_name = word.goes_on or (word.relation in MODIFIERS and any(one.goes_on for one in after))
    return is_needed(word) or (in_name and word.entity != "PERSON")


class Pruner:
    """Searches the subtrees of a line. A word is worth less the more optional phrases lie above it."""

    def __init__(self, words: list[Word], kept: set[Word], rates: KeepRates) -> None:
        self.words, self.kept, self.rates = words, kept, rates

    def shorter_lines(self, top: Word) -> list[frozenset[Word]]:
        """The best line within each smaller budget, the longest first.

        A line is in plain English, or has no articles, or has neither those nor spare auxiliaries.
        """
        said = [c for c in top.children if c in self.kept and c.relation == "ccomp" and has_subject(c)]
        articles = {word for word in self.kept if word.is_article}
        found = [
            (size, worth, line)
            for start in (top, *filter(stands_alone, said))
            for spared in (set(), articles, articles | spare_helpers(start))
            for size, (worth, line) in self._best(start, spared, 1.0 if start is top else 1.2).items()
        ]
        chosen: dict[frozenset[Word], None] = {}
        for budget in range(len(self.kept) - 1, SHORTEST, -1):
            if fitting := [(worth, line) for size, worth, line in found if SHORTEST <= size <= budget]:
                chosen[max(fitting, key=lambda pair: pair[0])[1]] = None
        return list(chosen)

    def _best(self, word: Word, spared: set[Word], weight: float) -> Lines:
        minor = word.is_article or word.relation.startswith("aux")
        worth = 0.15 if minor else weight * (1.0 if word.tag[:2] in ("NN", "VB", "JJ", "CD") else 0.4)
        own = frozenset([word, *(one for one in conjunction(self.words, word) if one in self.kept)])
        lines: Lines = {len(own): (worth, own)}
        children = [c for c in word.children if c in self.kept and c not in spared and c.relation != "cc"]
        fixed = partial(is_fixed, self.words)
        following = [child for child in complements(word) if child in children and not fixed(child)]
        for child in children:
            linking = (child.relation, child.lemma, word.relation) == ("mark", "that", "ccomp")
            if child not in following and not linking:
                options = self._best(child, spared, weight * (1.0 if is_needed(child) else 0.8))
                lines = _join(lines, options | ({} if fixed(child) else _cut(self._cost(child))))

        tail = _cut(0.0)  # Complements go from the right, so that none lands on the wrong word.
        for child in reversed(following):
            tail = _join(tail, self._best(child, spared, 0.8 * weight))
            if child is not following[0]:
                tail |= {} if child.lemma == "to" and word.has("from") else _cut(0.0)
            elif (bare := self.rates.bare(word)) >= RARELY_BARE:
                tail |= _cut(-log(bare) + LAST_RESORT * (child.lemma == "of"))
        return _join(lines, tail)

    def _cost(self, word: Word) -> float:
        """Of leaving out an optional phrase. A modifier next to a common noun often makes a term with it."""
        assert word.head is not None
        rate = self.rates(word)
        if word.entity == "PERSON" and word.relation == "compound":
            return 1.5
        if word.relation in MODIFIERS and word.head.entity == "PERSON":
            return 0.0
        if word.relation == "conj" and word.tag[:2] == "NN":
            return LAST_RESORT
        close = self.words.index(word) + 1 == self.words.index(word.head)
        term = word.relation in MODIFIERS and rate > (0.55 if close else 0.8) and not word.entity
        return -log(1 - min(rate, 0.9)) + LAST_RESORT * term


def _cut(cost: float) -> Lines:
    return {0: (-cost, frozenset())}


def _join(lines: Lines, options: Lines) -> Lines:
    joined: Lines = {}
    for size, (worth, line) in lines.items():
        for more, (gain, part) in options.items():
            if size + more not in joined or worth + gain > joined[size + more][0]:
                joined[size + more] = (worth + gain, line | part)
    return joined
