"""Batches of rows of like length, in which one bad row does not spoil the others."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from gistkit.reading import Row

Summarize = Callable[[Sequence[Any]], Sequence[Mapping[str, Any]]]
Numbered = tuple[int, Row]

# Rows are sorted within a window of this many batches or characters, which bounds the memory.
WINDOW_BATCHES = 8
WINDOW_CHARACTERS = 5_000_000


def batches_by_length(rows: Iterable[Numbered], size: int) -> Iterator[list[Numbered]]:
    window: list[Numbered] = []
    characters = 0
    for index, row in rows:
        window.append((index, row))
        characters += _length(row)
        if len(window) == WINDOW_BATCHES * size or characters >= WINDOW_CHARACTERS:
            yield from _cut(window, size)
            window, characters = [], 0
    yield from _cut(window, size)


def _cut(window: list[Numbered], size: int) -> list[list[Numbered]]:
    """The batch with the earliest row goes first, so that the output can grow in order."""
    window.sort(key=lambda item: _length(item[1]))
    batches = [window[start : start + size] for start in range(0, len(window), size)]
    return sorted(batches, key=lambda batch: min(index for index, _ in batch))


def _length(row: Row) -> int:
    documents = row.record.get("documents") or ()
    return len(row.record.get("document") or "") + sum(len(document["text"]) for document in documents)


def summarize_apart(summarize: Summarize, records: Sequence[Any]) -> list[Mapping[str, Any] | ValueError]:
    """Each record's result, or the reason why it has none. A batch that fails is tried again in halves."""
    if not records:
        return []
    try:
        return list(summarize(records))
    except ValueError as error:
        if len(records) == 1:
            return [error]
    except RuntimeError as error:
        from torch import OutOfMemoryError

        if not (isinstance(error, OutOfMemoryError) or "MPS backend out of memory" in str(error)):
            raise
        if len(records) == 1:  # No fault of the row's, so a resumed run tries it again.
            raise MemoryError from error
    middle = len(records) // 2
    return summarize_apart(summarize, records[:middle]) + summarize_apart(summarize, records[middle:])
