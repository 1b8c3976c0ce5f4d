"""Records, predictions and references, from any source of rows."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from gistkit.records import parse_needs, parse_record
from gistkit.tokenization.dates import parse_date

from .cells import field_values, is_blank, read_id, with_iso_date
from .columns import ALTERNATIVES, KNOWN_NAMES, Columns
from .sources import read_cells

logger = logging.getLogger(__name__)

Source = str | os.PathLike[str]
Values = dict[str, Any]

_RECORD_FIELDS = [field for field in KNOWN_NAMES if field not in ("summary_text", "needs")]


@dataclasses.dataclass(frozen=True)
class Row:
    """A row's record, or else its `error`. `line` counts rows, as `unit` says, in a source without lines."""

    id: str | int
    line: int
    record: Values
    error: str | None = None
    unit: str = "line"
    cells: Values = dataclasses.field(default_factory=dict, compare=False, repr=False)  # as in the source

    @property
    def place(self) -> str:
        return f"{self.unit} {self.line}"


def read_rows(
    source: Source,
    *,
    columns: Mapping[str, str] | None = None,
    split: str | None = None,
    name: str | None = None,
    require: Sequence[str] = (),
    dayfirst: bool | None = None,
    limit: int | None = None,
) -> Iterator[Row]:
    """Stream the records of a JSONL, JSON, CSV, TSV, Parquet or Excel file, a folder of splits, or a Hub set.

    A bad row comes with its error; a fault of the whole source raises. `columns` maps fields to the
    source's own names, `name` is a Hub set's configuration, and `dayfirst` settles dates like 03/02/2024.
    `require` lists fields that every row must have; `references` also serves as a `summary`.
    Only the first `limit` rows are read, and no more of a Hub set is downloaded than they need.
    """
    labels = {"needs"} & set(columns or ())  # "needs" is a common word, so it is read only if mapped.
    finder = Columns((*_RECORD_FIELDS, *labels), columns, ("document", *require))
    warned = False

    def build(values: Values) -> Values:
        nonlocal warned
        if isinstance(values.get("documents"), list):
            values["documents"] = [with_iso_date(document, dayfirst) for document in values["documents"]]
        if not is_blank(title := values.pop("title", None)):
            values["title"] = str(title)
        if not is_blank(date := values.pop("date", None)):
            try:
                values["date"] = parse_date(date, dayfirst=dayfirst).isoformat()
            except ValueError as error:
                # A date only ranks documents against each other, so a lone document does without.
                if not warned:
                    logger.warning("%s, id %r: %s Such dates are left out.", source, values["id"], error)
                    warned = True
        record = parse_record(values)
        if "needs" in values:
            values["needs"] = parse_needs(values["needs"])
        for field in ("guidance", "references"):
            if field in values:
                values[field] = list(getattr(record, field))
        return values

    return _rows(source, finder, build, split, name, limit)


def read_records(source: Source, **options: Any) -> list[Values]:
    """The records of `read_rows(source, **options)`. The first bad row raises."""
    return list(valid_records(source, read_rows(source, **options)))


def read_predictions(source: Source, *, columns: Mapping[str, str] | None = None) -> list[Values]:
    """Each row's `id` and `summary_text`, which may be empty."""
    finder = Columns(("id", "summary_text"), columns, ("summary_text",))
    return list(valid_records(source, _rows(source, finder, _prediction)))


def read_references(
    source: Source,
    *,
    columns: Mapping[str, str] | None = None,
    split: str | None = None,
    name: str | None = None,
    limit: int | None = None,
) -> list[Values]:
    """Each row's `id`, its `references`, and its documents as one `document` text, or None."""
    finder = Columns(("id", "summary", "references", "document", "documents"), columns, ("summary",))
    return list(valid_records(source, _rows(source, finder, _reference, split, name, limit)))


def _prediction(values: Values) -> Values:
    if not isinstance(values["summary_text"], str):
        raise ValueError(f'"summary_text" must be a text, not {type(values["summary_text"]).__name__}.')
    return values


def _reference(values: Values) -> Values:
    has_text = not is_blank(values.get("document")) or bool(values.get("documents"))
    documents = values.get("documents") or [values["document"] if has_text else "none"]
    if isinstance(documents, list):  # dates play no part in a score
        documents = [{"text": item.get("text")} if isinstance(item, Mapping) else item for item in documents]
    record = parse_record({**values, "document": None, "documents": documents})
    text = record.text if has_text else None
    return {"id": values["id"], "references": list(record.references), "document": text}


def _rows(
    source: Source,
    finder: Columns,
    build: Callable[[Values], Values],
    split: str | None = None,
    name: str | None = None,
    limit: int | None = None,
) -> Iterator[Row]:
    number, unseen, example = 0, set(finder.mapping), None
    raw_rows = islice(read_cells(os.fspath(source), finder, split, name, limit), limit)
    for number, cells in enumerate(raw_rows, 1):
        if cells.values and example is None:
            example = cells.values
            if cells.table:
                _check_columns(source, finder, example)
        identifier: str | int = str(number)
        try:
            picked = finder.pick(cells.values)
            unseen -= picked.keys()
            identifier = read_id(picked.get("id"), str(number), table=cells.table)
            if cells.error:
                raise ValueError(cells.error)
            if "summary_text" in finder.require and "summary_text" not in picked and "error" in cells.values:
                raise ValueError(
                    f"The row {identifier!r} has no summary, as it failed: {cells.values['error']}"
                )
            finder.require_in(picked, cells.values)
            values = {**field_values(picked, table=cells.table), "id": identifier}
            _check_filled(values, finder.require)
            row = Row(identifier, cells.line, build(values), None, cells.unit, cells.values)
        except ValueError as error:
            row = Row(identifier, cells.line, {}, str(error), cells.unit, cells.values)
        yield row
    if number == limit:
        return
    if not number:
        raise ValueError(f"{source} is empty: it holds no rows.")
    if unseen and example:  # JSON rows may each leave a field out, but one that none has is a misspelling
        _check_columns(source, finder, example, unseen)


def _check_columns(
    source: Source, finder: Columns, cells: Values, fields: Iterable[str] | None = None
) -> None:
    try:
        finder.require_in(finder.pick(cells), cells, fields or (*finder.require, *finder.mapping))
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _check_filled(values: Values, require: Sequence[str]) -> None:
    for field in require:
        given = [values[key] for key in (field, ALTERNATIVES.get(field)) if key in values]
        items = [item for value in given for item in (value if isinstance(value, list) else [value])]
        if not given or (field != "summary_text" and all(map(is_blank, items))):
            raise ValueError(f"The row's {field} is empty.")


def valid_records(source: Source, rows: Iterable[Row]) -> Iterator[Values]:
    """Each row's record. The first bad row raises, with its place in the source."""
    for row in rows:
        if row.error:
            raise ValueError(f"{source}, {row.place}: {row.error}")
        yield row.record
