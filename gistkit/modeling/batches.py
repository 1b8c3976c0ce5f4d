"""Many short texts through a model, with little padding."""

from collections.abc import Iterator, Sequence
from typing import Any


def by_length(
    texts: Sequence[str], tokenizer: Any, size: int, most_tokens: int, device: Any
) -> Iterator[tuple[list[int], Any]]:
    """Batches of texts of like length: the indices of each one's texts, and its tensors."""
    order = sorted(range(len(texts)), key=lambda number: len(texts[number]))
    options = {"padding": True, "truncation": True, "max_length": most_tokens, "return_tensors": "pt"}
    for start in range(0, len(order), size):
        numbers = order[start : start + size]
        yield numbers, tokenizer([texts[number] for number in numbers], **options).to(device)
