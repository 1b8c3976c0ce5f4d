"""Which words of a parsed sentence need which others, as the labels of the model's needs head."""

from collections.abc import Iterator

from pruning import RARELY_BARE, KeepRates, complements, is_fixed, spare_helpers
from sentence_trees import Word, conjunction, has_subject, stands_alone

SPARED = 0.3  # how much a verb needs an auxiliary that a headline may leave out
LEAST_FOR_OF = 0.6

Need = tuple[Word, Word, float]  # a word, one that it needs, and how surely


def needs(words: list[Word], line: set[Word], rates: KeepRates) -> list[Need]:
    """The needs between words, less that of the line's top word for a head."""
    tops = {(word, word.head) for word in line if word.head not in line}
    return [
        (word, needed, strength)
        for one in words
        for word, needed, strength in _around(words, one, rates)
        if strength > 0 and not (word.is_mark or needed.is_mark) and (word, needed) not in tops
    ]


def _around(words: list[Word], word: Word, rates: KeepRates) -> Iterator[Need]:
    """The needs between a word and its head."""
    if (head := word.head) is None:
        return
    if not (word.relation == "ccomp" and has_subject(word) and stands_alone(word)):
        yield word, head, 1.0
    for joining in conjunction(words, word):
        yield from ((word, joining, 1.0), (joining, word, 1.0))
    if word.relation == "mark" and head.head is not None:  # No line begins with "that".
        yield word, head.head, 1.0

    if word in spare_helpers(head):
        yield head, word, SPARED
    elif is_fixed(words, word):
        yield head, word, float(not word.is_article)
    elif complements(head)[:1] == [word]:
        bare = rates.bare(head)
        strength = 1.0 if bare < RARELY_BARE else 1 - 2 * bare
        yield head, word, max(strength, LEAST_FOR_OF * (word.lemma == "of"))
    elif word.lemma == "to":
        yield from ((start, word, 1.0) for start in head.children if start.lemma == "from")
