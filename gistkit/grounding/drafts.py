"""Checks on what a model has written, before a reader sees it."""

from collections.abc import Callable, Sequence

from gistkit.records import Record
from gistkit.tokenization.tfidf import keywords
from gistkit.tokenization.words import terms

# The least share of a sentence's keywords that the input must hold. A model pads a short text most readily.
SUPPORT, SUPPORT_IN_SHORT_TEXT = 0.4, 0.7
SHORT_TEXT_KEYWORDS = 80
RESTATED = 0.75  # A sentence with this share of its keywords in one earlier sentence says nothing new.


def draft_checker(record: Record) -> Callable[[Sequence[str]], list[str]]:
    """What rids a draft of the sentences that are invented, or that restate an earlier one."""
    texts = (*(sentence.text for sentence in record.sentences), *record.guidance)
    known = {word for text in texts for word in _keywords(text)}
    least = SUPPORT_IN_SHORT_TEXT if len(known) < SHORT_TEXT_KEYWORDS else SUPPORT

    def sound_sentences(draft: Sequence[str]) -> list[str]:
        kept: dict[str, set[str]] = {}
        for text in draft:
            words = _keywords(text)
            restated = any(len(words & earlier) >= RESTATED * len(words) for earlier in kept.values())
            if len(words & known) >= least * len(words) and not restated:
                kept[text] = words
        return list(kept)

    return sound_sentences


def _keywords(text: str) -> set[str]:
    return set(keywords(terms(text)) or terms(text))
