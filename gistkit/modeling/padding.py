"""Rows of different sizes as one batch of tensors. Every processor collates with these."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

_TYPES: dict[type, np.dtype] = {bool: np.dtype(bool), int: np.dtype("int64"), float: np.dtype("float32")}


def pad(rows: Sequence[Any], filler: bool | int | float) -> tuple[Tensor, Tensor]:
    """Nested lists of any depth as one tensor of the filler's type, and the mask of what is not padding."""
    mask = np.ones(len(rows), bool)
    while True:
        lengths = np.zeros(mask.shape, int)
        lengths[mask] = [len(row) for row in rows]
        mask = np.arange(lengths.max(initial=1)) < lengths[..., None]
        first = next((row[0] for row in rows if len(row)), 0)
        if not isinstance(first, list | tuple) and not getattr(first, "ndim", 0):
            break
        rows = [*chain.from_iterable(rows)]
    table = np.full(mask.shape, filler, _TYPES[type(filler)])
    table[mask] = np.concatenate(rows)
    return torch.from_numpy(table), torch.from_numpy(mask)


def pad_columns(
    rows: Sequence[Mapping[str, Any]], fillers: Mapping[str, bool | int | float], masks: Mapping[str, str]
) -> dict[str, Tensor]:
    """Those columns of `fillers` that every row has, padded. `masks` names a column's mask of 0 and 1."""
    if not rows:
        raise ValueError("There is no text to summarize: the batch is empty.")
    batch = {}
    for name, filler in fillers.items():
        if all(row.get(name) is not None for row in rows):
            batch[name], mask = pad([row[name] for row in rows], filler)
            if name in masks:
                batch[masks[name]] = mask.long()
    return batch


def one_each(values: str | Sequence[Any] | None, count: int, name: str) -> Sequence[Any]:
    """A processor's argument as a list with an entry for each of its `count` texts."""
    values = [None] * count if values is None else [values] if isinstance(values, str) else values
    if len(values) != count:
        raise ValueError(f"{name} needs one entry for each of the {count} texts, and has {len(values)}.")
    return values
