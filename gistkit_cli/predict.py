"""`gistkit predict`."""

import json as jsonlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from . import options
from .outputs import Outputs
from .terminal import tell

if TYPE_CHECKING:
    from gistkit.prediction.run import Tally

ROWS_ON_PAGE = 50


@options.summarizing
def predict(
    data: Annotated[
        str, Argument(metavar="DATA", help="A JSONL, JSON, CSV, TSV, Parquet or Excel file, or a Hub set.")
    ],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="OUT", help="A .jsonl, .csv or .xlsx file: a result for each row."),
    ],
    summarizer: options.Summarizer,
    column: options.Columns = None,
    split: options.Split = None,
    subset: options.Subset = None,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read dates such as 03/02/2024.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Take only the first rows.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output, not resume it.")] = False,
    html: Annotated[
        Path | None, Option(metavar="OUT", help=f"Also write a page of the first {ROWS_ON_PAGE} results.")
    ] = None,
    markdown: options.Markdown = None,
    # `predict` always does what these ask of `summarize`, so one list of options serves both.
    json: Annotated[bool, Option("--json", hidden=True)] = False,
    each: Annotated[bool, Option("--each", hidden=True)] = False,
) -> None:
    """Summarize each row of a data set. Run it again to resume."""
    from gistkit import prediction

    rows = prediction.Rows(data, options.parse_columns(column), split, subset, day_first, limit)
    if outputs := Outputs(html, markdown):
        outputs.check([*rows.files(), output])
    with prediction.launched_shard(summarizer.device) as shard:
        summarizer.device = shard.device
        tally = prediction.predict(
            rows,
            output,
            summarizer.run,
            settings=summarizer.settings(),
            overwrite=overwrite,
            shard=shard,
        )
    if tally is None:
        return
    _write_outputs(outputs, rows, tally, summarizer)
    for failure in tally.first_failures:
        tell(f"{data}, {failure}")
    failed = f'; {tally.failed:,} failed, and hold an "error" there' if tally.failed else ""
    tell(f"{tally.rows - tally.failed:,} of {tally.rows:,} rows are summarized in {output}{failed}.")
    if tally.failed:
        raise Exit(1)


def _write_outputs(
    outputs: Outputs, rows: Iterable[Any], tally: "Tally", summarizer: options.Summarizer
) -> None:
    """The page has the first results. The Markdown has all of them, and is written a row at a time."""
    from gistkit.display import render_failures, render_markdown, render_page
    from gistkit.prediction.files import replacing, write_whole

    def pairs() -> Iterator[tuple[Any, Any]]:
        with tally.lines.open("rb") as lines:
            for row, result in zip(rows, map(jsonlib.loads, lines), strict=True):
                if "error" not in result:
                    yield result, summarizer.request.read(row.record)

    unlisted = tally.failed - len(tally.first_failures)
    failures = tally.first_failures + [f"and {unlisted:,} more"] * (unlisted > 0)
    if outputs.html:
        shown = [*islice(pairs(), ROWS_ON_PAGE)]
        left_out = tally.rows - tally.failed - len(shown)
        write_whole(outputs.html, render_page(shown, left_out=left_out, failures=failures))
    if outputs.markdown:
        with replacing(outputs.markdown) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines("\n" * (n > 0) + render_markdown([pair]) for n, pair in enumerate(pairs()))
            file.write(render_failures(failures))
