"""The output file, and the hidden folder beside it that lets a run resume.

Rows finish out of order, so each process appends them to a journal of its own, and the first process
copies them to the output in order. A row is done once it is a whole line in either.

A resumed run tries failed rows again. Their new lines replace the old ones when it finishes, so the
output never has a gap.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .files import json_line, naming, replacing, whole_lines, write_whole

START_OVER = "Pass --overwrite to start again, or choose another --output."


class Ledger:
    def __init__(self, output: Path) -> None:
        self.output = self.lines = output
        self.folder = output.with_name(f".{output.name}.run")
        self.written = 0  # The rows in the output.
        self._failed: set[int] = set()  # Those of them that failed in an earlier run.
        self._waiting: dict[int, tuple[Path, int]] = {}  # Where the journals hold each later or failed row.
        self._read: dict[Path, int] = {}
        self._settings = self.folder / "settings.json"

    def __contains__(self, index: int) -> bool:
        return (index < self.written and index not in self._failed) or index in self._waiting

    def __len__(self) -> int:
        return self.written - len(self._failed) + len(self._waiting)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "lock").acquire(blocking=False)
        except Timeout:
            raise OSError(f"Another run is writing {self.output}: wait for it, or stop it.") from None
        try:
            with lock:
                yield
        finally:
            if not self._settings.exists():
                (self.folder / "lock").unlink(missing_ok=True)
                self.folder.rmdir()

    def begin(self, settings: Mapping[str, Any], *, overwrite: bool) -> None:
        """Take up the same run where it stopped, or start a new one where no result would be lost."""
        settings = json.loads(json.dumps(settings))
        ours = self._settings.exists()
        if overwrite or not self.lines.exists() or not (self.lines.stat().st_size or self._journals()):
            self.discard()
            write_whole(self._settings, json_line(settings))
            self.lines.touch()
            return
        if not ours:
            raise ValueError(f"{self.output} exists, and is not from a run that can be resumed. {START_OVER}")
        before = json.loads(self._settings.read_bytes())
        if (before.get("--precision"), settings.get("--precision")) == ("float32", "auto"):
            before["--precision"] = "auto"  # Release 0.1.0 stored its default as float32.
        if changed := [name for name in settings if before.get(name) != settings[name]]:
            raise ValueError(
                f"{self.output} holds another run's results: {' and '.join(changed)} changed. {START_OVER}"
            )
        if (size := sum(map(len, whole_lines(self.lines)))) < self.lines.stat().st_size:
            os.truncate(self.lines, size)
        for journal in self._journals():
            with replacing(journal) as draft, draft.open("wb") as kept:
                lines = whole_lines(journal)
                kept.writelines(line for line in lines if "error" not in _parse(line.partition(b" ")[2]))

    def load(self) -> None:
        """Learn which rows are done."""
        if not self._settings.exists():
            raise OSError(f"Cannot see {self.folder}: all processes must share the output's folder.")
        for index, result in enumerate(self.results()):
            self.written = index + 1
            if "error" in result:
                self._failed.add(index)
        self._scan()

    def add(self, rank: int, index: int, row: Mapping[str, Any]) -> None:
        with naming(self.output), (self.folder / f"{rank}.journal").open("ab") as journal:
            journal.write(f"{index} {json_line(row)}\n".encode())

    def publish(self) -> None:
        """Append to the output every finished row that is next in order."""
        self._scan()
        with naming(self.output), self.lines.open("ab") as output:
            while self.written in self._waiting:
                output.write(next(whole_lines(*self._waiting.pop(self.written))))
                self.written += 1

    def results(self) -> Iterator[dict[str, Any]]:
        """The output's rows. A line that is not one comes as an empty row."""
        return map(_parse, whole_lines(self.lines))

    def has_results(self) -> bool:
        """Whether any row has a summary, which would take work to make again."""
        lines = (line for path in (self.lines, *self._journals()) for line in whole_lines(path))
        return any(b'"summary_text": ' in line for line in lines)  # Inside a text, the quotes are escaped.

    def finish(self) -> None:
        """Drop the journals, once the output is safely on the disk. The settings stay, to know the run by."""
        if self._failed:
            with replacing(self.lines) as draft, draft.open("wb") as output:
                for index, line in enumerate(whole_lines(self.lines)):
                    output.write(next(whole_lines(*self._waiting[index])) if index in self._waiting else line)
        with naming(self.output), self.lines.open("ab") as output:
            os.fsync(output.fileno())
        for journal in self._journals():
            journal.unlink()

    def discard(self) -> None:
        for path in (self._settings, *self._journals(), self.lines):
            path.unlink(missing_ok=True)

    def _journals(self) -> list[Path]:
        return sorted(self.folder.glob("*.journal"))

    def _scan(self) -> None:
        for journal in self._journals():
            position = self._read.get(journal, 0)
            for line in whole_lines(journal, position):
                number = line[: line.index(b" ") + 1]
                if int(number) >= self.written or int(number) in self._failed:
                    self._waiting[int(number)] = (journal, position + len(number))
                position += len(line)
            self._read[journal] = position


class TableLedger(Ledger):
    """For an output that is a table. The lines grow in the hidden folder, and the table is made from them."""

    def __init__(self, output: Path) -> None:
        super().__init__(output)
        self.lines = self.folder / "results.jsonl"
        self._digest = self.folder / "table.sha256"  # of the table that was last written

    def begin(self, settings: Mapping[str, Any], *, overwrite: bool) -> None:
        written = self._digest.read_text() if self._digest.exists() else None
        present = self.output.exists() and self.output.stat().st_size > 0
        if present and not overwrite and self._table_digest() != written:
            cause = "was edited" if written else "exists, and is not from a run that can be resumed"
            raise ValueError(f"{self.output} {cause}. {START_OVER}")
        super().begin(settings, overwrite=overwrite or (written is not None and not present))

    def write_table(self, write: Callable[[Path], None]) -> None:
        with replacing(self.output) as draft:
            write(draft)
        write_whole(self._digest, self._table_digest())

    def discard(self) -> None:
        for path in (self.output, self._digest):
            path.unlink(missing_ok=True)
        super().discard()

    def _table_digest(self) -> str:
        with self.output.open("rb") as table:
            return hashlib.file_digest(table, "sha256").hexdigest()


def _parse(line: bytes) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except ValueError:
        return {}
    return row if isinstance(row, dict) else {}
