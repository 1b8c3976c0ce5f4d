"""From a row's cells to the values that a record holds."""

import json
import math
from collections.abc import Mapping
from typing import Any

from gistkit.tokenization.dates import parse_date

_LISTS = ("documents", "guidance", "references")


def is_blank(value: Any) -> bool:
    return _is_null(value) or (isinstance(value, str) and not value.strip())


def field_values(cells: Mapping[str, Any], *, table: bool) -> dict[str, Any]:
    """The fields that have a value. A table cannot leave a cell out, so there a blank one is absent."""
    values = {}
    for field, value in cells.items():
        if is_blank(value) if table and field != "summary_text" else _is_null(value):
            continue
        values[field] = _as_list(field, value) if field in _LISTS and isinstance(value, str) else value
    return values


def read_id(value: Any, default: str, *, table: bool) -> str | int:
    if is_blank(value):
        return default
    if isinstance(value, float) and value.is_integer():  # pandas turns a column with gaps into floats
        return int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f'"id" must be a text or a whole number, not {type(value).__name__}.')
    return value.strip() if table and isinstance(value, str) else value


def with_iso_date(document: Any, dayfirst: bool | None) -> Any:
    """One of `documents` as a mapping, with its date written like 2024-02-03."""
    if isinstance(document, str):
        return {"text": document}
    if not isinstance(document, Mapping):
        return document
    kept = {key: document[key] for key in ("text", "title") if not _is_null(document.get(key))}
    if not is_blank(document.get("date")):
        kept["date"] = parse_date(document["date"], dayfirst=dayfirst).isoformat()
    return kept


def _is_null(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _as_list(field: str, cell: str) -> Any:
    """A cell holds a list as JSON. Otherwise guidance is a sentence a line, and the rest is one text."""
    start = "".join(cell[:100].split())[:2]
    if start in ('["', "[{", "['", "[]"):
        try:
            return json.loads(cell, strict=False)
        except (ValueError, RecursionError) as error:
            raise ValueError(f'"{field}" looks like a list, but is not valid JSON.') from error
    return [line for line in cell.splitlines() if line.strip()] if field == "guidance" else [cell]
