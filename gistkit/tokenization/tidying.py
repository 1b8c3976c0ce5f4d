"""Makes what is left of an English sentence look like a line of its own."""

from .clauses import Clauses
from .copying import Passage

_LOOSE_ENDS = (",", ";", ":", "--", ".")


def tidy(passage: Passage, words: list[str], positions: list[int]) -> tuple[list[str], list[int]]:
    """Drop a last stop and the marks that lost their partners, and begin with a capital.

    A capitalized word is no longer a copy. A passage without capitals gets none.
    """
    text, kept = Clauses(passage), set(positions)
    alone = {place for pair in text.pairs if not kept.issuperset(pair) for place in pair}
    paired = {place for pair in text.pairs for place in pair}
    if text.words[0] in ("'", '"') and 0 not in paired:
        alone.add(0)
    line = [(word, place) for word, place in zip(words, positions, strict=True) if place not in alone]
    while line and line[-1][1] >= 0:
        place = line[-1][1]
        stray = (
            text.words[place] in ("'", '"') and place not in paired and text.words[place - 1] in _LOOSE_ENDS
        )
        if stray or text.words[place] in _LOOSE_ENDS:
            line.pop()
        elif place in paired and len(line) > 1 and line[-2][1] == place - 1 and text.words[place - 1] == ",":
            del line[-2]
        else:
            break
    if line and (place := line[0][1]) >= 0 and not passage.text.islower():
        first = passage.text[slice(*passage.offsets[place])]
        if first.islower() and not (
            text.attached[place + 1] and text.words[place + 1].lstrip("-")[:1] in "0123456789.@/_"
        ):
            line[0] = (first.capitalize(), -1)
    return [word for word, _ in line], [place for _, place in line]
