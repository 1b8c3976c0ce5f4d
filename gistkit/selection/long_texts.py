"""Selects by the words that a text uses most, and most of all at its start."""

import numpy as np

from gistkit.records import Record, Selection
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words

from .coverage import Coverage

USUAL_WORDS = 130
FEWEST_WORDS = 6
OPENING = 0.1  # This share of a document is its opening, whose words count as much as all the others.
MERIT = 0.8  # How much a model's best sentences count together, where the whole text counts 1.
BROKEN = 0.25  # How much a question counts, or a piece of a sentence.


def select_from_long_text(
    record: Record,
    *,
    max_words: int | None = None,
    sentences: int | None = None,
    spoken: bool = False,
    merit: np.ndarray | None = None,
) -> Selection:
    """About 130 words, unless a budget says otherwise. It takes linear time.

    `merit` is a model's score for each sentence, from 0 to 1. The words of the best then count too, the
    very best is taken, and one without any is not.
    """
    texts = [sentence.text for sentence in record.sentences]
    whole = np.array([1 if _is_statement(one.spoken) else BROKEN for one in record.sentences])
    opening = np.zeros(len(texts), bool) if spoken else _opening(record)
    weights = np.where(opening, 1 / OPENING, 1)
    if merit is not None:
        weights = weights * (merit > 0) + MERIT * weights.sum() * merit**2 / (merit**2).sum()
    coverage = Coverage(texts, whole * weights, max_words, sentences, USUAL_WORDS)
    appeal = whole * (coverage.words >= FEWEST_WORDS) * (weights > 0)
    scores = coverage.worth(appeal)
    if merit is not None:
        coverage.fill(1.0 * (merit == merit.max()), most=1)
    statements = opening & (appeal == 1)  # A reader first needs to know what it is about.
    coverage.fill(1.0 * (statements & (np.cumsum(statements) == 1)), most=1)
    coverage.fill(appeal)
    return coverage.selection(scores)


def _is_statement(text: str) -> bool:
    return ends_sentence(text) and not text[0].islower() and not text.endswith(("?", "..."))


def _opening(record: Record) -> np.ndarray:
    documents = np.array([one.document for one in record.sentences])
    words = np.array([count_words(one.text) for one in record.sentences])
    order = np.argsort(documents, kind="stable")  # Mail is not in the order of its documents.
    totals = np.bincount(documents, words)
    before = np.empty(len(words))
    before[order] = np.cumsum(words[order]) - words[order]
    return before - (np.cumsum(totals) - totals)[documents] < OPENING * totals[documents]
