"""Selectors that need no model: the first sentences, the nearest by TF-IDF, and the oracle's."""

from gistkit.modeling.budgets import DEFAULT_SENTENCES, FEWEST_WORDS, fill_budget, select_by_scores
from gistkit.records import Record, Selection, check_counts
from gistkit.tokenization.oracle import Overlap, greedy_order
from gistkit.tokenization.tfidf import TermMatrix, keywords
from gistkit.tokenization.words import terms

_CENTROID_WEIGHT = 0.05  # Beside a query, the centroid only orders the sentences that the query does not.


def select_lead(record: Record, *, max_words: int | None = None, sentences: int | None = None) -> Selection:
    """The first sentences, however short. Under a word budget, very short ones are passed over."""
    scores = [1 / place for place in range(1, len(record.sentences) + 1)]
    fewest = 1 if max_words is None else FEWEST_WORDS
    return select_by_scores(record, scores, max_words=max_words, sentences=sentences, fewest_words=fewest)


def select_oracle(record: Record, *, max_words: int | None = None, sentences: int | None = None) -> Selection:
    """The greedy oracle for the first reference. It stops early when no further sentence helps."""
    check_counts(max_words=max_words, sentences=sentences)
    if not record.references:
        raise ValueError('The oracle extractor reads the reference, and this record has no "summary".')
    texts = [sentence.text for sentence in record.sentences]
    overlap = Overlap(texts, record.references[0])
    order = greedy_order(overlap, len(texts), sentences or max_words or DEFAULT_SENTENCES) or [0]
    chosen = fill_budget(texts, order, max_words=max_words, sentences=len(order), fewest_words=1)
    return Selection(chosen, overlap([[index] for index in range(len(texts))]).tolist())


def select_by_tfidf(
    record: Record, *, max_words: int | None = None, sentences: int | None = None
) -> Selection:
    """The sentences nearest to the query or, without one, to the centroid of the record."""
    matrix = TermMatrix([keywords(terms(sentence.text)) for sentence in record.sentences])
    parts = {"centroid": matrix.cosine(matrix.centroid())}
    scores = parts["centroid"]
    if record.query:
        parts["query"] = matrix.cosine(matrix.vector(keywords(terms(record.query))))
        scores = parts["query"] + _CENTROID_WEIGHT * scores
    listed = {name: part.tolist() for name, part in parts.items()}
    return select_by_scores(record, scores.tolist(), max_words=max_words, sentences=sentences, parts=listed)
