"""The rows of whatever a program holds: DataFrames, Series, Datasets, Arrow tables, LangChain's Documents.

Each is known by its methods, so that none of their libraries is imported.
"""

import io
import logging
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gistkit.reading.cells import field_values
from gistkit.reading.columns import KNOWN_NAMES, Columns

logger = logging.getLogger("gistkit")

# A summary is made without these, so a column that only shares such a name is no reason to refuse a row.
_LABELS = ("id", "summary", "references")
_UNREAD = ("date", "title", "summary_text", "needs")
_FILE_NAME = re.compile(r".{1,250}\.\w{1,5}")


@dataclass(frozen=True)
class Input:
    """A row as it was given. Its `index` is None if it came alone."""

    value: Any
    index: Any = None
    of_table: bool = False


class InputReader:
    """Finds fields under the command line's column names, or under those in `columns`."""

    def __init__(self, columns: Mapping[str, str] | None = None) -> None:
        if not isinstance(columns, Mapping | None):
            raise ValueError('columns maps each field to its column, such as {"document": "body"}.')
        self.named = {field: str(name) for field, name in (columns or {}).items()}
        self.needed = Columns(
            [f for f in KNOWN_NAMES if f not in _LABELS + _UNREAD], self.named, ["document"]
        )
        self.labels = Columns(_LABELS, self.named, ())
        self.text = Columns(["document", "documents"], self.named, ())

    def rows(self, inputs: Any) -> Iterator[Input]:
        """The rows, each taken when it is asked for. A table without the columns that it needs raises."""
        if (table := self._table(inputs)) is not None:
            for number, (index, cells) in enumerate(table):
                if number == 0:
                    self._pick(cells, every_column=True)
                yield Input(cells, index, of_table=True)
        elif self._is_one(inputs):
            yield Input(inputs)
        elif _is_series(inputs):
            yield from (Input(value, index) for index, value in inputs.items())
        else:
            if isinstance(inputs, io.IOBase):
                logger.warning("Each line of an open file is a row. To summarize the file, give its Path.")
            yield from (Input(value, index) for index, value in enumerate(inputs))

    def value(self, row: Input) -> Any:
        """The row as `parse_record` takes it."""
        value = row.value
        if hasattr(value, "page_content"):
            return {"document": value.page_content}
        if _is_series(value) or hasattr(value, "_asdict"):  # a row that was taken from a DataFrame
            return self._fields(value.to_dict() if _is_series(value) else value._asdict(), table=True)
        if _plain(value) is None:
            raise ValueError("There is no text to summarize: the value is missing.")
        if isinstance(value, str) and _FILE_NAME.fullmatch(value) and os.path.isfile(value):  # noqa: PTH113
            logger.warning(f"{value!r} is taken as the text. To summarize that file, give its Path.")
        if not isinstance(value, Mapping):
            return value
        is_record = not (row.of_table or self.named) and ("document" in value or "documents" in value)
        return _with_texts(value) if is_record else self._fields(value, table=row.of_table)

    def _is_one(self, inputs: Any) -> bool:
        if isinstance(inputs, str | bytes | Mapping) or hasattr(inputs, "page_content"):
            return True
        if _is_series(inputs):  # A DataFrame's row is a Series too, and has column names for its index.
            names = [name for name in inputs.index if isinstance(name, str)]
            numbered = type(_plain(inputs.name)) is int and 0 < len(names) == len(inputs)
            return numbered or any(map(self.text.recognizes, names))
        if hasattr(inputs, "_asdict"):
            return any(map(self.text.recognizes, inputs._fields))
        return not isinstance(inputs, Iterable) and not hasattr(inputs, "__getitem__")

    def _table(self, inputs: Any) -> Iterable[tuple[Any, Mapping[Any, Any]]] | None:
        """Each row's index and cells, if this is a table."""
        if isinstance(inputs, Mapping):
            return self._from_columns(inputs)
        kind = type(inputs)  # On a DataFrame itself, any column's name is an attribute.
        if hasattr(kind, "itertuples"):  # pandas
            names = [*inputs.columns]
            for name in names:
                if names.count(name) > 1 and self.needed.recognizes(str(name)):
                    raise ValueError(f"Several columns are named {name!r}: keep one.")
            return ((row[0], dict(zip(names, row[1:], strict=True))) for row in inputs.itertuples(name=None))
        if hasattr(kind, "with_format"):  # datasets
            return enumerate(inputs.with_format(None))
        if hasattr(kind, "iter_rows") and hasattr(kind, "get_columns"):  # polars
            return enumerate(inputs.iter_rows(named=True))
        if hasattr(kind, "to_pylist") and hasattr(kind, "column_names"):  # Arrow
            return enumerate(inputs.to_pylist())
        return None

    def _from_columns(self, batch: Mapping[Any, Any]) -> Iterable[tuple[int, dict[Any, Any]]] | None:
        """The rows of a batch that holds a list for each column, as `Dataset.map` and Ray Data give it."""
        if batch and all(hasattr(type(part), "with_format") for part in batch.values()):
            raise ValueError(f"This data set has the splits {', '.join(map(str, batch))}: give one of them.")
        if not batch or not all(map(_is_list, batch.values())):
            return None
        lists = self._pick(batch).get("documents")
        if lists is not None and not any(map(_is_list, lists)):
            return None  # one record, of several documents
        if len(sizes := {len(column) for column in batch.values()}) > 1:
            raise ValueError(f"The columns differ in length: {', '.join(map(str, sorted(sizes)))}.")
        return enumerate(dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True))

    def _pick(self, cells: Mapping[Any, Any], *, every_column: bool = False) -> dict[str, Any]:
        cells = {str(name): value for name, value in cells.items()}
        try:
            picked = self.needed.pick(cells)
            with suppress(ValueError):
                picked |= self.labels.pick(cells)
            named = [field for field in self.named if every_column and field not in _UNREAD]
            self.needed.require_in(picked, cells, ["document", *(f for f in named if f not in _LABELS)])
            self.labels.require_in(picked, cells, [field for field in named if field in _LABELS])
        except ValueError as error:
            message = re.sub(r"--column (\w+)=NAME", r'columns={"\1": NAME}', str(error))
            raise ValueError(message) from None
        return picked

    def _fields(self, cells: Mapping[Any, Any], *, table: bool) -> Mapping[str, Any]:
        values = field_values({name: _plain(one) for name, one in self._pick(cells).items()}, table=table)
        if "document" not in values and "documents" not in values:
            raise ValueError("There is no text to summarize: the cell is empty.")
        if type(values.get("id", 0)) is not int:
            values["id"] = str(values["id"])
        if not isinstance(values.get("summary"), str | list):
            values.pop("summary", None)
        return _with_texts(values)


def _with_texts(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """With the text of each of its `documents` that has `page_content`, as a retriever's results do."""
    if not isinstance(record.get("documents"), list | tuple):
        return record
    return {**record, "documents": [getattr(one, "page_content", one) for one in record["documents"]]}


def _is_series(value: Any) -> bool:
    return hasattr(type(value), "iloc") and getattr(value, "ndim", None) == 1


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _plain(cell: Any) -> Any:
    """In Python's own types, with None for each kind of missing value."""
    cell = cell.tolist() if hasattr(type(cell), "tolist") else cell
    if isinstance(cell, list | tuple):
        return [*map(_plain, cell)]
    if isinstance(cell, Mapping):
        return {name: _plain(value) for name, value in cell.items()}
    missing = type(cell).__name__ in ("NAType", "NaTType") or (isinstance(cell, float) and math.isnan(cell))
    return None if missing else cell
