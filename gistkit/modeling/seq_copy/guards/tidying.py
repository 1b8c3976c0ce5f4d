"""Makes what is left of an English sentence look like a line of its own."""

from gistkit.modeling.seq_copy.copying import Passage

from .clauses import Clauses
from .openings import dateline
from .word_classes import QUOTES

_LOOSE_ENDS = (",", ";", ":", "--", ".")


def tidy(passage: Passage, words: list[str], positions: list[int]) -> tuple[list[str], list[int]]:
    """Drop a dateline and a last stop, close or drop marks without partners, and begin with a capital.

    A capitalized word is no longer a copy. A passage without capitals gets none.
    """
    text, kept = Clauses(passage), set(positions)
    paired = {place for pair in text.pairs for place in pair}
    alone = {right for left, right in text.pairs if left not in kept}
    alone |= {0} - paired if text.words[0] in QUOTES else set()
    alone |= set(range(dateline(text)))
    line = [(word, place) for word, place in zip(words, positions, strict=True) if place not in alone]

    while line and (place := line[-1][1]) >= 0:
        stray = text.words[place] in QUOTES and text.words[place - 1] in _LOOSE_ENDS
        if not (stray or place in paired or text.words[place] in _LOOSE_ENDS):
            break
        line.pop()
    kept = {place for _, place in line}
    line += [
        (passage.words[right], right) for left, right in text.pairs if left in kept and right not in kept
    ]

    first = next((n for n, (_, place) in enumerate(line) if place not in paired), None)
    if first is not None and (place := line[first][1]) >= 0 and not passage.text.islower():
        spelt = passage.text[slice(*passage.offsets[place])]
        code = text.attached[place + 1] and text.words[place + 1].lstrip("-")[:1] in "0123456789.@/_"
        if spelt.islower() and not code:  # such as "x86" or "example.org"
            line[first] = (spelt.capitalize(), -1)
    return [word for word, _ in line], [place for _, place in line]
