"""From a file, folder or Hub name to its raw rows."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .columns import Columns
from .hub import open_dataset
from .json_files import read_json, read_json_lines
from .streams import Cells, format_suffix
from .tables import read_table
from .workbooks import WORKBOOKS, read_workbook

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".parquet", *WORKBOOKS)
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_BATCH_ROWS = 64


def read_cells(
    source: str, columns: Columns, split: str | None, name: str | None, limit: int | None = None
) -> Iterator[Cells]:
    """The rows. `limit` says that no more than so many are needed."""
    path = find_file(source, split)
    if path is None:
        return _table_rows(open_dataset(source, split, name, limit))
    match format_suffix(path):
        case ".jsonl" | ".ndjson":
            return read_json_lines(path)
        case ".json":
            return read_json(path)
        case ".parquet":
            return _table_rows(_parquet_rows(path))
        case ".csv" | ".tsv" | ".txt":
            return read_table(path, columns)
        case suffix if suffix in WORKBOOKS:
            return read_workbook(path, columns, split)
    raise ValueError(f"{path} is not a known kind of data file: its name must end in {', '.join(SUFFIXES)}.")


def content_digest(source: str, split: str | None, name: str | None, limit: int | None = None) -> str:
    """A string that changes when the source's rows do."""
    path = find_file(source, split)
    if path is None:
        return str(open_dataset(source, split, name, limit)._fingerprint)
    sheet = split if split and format_suffix(path) in WORKBOOKS else ""
    with path.open("rb") as stream:
        return format_suffix(path) + sheet + hashlib.file_digest(stream, "sha256").hexdigest()


def find_file(source: str, split: str | None) -> Path | None:
    """The file that `source` means, or None for a data set that `datasets` opens."""
    path = Path(source)
    if path.is_file():
        return path
    if path.is_dir():
        files = [file for file in path.glob(f"{split}.*") if format_suffix(file) in SUFFIXES]
        # A workbook beside a CSV file of its name is what that was saved from.
        files = [file for file in files if format_suffix(file) not in WORKBOOKS] or files
        if split and len(files) > 1:
            raise ValueError(f"The folder {source} has several files for the split {split!r}: name one.")
        return files[0] if split and files else None
    if path.exists() or source == "-":
        raise ValueError(f"Rows are read more than once, so {source} must be a file, not a pipe or a device.")
    if format_suffix(path) in SUFFIXES or not _HUB_NAME.fullmatch(source):
        raise FileNotFoundError(f"The file {source} does not exist.")
    return None


def _parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(_BATCH_ROWS):
                yield from batch.to_pylist()
    except pyarrow.ArrowException as error:
        raise ValueError(f"{path} is not a readable Parquet file ({error}).") from error


def _table_rows(rows: Iterable[dict[str, Any]]) -> Iterator[Cells]:
    return (Cells(number, row, unit="row", table=True) for number, row in enumerate(rows, 1))
