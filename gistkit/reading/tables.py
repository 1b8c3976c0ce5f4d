"""Rows of CSV and TSV files, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from .columns import Columns
from .streams import (
    MAX_LINE_CHARACTERS,
    TOO_LONG,
    Cells,
    bounded_lines,
    decoding_error,
    detect_encoding,
    open_bytes,
)

_SAMPLE_BYTES = 1 << 20
HEADER_WITHIN = 50
# The first is in no file, and so reads a table of one column, whose commas a spreadsheet may leave unquoted.
_DELIMITERS = "\x1f,;\t|"


def read_table(path: Path, columns: Columns) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    with open_bytes(path) as raw:
        sample = _sample(raw)
        encoding = detect_encoding(sample, path)
        delimiter, above, header = _find_header(sample.decode(encoding), columns)
        check_header(path, header, columns)
        stream = io.TextIOWrapper(raw, encoding, errors="surrogateescape", newline="")
        reader = csv.reader(_lines(stream, path), delimiter=delimiter, strict=True, skipinitialspace=True)
        while True:
            line = reader.line_num + 1
            try:
                row = next(reader, None)
            except csv.Error as error:
                if line > above:
                    yield Cells(line, error=f"A quotation mark is unclosed or misplaced ({error}).")
                continue
            if row is None:
                return
            # Joined exports repeat their header.
            if line > above and any(cell.strip() for cell in row) and header_names(row) != header:
                yield _cells(line, header, row)


def _sample(raw: IO[bytes]) -> bytes:
    sample = raw.read(_SAMPLE_BYTES)
    raw.seek(0)
    if len(sample) == _SAMPLE_BYTES and (end := sample.rfind(b"\n")) > 0:
        return sample[: end + end % 2]  # whole characters, in UTF-16 too
    return sample


def _find_header(sample: str, columns: Columns) -> tuple[str, int, list[str]]:
    """The delimiter, the header's last line, and its names: the early row with the most known names.

    Between equals, the one with the most cells wins, and then the first, so a title is passed over.
    """
    best: tuple[tuple[int, int], str, int, list[str]] = ((0, 0), ",", 0, [])
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for names in map(header_names, islice(reader, HEADER_WITHIN)):
                if (rank := header_rank(names, columns)) > best[0]:
                    best = (rank, delimiter, reader.line_num, names)
    return best[1:]


def header_rank(names: list[str], columns: Columns) -> tuple[int, int]:
    """How much a row is like a header: its known names, and then its cells."""
    filled = [name for name in names if name]
    known = len({name for name in filled if columns.recognizes(name)})
    # With no known name the file is refused, and a row of short cells is the one to show.
    wordy = not known and any(len(name) > 40 for name in filled)
    return known, min(len(filled), 1) if wordy else len(names) * bool(filled)


def check_header(path: Path, header: list[str], columns: Columns) -> None:
    for name in header:
        if columns.recognizes(name) and header.count(name) > 1:
            raise ValueError(f"{path} has two columns named {name!r}: rename one.")


def header_names(row: list[str]) -> list[str]:
    return [cell.strip("\ufeff").strip() for cell in row]


def _lines(stream: IO[str], path: Path) -> Iterator[str]:
    for number, line in enumerate(bounded_lines(stream), 1):
        if line is None:
            raise ValueError(f"{path}, line {number}: {TOO_LONG}")
        yield line


def _cells(line: int, header: list[str], row: list[str]) -> Cells:
    values = {name: row[index] if index < len(row) else "" for index, name in enumerate(header) if name}
    error = decoding_error("".join(row))
    if any(cell.strip() for cell in row[len(header) :]):
        error = (
            f"The row has {len(row)} cells and the header {len(header)}: quote text that holds the delimiter."
        )
    return Cells(line, values, error, table=True)
