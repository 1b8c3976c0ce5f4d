"""Results that show themselves in a notebook."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

from gistkit.records import Record

from .page import render_page

MOST_SHOWN = 10  # A page holds its documents whole, so a long list would swell the notebook.


class Result(dict[str, Any]):
    """A result's plain dict, which also remembers the record that it summarizes."""

    def __init__(self, result: Mapping[str, Any], record: Record | None = None) -> None:
        super().__init__(result)
        self.record = record

    def _repr_html_(self) -> str | None:
        return _frame([self])


class Results(list[Any]):
    """The list that a pipeline returns."""

    def _repr_html_(self) -> str | None:
        frame = _frame(self[:MOST_SHOWN])
        if frame and len(self) > MOST_SHOWN:
            return f"{frame}<p>The first {MOST_SHOWN} of {len(self):,} results.</p>"
        return frame


def _frame(results: Sequence[Any]) -> str | None:
    """The page in a sandboxed frame, which keeps its style and script in. None asks for the plain repr."""
    pairs = [(result, result.record) for result in results if isinstance(result, Result) and result.record]
    if not pairs or len(pairs) < len(results):
        return None
    return (
        '<iframe title="Summary and sources" sandbox="allow-scripts allow-downloads" '
        'style="width:100%;height:34rem;border:1px solid #8884;border-radius:8px" '
        f'srcdoc="{html.escape(render_page(pairs))}"></iframe>'
    )
