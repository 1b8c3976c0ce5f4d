"""Keeping a written text within a budget, in whole sentences, whatever wrote it."""

from collections.abc import Sequence

from gistkit.tokenization.sentences import ends_sentence, split_sentences
from gistkit.tokenization.words import count_words, join_sentences


def within_budget(text: str, max_words: int | None) -> bool:
    return max_words is None or count_words(text) <= max_words


def sentences_of(text: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(text)]


def whole_sentences(sentences: Sequence[str], max_words: int | None, *, stopped: bool = False) -> list[str]:
    """The longest start that fits the budget and ends on a stop, as all do if `stopped`. It may be empty."""
    kept = list(sentences)
    while kept and not (
        (stopped or ends_sentence(kept[-1])) and within_budget(join_sentences(kept), max_words)
    ):
        kept.pop()
    return kept
