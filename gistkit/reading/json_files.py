"""Rows of JSON Lines and JSON files."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from .streams import TOO_LONG, Cells, bounded_lines, decoding_error, open_bytes

_VALUE_START = re.compile(r"\S")
_LIST_OF_ROWS = re.compile(r"\s*\[\s*\{")
_TOO_DEEP = "The JSON is nested too deeply."
# A .json file is held whole, so beyond a small size it may unpack only as far as real text does.
_SMALL = 20 << 20
_MOST_UNPACKED = 100


def read_json_lines(path: Path) -> Iterator[Cells]:
    with _open(path) as stream:
        if _LIST_OF_ROWS.match(stream.read(100)):
            raise ValueError(f"{path} holds one JSON list, not a row a line: rename it to end in .json.")
        stream.seek(0)
        for number, line in enumerate(bounded_lines(stream), 1):
            if line is None:
                yield Cells(number, error=TOO_LONG)
            elif error := decoding_error(line):
                yield Cells(number, error=error)
            elif line := line.lstrip("\ufeff").strip():  # files joined with `cat` keep their marks
                yield _parse_line(number, line)


def read_json(path: Path) -> Iterator[Cells]:
    """A list of rows, one row, `{"data": rows}`, or JSON Lines under this name, as `datasets` saves them."""
    most = max(_SMALL, _MOST_UNPACKED * path.stat().st_size)
    with _open(path) as stream:
        text = "".join(islice(iter(lambda: stream.read(1 << 20), ""), (most >> 20) + 1))
    if len(text) > most:
        raise ValueError(
            f"{path} unpacks to over the limit of {_MOST_UNPACKED} times its size: unpack it first."
        )
    if message := decoding_error(text):
        raise ValueError(f"{path}: {message}")
    decoder, position, number = json.JSONDecoder(strict=False), 0, 0
    while start := _VALUE_START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except RecursionError:
            raise ValueError(f"{path}: {_TOO_DEEP}") from None
        except ValueError as error:
            raise ValueError(f"{path} is not valid JSON: {error}.") from error
        if isinstance(value, dict) and isinstance(value.get("data"), list):
            value = value["data"]
        for row in value if isinstance(value, list) else [value]:
            number += 1
            yield _cells(number, row, "row")


@contextmanager
def _open(path: Path) -> Iterator[IO[str]]:
    # JSON is Unicode by definition: one stray byte spoils its row, and must not change how the others read.
    with open_bytes(path) as stream:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        yield io.TextIOWrapper(stream, encoding, errors="surrogateescape")


def _parse_line(number: int, line: str) -> Cells:
    try:
        return _cells(number, json.loads(line, strict=False), "line")
    except RecursionError:
        return Cells(number, error=_TOO_DEEP)
    except ValueError as error:
        return Cells(number, error=f"This is not valid JSON: {str(error).replace('line 1 ', '')}.")


def _cells(number: int, value: Any, unit: str) -> Cells:
    if isinstance(value, dict):
        return Cells(number, value, unit=unit)
    return Cells(number, error='A row must be a JSON object, such as {"document": "..."}.', unit=unit)
