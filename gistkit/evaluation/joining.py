"""Pairing predictions with references by id."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]


def _by_id(rows: Iterable[Row], name: str) -> dict[str, Row]:
    """Rows by their id as text, so that 7 in a JSON file meets "7" in a table."""
    index: dict[str, Row] = {}
    for row in rows:
        if (key := str(row["id"])) in index:
            raise ValueError(f"Duplicate id {key!r} in {name}: each id may occur only once.")
        index[key] = row
    return index


def join_by_id(
    predictions: Iterable[Row],
    references: Iterable[Row],
    names: tuple[str, str] = ("the predictions", "the references"),
) -> list[tuple[Row, Row]]:
    """(prediction, reference) pairs in the references' order. Both sides must hold the same ids, once."""
    ours, theirs = _by_id(predictions, names[0]), _by_id(references, names[1])
    gaps = [
        f"{_listed(missing)} missing from {name}"
        for name, has, needs in ((names[0], ours, theirs), (names[1], theirs, ours))
        if (missing := [key for key in needs if key not in has])
    ]
    if gaps:
        raise ValueError(f"The ids do not match: {', and '.join(gaps)}.")
    return [(ours[key], row) for key, row in theirs.items()]


def _listed(ids: Sequence[str]) -> str:
    shown = ", ".join(map(repr, ids[:3])) + (f" and {len(ids) - 3:,} more" if len(ids) > 3 else "")
    return f"{shown} {'is' if len(ids) == 1 else 'are'}"
