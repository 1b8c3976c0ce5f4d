"""Which tokens of a summary are copied from its source, and the text that they stand for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from gistkit.tokenization.lexicon import FUNCTION_WORDS
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import UNSPACED, has_word

_NO_SPACE_AFTER = regex.compile(rf"[{UNSPACED}\p{{Ps}}\p{{Pi}}\p{{Sc}}/]$|(?:^|\s)[\"']$")
_NO_SPACE_BEFORE = regex.compile(
    rf"[{UNSPACED}\p{{Pe}}\p{{Pf}},;:!?%/]|\.(?!\d)|-\p{{L}}|'(?:s|re|ve|ll|d|m)\b"
)
_QUOTES = "\"'“”‘’"


@dataclass(frozen=True)
class Passage:
    """A text as the model reads it. An unknown word's id is the vocabulary's size plus its first position."""

    text: str
    ids: list[int]
    offsets: list[tuple[int, int]]
    words: list[str]  # in lower case
    pieces: Sequence[Sequence[int]] = ()  # of each word, for a pretrained encoder

    def attached(self, position: int) -> bool:
        """Whether a token follows the one before it without a space."""
        return 0 < position < len(self.ids) and self.offsets[position - 1][1] >= self.offsets[position][0]


class Written(NamedTuple):
    """A summary, and the character spans of its passage that it copies."""

    text: str
    spans: list[tuple[int, int]]


def find_copies(source: Sequence[int], target: Sequence[int], minor: Sequence[bool] = ()) -> list[int]:
    """Each target token's position in the source, or -1, by greedy longest match.

    Of equal matches, the next after the previous span wins. A token that is `minor`, such as "the", counts as
    copied on its own only where it stands between its neighbours' sources.
    """
    places: dict[int, list[int]] = {}
    for place, token in enumerate(source):
        places.setdefault(token, []).append(place)
    positions: list[int] = []
    lone, cursor = [], 0
    while (step := len(positions)) < len(target):
        start, longest = -1, 0
        for place in places.get(target[step], ()):
            length, most = 1, min(len(source) - place, len(target) - step)
            while length < most and source[place + length] == target[step + length]:
                length += 1
            if length > longest or (length == longest and start < cursor <= place):
                start, longest = place, length
        if longest == 1 and minor and minor[step]:
            lone.append(step)
            longest = 0
        positions += range(start, start + longest) if longest else [-1]
        cursor = start + longest if longest else cursor
    for step in lone:
        before = next((place for place in reversed(positions[:step]) if place >= 0), -1)
        after = next((place for place in positions[step:] if place >= 0), len(source))
        positions[step] = next((place for place in places[target[step]] if before < place < after), -1)
    return positions


def is_minor(word: str) -> bool:
    """Whether a token is a function word or a mark."""
    return word in FUNCTION_WORDS or not has_word(word)


def write_out(passage: Passage, words: Sequence[str], positions: Sequence[int]) -> Written:
    """The text of a summary: its generated `words`, and the passage's own characters for what is copied."""
    runs: list[str | tuple[int, int]] = []
    for step, (word, position) in enumerate(zip(words, positions, strict=True)):
        if position < 0:
            runs.append(word)
        elif step and position and positions[step - 1] == position - 1 and isinstance(runs[-1], tuple):
            runs[-1] = (runs[-1][0], passage.offsets[position][1])
        else:
            runs.append(passage.offsets[position])

    text = ""
    for run in runs:
        piece = run if isinstance(run, str) else clean_text(passage.text[slice(*run)])
        if piece[:1] in _QUOTES and piece[:2] != "'s":  # A quotation mark opens or closes as in the source.
            tight = _closes(text, piece[:1]) if isinstance(run, str) else _follows_text(passage.text, run[0])
        else:
            tight = _NO_SPACE_BEFORE.match(piece) is not None
        text += piece if tight or not text or _NO_SPACE_AFTER.search(text[-2:]) else f" {piece}"
    return Written(text, [run for run in runs if isinstance(run, tuple)])


def _closes(text: str, mark: str) -> bool:
    return mark in "”’" or len(regex.findall(rf"(?<!\w){mark}|{mark}(?!\w)", text)) % 2 == 1


def _follows_text(text: str, offset: int) -> bool:
    return offset > 0 and not text[offset - 1].isspace()
