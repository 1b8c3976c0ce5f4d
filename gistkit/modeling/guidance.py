"""From guidance in any wording to the source sentences that it means."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from gistkit.records import Record
from gistkit.tokenization.sentences import ends_sentence, split_sentences
from gistkit.tokenization.tfidf import TermMatrix, keywords
from gistkit.tokenization.words import count_words, terms

# Shares of the guidance's keywords, weighted by their rarity, that a source sentence holds.
CLOSE = 0.5  # The sentence is the one meant.
FURTHER = 0.3  # What a second sentence must add.
FOREIGN = 0.2  # Below this, a statement says something that the text does not.
STATEMENT_WORDS = 5


@dataclass(frozen=True)
class Guide:
    """One thing to cover: the record's sentence of this `index` or, without one, `text` as it was given."""

    text: str
    index: int | None = None


def match_guidance(record: Record, nearest: Callable[[str], int] | None = None) -> list[Guide]:
    """The guides, in the order given. `nearest` finds a sentence by meaning, where shared words do not."""
    if not record.guidance:
        return []
    words = [terms(sentence.text) for sentence in record.sentences]
    exact = {tuple(words[index]): index for index in reversed(range(len(words)))}
    matrix = None
    guides = []
    for text in (sentence.text for item in record.guidance for sentence in split_sentences(item)):
        if (index := exact.get(tuple(terms(text)))) is not None:
            found = [index]
        else:
            matrix = matrix or TermMatrix([*map(keywords, words)])
            found = _find(text, matrix, nearest)
        guides += [Guide(record.sentences[index].text, index) for index in found] or [Guide(text)]
    return list(dict.fromkeys(guides))


def _find(text: str, matrix: TermMatrix, nearest: Callable[[str], int] | None) -> list[int]:
    cover = _cover(set(keywords(terms(text))), matrix)
    (first, share), (second, more) = next(cover), next(cover)
    if share + more >= CLOSE and more >= FURTHER:
        return sorted([first, second])
    if share >= CLOSE:
        return [first]
    is_statement = count_words(text) >= STATEMENT_WORDS and ends_sentence(text) and text[-1] not in "?？"
    if is_statement and share < FOREIGN:
        return []
    if nearest:
        return [nearest(text)]
    return [first] if share else []


def _cover(wanted: set[str], matrix: TermMatrix) -> Iterator[tuple[int, float]]:
    """Again and again, the sentence that holds the most of the keywords left, with its share of them all."""
    weights = matrix.vector(list(wanted))
    total = weights.sum() + len(wanted - matrix.vocabulary.keys()) * matrix.idf.max(initial=1)
    while True:
        held = matrix.sum_rows(weights[matrix.columns])
        best = int(np.argmax(held + 1e-3 * matrix.cosine(weights)))  # of equals, the one with least else
        yield best, held[best] / (total or 1)
        weights[matrix.columns[matrix.rows == best]] = 0
