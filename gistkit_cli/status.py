"""One line on a terminal that says what is under way, and is gone before anything else is written."""

import os
import sys
from unicodedata import east_asian_width

USUAL_COLUMNS = 80


class StatusLine:
    """It uses no escape sequence, and leaves the cursor at its start, where a progress bar would begin."""

    def __init__(self) -> None:
        self._shown = 0  # columns

    def show(self, stage: str, draft: str = "") -> None:
        """The stage, and as much of the draft's end as fits. Both must be printable."""
        room = _columns() - 1
        head = _end_of((f"{stage}: " if draft.strip() else f"{stage}...")[:room], room)
        self._write(head + _end_of(" ".join(draft.split()), room - _width(head)))

    def clear(self) -> None:
        if self._shown:
            self._write("")

    def _write(self, line: str) -> None:
        print(f"\r{line}{' ' * (self._shown - _width(line))}\r", end="", file=sys.stderr, flush=True)
        self._shown = _width(line)


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or USUAL_COLUMNS
    except OSError:
        return USUAL_COLUMNS


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _end_of(text: str, room: int) -> str:
    text = text[max(0, len(text) - room) :]
    while text and _width(text) > room:
        text = text[1:]
    return text
