"""From a file, folder or Hub name to its raw rows."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .columns import Columns
from .json_files import read_json, read_json_lines
from .streams import Cells, format_suffix
from .tables import read_table

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".parquet")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_BATCH_ROWS = 64


def read_cells(source: str, columns: Columns, split: str | None, name: str | None) -> Iterator[Cells]:
    path = find_file(source, split)
    if path is None:
        return _table_rows(_open_dataset(source, split, name))
    match format_suffix(path):
        case ".jsonl" | ".ndjson":
            return read_json_lines(path)
        case ".json":
            return read_json(path)
        case ".parquet":
            return _table_rows(_parquet_rows(path))
        case ".csv" | ".tsv" | ".txt":
            return read_table(path, columns)
        case ".xlsx" | ".xls" | ".ods":
            raise ValueError(f"{path} is a workbook: save it as CSV.")
    raise ValueError(f"{path} is not a known kind of data file: its name must end in {', '.join(SUFFIXES)}.")


def content_digest(source: str, split: str | None, name: str | None) -> str:
    """A string that changes when the source's rows do."""
    path = find_file(source, split)
    if path is None:
        return str(_open_dataset(source, split, name)._fingerprint)
    with path.open("rb") as stream:
        return format_suffix(path) + hashlib.file_digest(stream, "sha256").hexdigest()


def find_file(source: str, split: str | None) -> Path | None:
    """The file that `source` means, or None for a data set that `datasets` opens."""
    path = Path(source)
    if path.is_file():
        return path
    if path.is_dir():
        files = [file for file in path.glob(f"{split}.*") if format_suffix(file) in SUFFIXES]
        if split and len(files) > 1:
            raise ValueError(f"The folder {source} has several files for the split {split!r}: name one.")
        return files[0] if split and files else None
    if path.exists() or source == "-":
        raise ValueError(f"Rows are read more than once, so {source} must be a file, not a pipe or a device.")
    if format_suffix(path) in (*SUFFIXES, ".xlsx") or not _HUB_NAME.fullmatch(source):
        raise FileNotFoundError(f"The file {source} does not exist.")
    return None


def _open_dataset(source: str, split: str | None, name: str | None) -> Any:
    import datasets

    try:
        if any((Path(source) / marker).is_file() for marker in ("state.json", "dataset_dict.json")):
            data = datasets.load_from_disk(source)
        else:
            data = datasets.load_dataset(source, name, split=split)
    except Exception as error:  # network, Hub and Arrow failures have no common base
        reason = " ".join(str(error).split())
        raise OSError(f"{source} is not a file, and could not be loaded as a data set: {reason}") from error
    if not isinstance(data, dict):
        return data
    if split is None and len(data) == 1:
        return next(iter(data.values()))
    if split not in data:
        raise ValueError(f"{source} has the splits {', '.join(data)}: choose one with --split.")
    return data[split]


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
