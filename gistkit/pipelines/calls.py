"""One call of a pipeline: its rows are checked, batched and answered in order, and an error names its row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gistkit.records import Record, Request, Result, check_counts

from .inputs import Input, InputReader

#: Options of a call that are about its rows, and so are no part of the Request.
ROW_OPTIONS = ("columns", "errors")


@dataclass
class _Row:
    given: Input
    record: Any = None
    outcome: Result | Exception | None = None


@dataclass
class Call:
    """`read` makes a record of a value, and `run` summarizes a batch of records.

    With `errors="return"`, a row that is refused gets a result with an "error", and the others go on.
    """

    request: Request
    read: Callable[[Any], Record]
    pipeline_for: Callable[[Record], Any]
    run: Callable[[list[Record]], list[Result]]
    present: Callable[[list[Result], list[Record]], list[Result]] | None
    size: int
    progress: Callable[[int], Any] | None
    columns: Mapping[str, str] | None = None
    errors: str = "raise"

    def __post_init__(self) -> None:
        check_counts(batch_size=self.size)
        if self.errors not in ("raise", "return"):
            raise ValueError(f'errors must be "raise" or "return", not {self.errors!r}.')
        self._reader = InputReader(self.columns)

    def whole(self, inputs: Any) -> list[Result]:
        """All the results. Every row is checked before the first is summarized, and the longest go first."""
        rows = [self._settled(self._checked(given)) for given in self._reader.rows(inputs)]
        longest_first = iter(sorted(rows, key=lambda row: -len(row.record.text if row.record else "")))
        while batch := [*islice(longest_first, self.size)]:
            self._answer(batch)
            for row in batch:
                self._settled(row)
        return self._presented(rows)

    def stream(self, inputs: Any) -> Iterator[Result]:
        """The results, taking only a batch of rows at a time. An error comes after the rows before it."""
        rows = map(self._checked, self._reader.rows(inputs))
        while batch := [*islice(rows, self.size)]:
            self._answer(batch)
            for row in batch:
                yield from self._presented([self._settled(row)])

    def _checked(self, given: Input) -> _Row:
        try:
            record = self.read(self._reader.value(given))
        except (ValueError, OSError) as error:
            return _Row(given, outcome=error)
        pipeline = self.pipeline_for(record)  # A model or an option that fails is no fault of the row's.
        pipeline.check_request(self.request)
        try:
            pipeline.check(record)
        except ValueError as error:
            return _Row(given, outcome=error)
        return _Row(given, record)

    def _answer(self, batch: Sequence[_Row]) -> None:
        self._run([row for row in batch if row.outcome is None])
        if self.progress:
            self.progress(len(batch))

    def _run(self, rows: Sequence[_Row]) -> None:
        """If the batch is refused, each row is tried alone."""
        try:
            outcomes: Sequence[Result | Exception] = self.run([row.record for row in rows])
        except ValueError as error:
            if len(rows) > 1:
                for row in rows:
                    self._run([row])
                return
            outcomes = [error]
        for row, outcome in zip(rows, outcomes, strict=True):
            row.outcome = outcome

    def _settled(self, row: _Row) -> _Row:
        """The row, unless it has an error to raise."""
        error = row.outcome
        if not isinstance(error, Exception) or self.errors == "return":
            return row
        if row.given.index is None:
            raise error
        kind = type(error) if isinstance(error, OSError) else ValueError
        named = kind(f"The row at index {row.given.index!r}: {error}")
        named.add_note('With errors="return", the other rows are summarized.')
        raise named from error

    def _presented(self, rows: Sequence[_Row]) -> list[Result]:
        outcomes = (row.outcome for row in rows)
        results = [
            one if isinstance(one, dict) else {"summary_text": None, "error": str(one)} for one in outcomes
        ]
        return self.present(results, [row.record for row in rows]) if self.present else results
