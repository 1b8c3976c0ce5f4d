"""Results go to stdout and the rest to stderr. Users' text stays text on both."""

import io
import logging
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .status import StatusLine

# What a terminal would obey and not show: controls other than tab and newline, and overrides of direction.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_status = StatusLine()


def printable(text: str) -> str:
    """The text with its control characters spelt out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def show(text: str) -> None:
    """Write a result."""
    _status.clear()
    try:
        print(printable(text), flush=True)
    except OSError as error:
        # Or Python would try the failed write again as it exits, and complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def tell(text: str) -> None:
    """Write a notice or an error, above any progress bar."""
    _status.clear()
    if "tqdm" in sys.modules:
        from tqdm import tqdm

        tqdm.write(printable(text), file=sys.stderr)
    else:
        print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def stages(wanted: bool = True) -> Iterator[None]:
    """In a terminal, show the stage under way and the draft so far, on a line that leaves no trace."""
    from gistkit.modeling.progress import watching

    def watch(stage: str, draft: str) -> None:
        _status.show(printable(" ".join(stage.split())), printable(draft))

    try:
        with watching(watch if wanted and sys.stderr.isatty() else None):
            yield
    finally:
        _status.clear()


def reason(error: Exception) -> str:
    """Why it failed, without an error number."""
    if isinstance(error, MemoryError):
        return "Out of memory: try a smaller --batch-size, or another --precision or --device."
    if isinstance(error, OSError) and error.errno and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def prepare_streams() -> None:
    """Files and pipes get UTF-8 in any locale, and a terminal spells out what it cannot show."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Without transformers' bars for reading and writing weights. Downloads keep theirs."""
    from transformers.utils.logging import set_tqdm_hook

    before = set_tqdm_hook(lambda make, arguments, options: make(*arguments, **{**options, "disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(before)


class _Notices(logging.Handler):
    """Tells each notice once, however many rows give rise to it."""

    MOST_REMEMBERED = 1000

    def __init__(self) -> None:
        super().__init__()
        self.told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.told:
            if len(self.told) < self.MOST_REMEMBERED:
                self.told.add(message)
            tell(message)


@contextmanager
def notices() -> Iterator[None]:
    """Show the library's notices and warnings, each as one line."""
    logger, handler = logging.getLogger("gistkit"), _Notices()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)

    def show_warning(message: Warning | str, *where: Any) -> None:
        logger.warning("%s", message)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = show_warning  # type: ignore[assignment]
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
