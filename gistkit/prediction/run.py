"""A run of `predict`, from its first check to its last row."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from gistkit.reading import Row, read_rows
from gistkit.reading.sources import content_digest, find_file
from gistkit.reading.streams import COMPRESSIONS
from gistkit.results import Outcome

from .files import check_output
from .ledger import START_OVER, Ledger, TableLedger
from .shards import Shard
from .tables import SHEET_ROWS, WRITERS, table_lines

logger = logging.getLogger(__name__)

#: `Router.run`, with its request and batch size given.
Summarize = Callable[..., Iterator[Outcome[tuple[int, Row]]]]

WINDOW = 8  # Rows are sorted by length within so many batches.
FAILURES_LISTED = 50
_OTHER_FORMATS = (".tsv", ".parquet", ".xls", ".xlsm", ".ods", *COMPRESSIONS)


@dataclass(frozen=True)
class Rows:
    """A source with `read_rows`' options, which can be read more than once."""

    source: str
    columns: Mapping[str, str] = field(default_factory=dict)
    split: str | None = None
    name: str | None = None
    dayfirst: bool | None = None
    limit: int | None = None

    def __iter__(self) -> Iterator[Row]:
        where: dict[str, Any] = {"split": self.split, "name": self.name, "limit": self.limit}
        return read_rows(self.source, columns=self.columns, dayfirst=self.dayfirst, **where)

    def files(self) -> list[Path]:
        file = find_file(self.source, self.split)
        return [file] if file else [path for path in Path(self.source).rglob("*") if path.is_file()]

    def settings(self) -> dict[str, Any]:
        return {
            "the input": content_digest(self.source, self.split, self.name, self.limit),
            "--column": dict(self.columns),
            "--day-first": self.dayfirst,
            "--limit": self.limit,
        }


@dataclass(frozen=True)
class Tally:
    """`first_failures` reads like "line 3: The row's document is empty.". `lines` has the results."""

    rows: int
    failed: int
    first_failures: list[str]
    lines: Path


def predict(
    rows: Rows,
    output: Path,
    summarize: Summarize,
    *,
    settings: Mapping[str, Any],
    overwrite: bool = False,
    shard: Shard | None = None,
) -> Tally | None:
    """Write one line a row to `output`, in order: its result, or its `error` and `line`.

    An output that ends in .csv or .xlsx is a table, which is written when all rows are done.

    `settings` holds all that decides what `summarize` returns. An unfinished run with the same settings and
    input is resumed. Only the first of several processes gets a tally.
    """
    shard = shard or Shard()
    check_output(output, rows.files())
    if (suffix := output.suffix.lower()) in _OTHER_FORMATS:
        raise ValueError(f"The output {output} must end in .jsonl, .csv or .xlsx.")
    read_as = rows.settings()
    total = _count(rows)
    if suffix == ".xlsx" and total >= SHEET_ROWS:
        raise ValueError(f"A workbook holds {SHEET_ROWS - 1:,} rows, not {total:,}: write a .csv file.")
    kind = TableLedger if suffix in WRITERS else Ledger
    ledger, first = kind(output.resolve() if output.is_symlink() else output), shard.rank == 0
    with ledger.locked() if first else nullcontext():
        if first:
            ledger.begin({**read_as, **settings}, overwrite=overwrite)
            _check_ids(ledger, rows)
        shard.wait()
        ledger.load()
        if first and len(ledger):
            logger.warning("Resuming: %s of %s rows are already done.", f"{len(ledger):,}", f"{total:,}")
        try:
            _work(rows, total, ledger, summarize, shard)
        except BaseException as error:
            if ledger.has_results():
                error.add_note("Finished rows are kept: run the same command to resume.")
            elif shard.count == 1:
                ledger.discard()
            raise
        if not first:
            return None
        if ledger.written != total or rows.settings() != read_as:
            raise ValueError(f"{rows.source} changed during the run. {START_OVER}")
        ledger.finish()
        tally = _tally(ledger)
        if tally.failed == total:  # The fault is then an option's, or the model's.
            ledger.discard()
            raise ValueError(f"No row could be summarized. {rows.source}, {tally.first_failures[0]}")
        if isinstance(ledger, TableLedger):
            ledger.write_table(lambda draft: WRITERS[suffix](draft, table_lines(rows, ledger.results)))
        return tally


def _count(rows: Rows) -> int:
    """Read the source through, so that a fault of the whole of it is found before a model loads."""
    total, usable, complaint = 0, False, ""
    for row in rows:
        total += 1
        usable = usable or not row.error
        complaint = complaint or f"{rows.source}, {row.place}: {row.error}"
    if not usable:
        raise ValueError(complaint if total == 1 else f"No row can be read. {complaint}")
    return total


def _check_ids(ledger: Ledger, rows: Rows) -> None:
    source = iter(rows)
    for number, result in enumerate(ledger.results(), 1):
        if (row := next(source, None)) is None or result.get("id") != row.id:
            raise ValueError(f"{ledger.output} was edited: line {number} is not its row's. {START_OVER}")


def _work(rows: Rows, total: int, ledger: Ledger, summarize: Summarize, shard: Shard) -> None:
    first = shard.rank == 0
    mine = (item for item in enumerate(rows) if item[0] % shard.count == shard.rank and item[0] not in ledger)
    with tqdm(
        total=total, initial=len(ledger), unit="row", smoothing=0, disable=None if first else True
    ) as bar:

        def publish() -> None:
            if first:
                ledger.publish()
                bar.update(len(ledger) - bar.n)

        for outcome in summarize(mine, read=_record, window=WINDOW):
            (index, row), result = outcome.row, outcome.result
            fields = {row.unit: row.line, "error": str(result)} if isinstance(result, Exception) else result
            ledger.add(shard.rank, index, {"id": row.id, **fields})
            publish()
        shard.wait()
        publish()


def _record(numbered: tuple[int, Row]) -> Mapping[str, Any]:
    if numbered[1].error:
        raise ValueError(numbered[1].error)
    return numbered[1].record


def _tally(ledger: Ledger) -> Tally:
    failed, listed = 0, []
    for result in ledger.results():
        if "error" in result:
            failed += 1
            if failed <= FAILURES_LISTED:
                unit = "line" if "line" in result else "row"
                listed.append(f"{unit} {result[unit]}: {result['error']}")
    return Tally(ledger.written, failed, listed, ledger.lines)
