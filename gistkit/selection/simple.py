"""Two selectors that need no model: the first sentences, and the ones that match the reference."""

from gistkit.tokenization.oracle import Overlap, greedy_order
from gistkit.tokenization.records import Record
from gistkit.tokenization.selecting import (
    DEFAULT_SENTENCES,
    FEWEST_WORDS,
    Selection,
    check_budget,
    fill_budget,
    select_by_scores,
)


def select_lead(record: Record, *, max_words: int | None = None, sentences: int | None = None) -> Selection:
    """The first sentences, however short. Under a word budget, scraps do not fill the last of the room."""
    scores = [1 / place for place in range(1, len(record.sentences) + 1)]
    fewest = 1 if max_words is None else FEWEST_WORDS
    return select_by_scores(record, scores, max_words=max_words, sentences=sentences, fewest_words=fewest)


def select_oracle(record: Record, *, max_words: int | None = None, sentences: int | None = None) -> Selection:
    """The greedy oracle for the first reference. It stops early when no further sentence helps."""
    check_budget(max_words, sentences)
    if not record.references:
        raise ValueError('The oracle extractor reads the reference, and this record has no "summary".')
    texts = [sentence.text for sentence in record.sentences]
    overlap = Overlap(texts, record.references[0])
    order = greedy_order(overlap, len(texts), sentences or max_words or DEFAULT_SENTENCES) or [0]
    chosen = fill_budget(texts, order, max_words=max_words, sentences=len(order), fewest_words=1)
    return Selection(chosen, overlap([[index] for index in range(len(texts))]).tolist())
