"""Words, for budgets, and terms, for matching: both in any script."""

import unicodedata
from collections.abc import Iterable

import regex

# Han characters, Japanese syllables, and the punctuation that is set among them without spaces.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\uff01-\uff65"

HAN = regex.compile(r"\p{Han}")

_RUN = regex.compile(r"\p{Han}|[^\s\x1c-\x1f\p{Han}]+")
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}\p{Han}]")
_TERM = regex.compile(r"\p{Han}|[[\p{L}\p{N}]--\p{Han}][[\p{L}\p{N}\p{M}]--\p{Han}]*", regex.V1)
_UNSPACED_END = regex.compile(rf"[{UNSPACED}][.!?…”’\"')]*$")
_UNSPACED_START = regex.compile(rf"[“‘\"'(]*[{UNSPACED}]")
_FULL_WIDTH_STOP = regex.compile(r"[。！？；][”’」』）\"']*$")


def has_word(text: str) -> bool:
    """Whether the text holds at least one word."""
    return _LETTER_OR_DIGIT.search(text) is not None


def count_words(text: str) -> int:
    """Count Han characters, and runs of other non-space text that hold a letter or a digit."""
    return sum(has_word(run[0]) for run in _RUN.finditer(text))


def truncate_words(text: str, n: int) -> str:
    """The longest prefix of the text with at most `n` words, less the space before the next word."""
    for run in _RUN.finditer(text):
        n -= has_word(run[0])
        if n < 0:
            return text[: run.start()].rstrip()
    return text


def terms(text: str) -> list[str]:
    """Case-folded words without punctuation. Each Han character is a term of its own."""
    return _TERM.findall(unicodedata.normalize("NFC", text.casefold()))


def join_sentences(texts: Iterable[str]) -> str:
    """Join sentences with one space, or with none where Chinese would have none."""
    parts: list[str] = []
    for text in filter(None, map(str.strip, texts)):
        if parts and _needs_space(parts[-1][-8:], text):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def _needs_space(before: str, after: str) -> bool:
    if _FULL_WIDTH_STOP.search(before):
        return False
    return not (_UNSPACED_END.search(before) and (_UNSPACED_START.match(after) or after[0].isdigit()))
