"""Checks gistkit's own summaries, and repairs them. A summary never fails for want of a checker."""

import logging
from collections.abc import Callable, Sequence

from gistkit.records import Entry, Record, Request
from gistkit.tokenization.languages import can_read

from .checker import Checker
from .repair import repair
from .tracing import Tracer
from .verdicts import UNCHECKED, UNSUPPORTED, judged

logger = logging.getLogger("gistkit")


class Reviewer(Checker):
    """What a pipeline is handed. A model that is saved does not carry it."""

    def is_asked(self, request: Request) -> bool:
        """Whether a check is wanted of a method that has none by default."""
        return self._named is not None if request.check is None else request.check

    def can_check(self, record: Record) -> bool:
        """Whether the judge is there, and reads the record's language."""
        try:
            return can_read(self.judge.languages, record.text, record.language)
        except OSError:
            return False

    def review(self, record: Record, draft: Sequence[str]) -> list[Entry]:
        """The draft's entries. Without a judge they are only traced, with a notice."""
        try:
            return self.check([(record, draft)])[0]
        except OSError as error:
            logger.warning(f"The summary is unchecked. {error}")
            return [entry | judged(None) for entry in map(Tracer(record.sentences).trace, draft)]

    def repaired(self, record: Record, draft: Sequence[str], allows: Callable[[str], bool]) -> list[Entry]:
        """`review`, without the unsupported sentences. `allows` says whether a summary fits its limits."""
        entries = self.review(record, draft)
        if any(entry["verdict"] == UNSUPPORTED for entry in entries):
            return repair(record, entries, allows)
        return entries

    def completed(self, record: Record, entries: Sequence[Entry]) -> list[Entry]:
        """The entries, with a verdict on those that had none. They keep their sources."""
        open_ = {n: entry for n, entry in enumerate(entries) if entry["verdict"] == UNCHECKED}
        found = self.review(record, [entry["text"] for entry in open_.values()]) if open_ else []
        new = {
            n: old | one | {"sources": old["sources"]}
            for (n, old), one in zip(open_.items(), found, strict=True)
        }
        return [new.get(n, entry) for n, entry in enumerate(entries)]
