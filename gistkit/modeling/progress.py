"""Tells whoever is watching what is under way. Importing this loads no torch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Watcher = Callable[[str, str], None]  # It gets the stage, and the draft so far or "".

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(stage: str, draft: str = "") -> None:
    if watcher := _watcher.get():
        watcher(stage, draft)


def is_watched() -> bool:
    return _watcher.get() is not None


def reporting_drafts(tokenizer: Any, inputs: int, start: int = 0) -> dict[str, Any]:
    """Arguments for `generate` that report a lone input's text from token `start` on, after each step.

    Under beam search that is the leading beam, which a later step may replace. A streamer would be refused.
    """
    if not is_watched() or inputs > 1:
        return {}

    def never_stop(ids: Any, scores: Any, **unused: Any) -> Any:
        report("Writing", tokenizer.decode(ids[0, start:], skip_special_tokens=True))
        return ids.new_zeros(len(ids)).bool()

    return {"stopping_criteria": [never_stop]}
