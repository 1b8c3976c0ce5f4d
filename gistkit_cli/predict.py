"""`gistkit predict`."""

import json as jsonlib
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from . import options
from .terminal import tell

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
    # `predict` always does what these ask of `summarize`, so one list of options serves both.
    json: Annotated[bool, Option("--json", hidden=True)] = False,
    each: Annotated[bool, Option("--each", hidden=True)] = False,
) -> None:
    """Summarize each row of a data set. Run it again to resume."""
    from gistkit import prediction

    rows = prediction.Rows(data, options.parse_columns(column), split, subset, day_first, limit)
    if html:
        prediction.check_output(html, [*rows.files(), output])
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
    if html:
        _write_page(html, rows, tally.lines, summarizer)
    for failure in tally.first_failures:
        tell(f"{data}, {failure}")
    failed = f'; {tally.failed:,} failed, and hold an "error" there' if tally.failed else ""
    tell(f"{tally.rows - tally.failed:,} of {tally.rows:,} rows are summarized in {output}{failed}.")
    if tally.failed:
        raise Exit(1)


def _write_page(page: Path, rows: Iterable[Any], output: Path, summarizer: options.Summarizer) -> None:
    from gistkit.display import render_page
    from gistkit.prediction import write_whole

    with output.open("rb") as lines:
        pairs = (
            (result, summarizer.request.read(row.record))
            for row, result in zip(rows, map(jsonlib.loads, lines), strict=True)
            if "error" not in result
        )
        write_whole(page, render_page(list(islice(pairs, ROWS_ON_PAGE))))
