"""Checks on what a model has written, before a reader sees it."""

from collections.abc import Callable, Iterable, Sequence

from gistkit.records import Record
from gistkit.tokenization.tfidf import keywords
from gistkit.tokenization.words import terms

# The least share of a sentence's keywords that the input must hold. A model pads a short text most readily.
SUPPORT, SUPPORT_IN_SHORT_TEXT = 0.4, 0.7
SHORT_TEXT_KEYWORDS = 80
RESTATED = 0.75  # A sentence with this share of its keywords in one earlier sentence says nothing new.


def claim_filter(record: Record, *, by_words: bool = True) -> Callable[[Sequence[str]], list[str]]:
    """Makes a function that drops a draft's repeated sentences and, `by_words`, its invented ones.

    Words cannot tell a paraphrase from an invention, so they decide only where no checker will.
    """
    texts = (*(sentence.text for sentence in record.sentences), *record.guidance)
    known = {word for text in texts for word in content_words(text)}
    least = SUPPORT_IN_SHORT_TEXT if len(known) < SHORT_TEXT_KEYWORDS else SUPPORT

    def verify_claims(draft: Sequence[str]) -> list[str]:
        kept: list[str] = []
        for text in draft:
            words = content_words(text)
            if not (by_words and len(words & known) < least * len(words)) and not restates(text, kept):
                kept.append(text)
        return kept

    return verify_claims


def restates(text: str, others: Iterable[str]) -> bool:
    """Whether one of the other sentences holds most of this one."""
    words = content_words(text)
    return any(len(words & content_words(other)) >= RESTATED * len(words) for other in others)


def repeats(text: str, others: Sequence[str]) -> bool:
    """Whether this sentence restates one of the others, or one of them restates it."""
    return restates(text, others) or any(restates(other, [text]) for other in others)


def content_words(text: str) -> set[str]:
    return set(keywords(terms(text)) or terms(text))
