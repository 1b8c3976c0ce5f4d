"""Guesses that a chat model's reply goes on as its prompt, or the reply itself, did before."""

from collections.abc import Sequence

#: How often a guess is right, by the number of tokens before it that match.
CHANCES = (0.0, 0.2, 0.42, 0.55, 0.65, 0.72, 0.8)
LONGEST_MATCH = len(CHANCES) - 1
LONGEST_DRAFT = 7


class Drafter:
    """Holds a sequence's tokens, and the token that last followed each short run of them."""

    def __init__(self, prompt: Sequence[int]) -> None:
        self._last: tuple[int, ...] = ()
        self._next: dict[tuple[int, ...], int] = {}
        for token in prompt:
            self.add(token)

    def add(self, token: int) -> None:
        for start in range(len(self._last)):
            self._next[self._last[start:]] = token
        self._last = (*self._last, token)[-LONGEST_MATCH:]

    def guess(self, least_chance: float) -> list[int]:
        """The next tokens, for as long as all of them are right with at least this chance."""
        draft: list[int] = []
        last, chance = self._last, 1.0
        while len(draft) < LONGEST_DRAFT:
            match = next((last[start:] for start in range(len(last)) if last[start:] in self._next), ())
            chance *= CHANCES[len(match)]
            if chance < least_chance or not match:
                break
            draft.append(self._next[match])
            last = (*last, draft[-1])[-LONGEST_MATCH:]
        return draft
