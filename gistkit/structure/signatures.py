"""Finds where a message is signed off. What follows ranks last in a summary, and is never removed."""

from collections import defaultdict
from collections.abc import Sequence

import regex

from gistkit.tokenization.blocks import Message
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words, terms

from .lines import Line

SIGN_OFF_WORDS = 4  # The most in a closing, such as "Kind regards,", or in a name.

_NAME = regex.compile(r"[-–~]{0,2} ?[\p{Lu}\p{Lo}][\p{L}\p{M}.'’ -]*[\p{L}\p{M}]")
_POSTSCRIPT = regex.compile(r"P\.? ?S\b")


def label_signatures(lines: Sequence[Line]) -> None:
    bodies: dict[Message, list[Line]] = defaultdict(list)
    for line in lines:
        if line.message and line.kind != "header" and (line.text or line.kind != "paragraph"):
            bodies[line.message].append(line)
    for message, body in bodies.items():
        start = _sign_off([line.text for line in body], message.sender)
        for line in body[start:]:
            if _POSTSCRIPT.match(line.text) or line.text.endswith(":"):  # The writer has more to say.
                break
            if line.kind == "paragraph":
                line.kind = "signature"


def _sign_off(texts: Sequence[str], sender: str | None) -> int:
    """The line of a closing with a name under it, of the sender's own name, or of "--" above short lines."""
    own = set(terms(sender or ""))
    for number in range(1, len(texts)):
        text, following = texts[number], texts[number + 1] if number + 1 < len(texts) else ""
        if text == "--" and not ends_sentence(following):
            return number
        is_closing = text.endswith((",", "，")) and count_words(text) <= SIGN_OFF_WORDS
        if is_closing and _is_name(following):
            return number
        if _is_name(text) and own.issuperset(terms(text)):
            return number
    return len(texts)


def _is_name(text: str) -> bool:
    return count_words(text) <= SIGN_OFF_WORDS and _NAME.fullmatch(text) is not None
