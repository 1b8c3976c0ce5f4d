"""The baselines of the query scorer's paper that need no training. Without a query, the centroid is asked."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from gistkit.modeling.budgets import DEFAULT_SENTENCES, fill_budget, rank, select_by_scores
from gistkit.records import Record, Selection, Selector
from gistkit.tokenization.words import HAN, count_words, terms

from .manifold import SentenceGraph

_ENGLISH_WORDS = TfidfVectorizer(stop_words="english").build_analyzer()
_DIVERSITY = 8.0  # How much of a chosen sentence's rank MultiMR takes from its neighbours.


def select_lead3(record: Record, *, max_words: int | None = None, sentences: int | None = None) -> Selection:
    """The first three sentences, or the first `sentences`: as many of them as fit `max_words`."""
    count = DEFAULT_SENTENCES if sentences is None else sentences
    texts = [sentence.text for sentence in record.sentences]
    first = fill_budget(texts, range(len(texts)), sentences=count, fewest_words=1)
    chosen = fill_budget(texts, first, max_words=max_words, sentences=count, fewest_words=1)
    return Selection(chosen, [1 / place for place in range(1, len(texts) + 1)])


def select_query_sim(
    record: Record, *, max_words: int | None = None, sentences: int | None = None
) -> Selection:
    """By TF-IDF cosine to the query. Only a sentence's exact repeats are dropped."""
    matrix, query = _vectors(record)
    scores = (matrix @ query).tolist()
    parts = {"query": scores}
    return select_by_scores(
        record, scores, max_words=max_words, sentences=sentences, parts=parts, block_similar=False
    )


def select_isolation(
    record: Record, *, max_words: int | None = None, sentences: int | None = None
) -> Selection:
    """The mean of two separate cosines: to the document's TF-IDF vector, and to the query's."""
    matrix, query = _vectors(record)
    salience, relevance = matrix @ _centroid(matrix), matrix @ query
    parts = {"document": salience.tolist(), "query": relevance.tolist()}
    scores = ((salience + relevance) / 2).tolist()
    return select_by_scores(record, scores, max_words=max_words, sentences=sentences, parts=parts)


def select_multimr(
    record: Record, *, max_words: int | None = None, sentences: int | None = None
) -> Selection:
    """Manifold ranking from the query. Each sentence in turn lowers the rank of those that resemble it."""
    matrix, query = _vectors(record)
    graph = SentenceGraph(matrix, np.array([sentence.document for sentence in record.sentences]), query)
    scores = graph.rank()
    texts = [sentence.text for sentence in record.sentences]
    order = _diverse_order(graph, scores, [count_words(text) for text in texts], max_words)
    chosen = fill_budget(texts, order, max_words=max_words, sentences=sentences)
    return Selection(chosen, scores.tolist())


def _diverse_order(
    graph: SentenceGraph, scores: np.ndarray, sizes: list[int], max_words: int | None
) -> Iterator[int]:
    """Ranks stop changing at twice the budget, so that the search for a last short sentence is one sort."""
    left, words = scores.copy(), 0
    while np.isfinite(left).any() and (max_words is None or words < 2 * max_words):
        best = int(left.argmax())
        yield best
        left -= _DIVERSITY * scores[best] * graph.shares_of(best)
        left[best] = -np.inf
        words += max(1, sizes[best])
    yield from (index for index in rank(left.tolist()) if np.isfinite(left[index]))


def _vectors(record: Record) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The sentences' unit TF-IDF vectors, fitted on this record alone, and the query's."""
    analysed = [_analyse(sentence.text) for sentence in record.sentences]
    if not any(analysed):  # nothing but stop words
        return sparse.csr_matrix((len(analysed), 1)), np.zeros(1)
    vectorizer = TfidfVectorizer(analyzer=list)
    matrix = vectorizer.fit_transform(analysed)
    if not record.query:
        return matrix, _centroid(matrix)
    return matrix, vectorizer.transform([_analyse(record.query)]).toarray()[0]


def _analyse(text: str) -> list[str]:
    """scikit-learn's words less its English stop words, and the pairs of adjacent Han characters."""
    if not HAN.search(text):
        return _ENGLISH_WORDS(text)
    found: list[str] = []
    for han, group in groupby(terms(text), lambda term: bool(HAN.match(term))):
        run = list(group)
        found += (["".join(pair) for pair in pairwise(run)] or run) if han else _ENGLISH_WORDS(" ".join(run))
    return found


def _centroid(matrix: sparse.csr_matrix) -> np.ndarray:
    total = np.asarray(matrix.sum(0))[0]
    return total / (np.linalg.norm(total) or 1)


BASELINES: dict[str, Selector] = {
    "lead3": select_lead3,
    "query_sim": select_query_sim,
    "multimr": select_multimr,
    "isolation": select_isolation,
}
