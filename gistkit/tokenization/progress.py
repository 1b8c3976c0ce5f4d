"""A progress bar for the work on a long text. It shows only in a terminal."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

LONG_TEXT = 200_000  # characters, or some 70 pages


def through(text: str, items: Iterable[Item], end: Callable[[Item], int]) -> Iterator[Item]:
    """The items of a text, of which `end` gives the offsets."""
    if len(text) < LONG_TEXT:
        yield from items
        return
    from tqdm import tqdm

    with tqdm(
        total=len(text), desc="Reading", unit=" characters", unit_scale=True, leave=False, disable=None
    ) as bar:
        for item in items:
            yield item
            bar.update(end(item) - bar.n)
