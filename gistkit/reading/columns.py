"""Which column of a user's data holds which field."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

#: Each field, and the other names that it is known by.
KNOWN_NAMES = {
    "id": ("doc_id", "document_id", "article_id"),
    "document": ("article", "text", "dialogue", "transcript"),
    "documents": (),
    "date": ("published",),
    "title": (),
    "query": ("question",),
    "guidance": (),
    "language": (),
    "summary": ("highlights", "abstract", "reference", "target"),
    "references": (),
    "summary_text": ("prediction",),
    "needs": (),
}
#: Fields that stand in for each other.
ALTERNATIVES = {
    "document": "documents",
    "documents": "document",
    "summary": "references",
    "references": "summary",
}


class Columns:
    """Finds `fields` in rows, by the user's `mapping` or else by known names, whatever their case."""

    def __init__(
        self, fields: Iterable[str], mapping: Mapping[str, str] | None, require: Sequence[str]
    ) -> None:
        mapping = mapping or {}
        for field in (*mapping, *require):
            if field not in KNOWN_NAMES:
                raise ValueError(f"Unknown field {field!r}: the fields are {', '.join(KNOWN_NAMES)}.")
        fields = list(fields)
        self.require = require
        self.mapping = {field: name for field, name in mapping.items() if field in fields}
        taken = {_plain(name) for name in self.mapping.values()}
        self._names = {
            field: [name for name in (field, *KNOWN_NAMES[field]) if name not in taken]
            for field in fields
            if field not in self.mapping and ALTERNATIVES.get(field) not in self.mapping
        }
        self._known = taken.union(*self._names.values())

    def recognizes(self, name: str) -> bool:
        return _plain(name) in self._known

    def pick(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """The fields that a row has columns for. A mapped name reaches into objects with dots."""
        picked = {}
        for field, name in self.mapping.items():
            for path in ([name], name.split(".")):
                if found := _follow(cells, path):
                    picked[field] = found[0]
                    break
        plain = {key: _plain(key) for key in cells if self.recognizes(key)}
        for field, names in self._names.items():
            # A field's own name, or its alternative's, outranks the names it is also known by.
            exact = field in plain.values() or ALTERNATIVES.get(field) in plain.values()
            matches = [key for key, name in plain.items() if name in names and (name == field or not exact)]
            if len(matches) > 1:
                raise ValueError(
                    f"Both {matches[0]!r} and {matches[1]!r} could be the {field}: "
                    f"choose one with --column {field}=NAME."
                )
            if matches:
                picked[field] = cells[matches[0]]
        return picked

    def require_in(self, picked: Mapping[str, Any], cells: Iterable[str], fields: Iterable[str] = ()) -> None:
        """Refuse a row that has no column for one of `fields`, by default the required ones."""
        for field in fields or self.require:
            if field in picked or ALTERNATIVES.get(field) in picked:
                continue
            if field == self.mapping.get(field) == "needs":  # The starter's recipe also trains without them.
                continue
            present = ", ".join(repr(name[:40]) for name in list(cells)[:20]) or "none"
            if field in self.mapping:
                raise ValueError(f"There is no column {self.mapping[field]!r}; the columns are {present}.")
            raise ValueError(
                f"There is no {field!r} column; the columns are {present}: "
                f"name one with --column {field}=NAME."
            )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff").strip()).casefold()


def _follow(value: Any, path: Sequence[str]) -> list[Any]:
    """The value at `path` in a list, which is empty if there is none."""
    for name in path:
        keys = [key for key in value if _plain(key) == _plain(name)] if isinstance(value, Mapping) else []
        if not keys:
            return []
        value = value[name if name in keys else keys[0]]
    return [value]
