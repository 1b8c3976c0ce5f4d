"""The sentences of a summary that anyone wrote, without the layout around them."""

import regex

from gistkit.tokenization.sentences import clean_text, split_sentences
from gistkit.tokenization.words import count_words, has_word

LONGEST_LABEL = 3  # A heading of no more words, such as "Key points:", states nothing.

_MARKER = regex.compile(r"(?:[•◦▪‣●■·]\s*|(?:[-*+–>]|#{1,6}|\(?\d{1,2}[.)])\s+)+")
_EMPHASIS = regex.compile(r"(\*{1,2}|__)(?=\S)([^*]{1,600}?)(?<=\S)\1")
_HEADING = regex.compile(r"#{1,6}\s.*|.*:[*_]*|\*\*[^*.!?]+\*\*")
_OF_ITSELF = regex.compile(
    r"\b(?:here|below|following)\b.{0,40}\bsummar|^\W*summary of (?:the|this) \w+\W*$", regex.IGNORECASE
)


def split_summary(summary: str, language: str | None = None) -> list[str]:
    """Its sentences, less the headings and lead-ins that state nothing, such as "Here is a summary:"."""
    texts = [sentence.text for sentence in split_sentences(summary, language=language)]
    texts = [text for text in texts if has_word(claim_of(text))]
    return [text for text in texts if not _is_label(text)] or texts


def claim_of(sentence: str) -> str:
    """The sentence without a bullet, a list number or Markdown's emphasis."""
    text = clean_text(sentence)
    marker = _MARKER.match(text)
    return _EMPHASIS.sub(r"\2", text[marker.end() :] if marker else text)


def _is_label(text: str) -> bool:
    empty = count_words(claim_of(text)) <= LONGEST_LABEL or _OF_ITSELF.search(text)
    return bool(empty and _HEADING.fullmatch(text))
