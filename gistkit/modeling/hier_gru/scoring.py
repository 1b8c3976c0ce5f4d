"""From the network's score to the choice of sentences, by the weights in the config."""

from torch import Tensor

from .configuration import HierGRUConfig
from .coverage import select_by_coverage
from .mmr import TermIndex, select_by_mmr


def weigh_parts(
    config: HierGRUConfig, neural: Tensor, surface: Tensor, answer: Tensor | None = None
) -> tuple[Tensor, dict[str, Tensor]]:
    """The final scores, shaped like `neural`, and their parts. `surface` has one more axis, of four."""
    query, tfidf, length, age = surface.float().unbind(-1)
    total = (
        config.neural_weight * neural
        + config.query_weight * query
        + config.tfidf_weight * tfidf
        + config.length_weight * length
    )
    recency = 1 - config.recency_weight * age
    parts = {"neural": neural, "query": query, "tfidf": tfidf, "length": length, "recency": recency}
    if answer is not None:
        total, parts = total + config.answer_weight * answer, parts | {"answer": answer}
    return total - (1 - recency) * total.abs(), parts  # total * recency, but age never lifts a negative total


def choose(
    config: HierGRUConfig,
    scores: Tensor,
    term_ids: Tensor,
    word_counts: Tensor,
    fragments: Tensor,
    budget: tuple[int | None, int | None],
    word_ids: Tensor | None = None,
) -> list[int]:
    """The choice for one record. `budget` is the most words and the most sentences."""
    max_words, sentences = (None, config.summary_sentences) if budget == (None, None) else budget
    values, index = scores.numpy(force=True), TermIndex(term_ids.numpy(force=True))
    counts, short = word_counts.numpy(force=True), fragments.bool().numpy(force=True)
    if config.coverage_weight and max_words is not None:
        if word_ids is None:
            raise ValueError("coverage_weight needs the word_ids of a processor with feature_set 2.")
        words = word_ids.numpy(force=True)
        return select_by_coverage(config, values, index, words, counts, short, max_words, sentences)
    return select_by_mmr(
        values,
        index,
        counts,
        short,
        max_words=max_words,
        sentences=sentences,
        mmr_lambda=config.mmr_lambda,
        redundancy=config.redundancy,
        duplicate_threshold=config.duplicate_threshold,
    )
