"""The files of `--html` and `--markdown`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Outputs:
    html: Path | None
    markdown: Path | None

    def __bool__(self) -> bool:
        return bool(self.html or self.markdown)

    def check(self, others: Sequence[str | Path]) -> None:
        """Refuse a file that cannot be written, or that would overwrite another."""
        from gistkit.prediction import check_output

        paths = [path for path in (self.html, self.markdown) if path]
        for number, path in enumerate(paths):
            check_output(path, [*others, *paths[:number]])

    def write(self, pairs: Sequence[tuple[Any, Any]], failures: Sequence[str] = ()) -> None:
        """Each pair is a result and its record."""
        from gistkit.display import render_failures, render_markdown, render_page
        from gistkit.prediction import write_whole

        if self.html:
            write_whole(self.html, render_page(pairs, failures=failures))
        if self.markdown:
            write_whole(self.markdown, render_markdown(pairs) + render_failures(failures))
