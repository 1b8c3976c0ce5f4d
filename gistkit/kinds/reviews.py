"""Reviews: one a document or, in a single text, one a paragraph."""

from dataclasses import replace

import numpy as np

from gistkit.grounding.evidence import Encode
from gistkit.records import Record, Selection
from gistkit.selection.coverage import Coverage
from gistkit.tokenization.languages import can_read
from gistkit.tokenization.sentences import ends_sentence

from .kind import Kind

SURE = 0.6  # The least probability.
USUAL_WORDS = 56
FEWEST_WORDS = 4
ALONE = 0.2  # How much a word counts that only one review has.
MOST_SENTENCES = 3000  # Of more sentences, so many are compared by meaning, and only they are quoted.
ECHO = 0.7  # The power of a sentence's nearness to the other reviews, in its appeal.


def _matches(record: Record, chance: float) -> bool:
    """One review alone is a document."""
    return chance >= SURE and sum(len(document.blocks) for document in record.documents) > 1


def _select(record: Record, encode: Encode, max_words: int | None, sentences: int | None) -> Selection:
    """What several reviews say counts, and one customer's story does not."""
    texts = [one.text for one in record.sentences]
    reviews = np.array(
        [
            one.block.start if one.block and not record.documents[1:] else one.document
            for one in record.sentences
        ]
    )
    coverage = Coverage(texts, np.ones(len(texts)), max_words, sentences, USUAL_WORDS)
    matrix = coverage.matrix
    holders = np.unique(np.stack([matrix.columns, reviews[matrix.rows]]), axis=1)[0]
    coverage.expected *= np.where(np.bincount(holders, minlength=matrix.width) > 1, 1, ALONE)
    appeal = np.where([*map(ends_sentence, texts)], 1, 0.5) * (coverage.words >= FEWEST_WORDS)
    if can_read(["en"], record.text, record.language):
        appeal *= _echo(texts, reviews, encode)
    scores = coverage.worth(appeal)
    coverage.fill(appeal)
    return replace(coverage.selection(scores), ordered=True)


def _echo(texts: list[str], reviews: np.ndarray, encode: Encode) -> np.ndarray:
    """For each sentence, how nearly the other reviews say the same: the mean of each one's best cosine."""
    read = np.arange(len(texts))[:: 1 + len(texts) // MOST_SENTENCES]
    vectors, reviews = encode([texts[index] for index in read]), reviews[read]
    if vectors is None or reviews[0] == reviews[-1]:
        return np.ones(len(texts))
    starts = np.flatnonzero(np.diff(reviews, prepend=-1))
    near = np.maximum.reduceat(vectors @ vectors.T * (reviews[:, None] != reviews), starts, axis=1)
    echo = np.zeros(len(texts))
    echo[read] = near.mean(1).clip(1e-3) ** ECHO
    return echo / echo.max()


REVIEWS = Kind(
    "reviews",
    "reviews",
    "Say what this product is like according to most of them, and where they differ. "
    'Use everyday words and the present tense, as in "This is ... It is ...".',
    _matches,
    _select,
    is_quotable=False,  # One reviewer's words would pass for everyone's.
)
