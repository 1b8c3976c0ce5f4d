"""Whether a hyphen at a line's end belongs to its word. The text's own words are the only dictionary."""

from collections.abc import Sequence

import regex

_BROKEN_WORD = regex.compile(r"\b(\p{L}*\p{Ll})[-\u2010]\n(\p{Ll}+)")
_OPEN_DASH = regex.compile(r"\w\p{Pd}$")  # as in "737–9" or "COVID-19"
_RARE = 1 / 40  # of the lines. A program that breaks words does so more often.
_SURE = 3  # So many broken words that also stand whole show that it does.


class Hyphens:
    def __init__(self, lines: Sequence[str]) -> None:
        text = "\n".join(lines)
        self._words = set(regex.findall(r"\p{L}+", _BROKEN_WORD.sub(" ", text).lower()))
        broken = [(first + second).lower() for first, second in _BROKEN_WORD.findall(text)]
        self._confirmed = sum(word in self._words for word in broken)
        self._breaks_words = self._confirmed > 0 or len(broken) >= _RARE * len(lines)

    def ending(self, line: str, following: str) -> tuple[str, str]:
        """The line, without a hyphen that only breaks a word, and what joins it to the following one."""
        broken = _BROKEN_WORD.search(f"{line[-50:]}\n{following[:50]}") if line[-1] in "-\u2010" else None
        if not broken:
            return line, "" if _OPEN_DASH.search(line[-2:]) and following[:1].isalnum() else "\n"
        return line if self._is_compound(broken[1].lower(), broken[2]) else line[:-1], ""

    def _is_compound(self, first: str, second: str) -> bool:
        if first + second in self._words:
            return False
        known = [len(half) > 3 and half in self._words for half in (first, second)]
        return all(known) if self._confirmed >= _SURE else any(known) or not self._breaks_words
