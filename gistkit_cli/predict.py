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


def predict(
    data: Annotated[
        str, Argument(metavar="DATA", help="A JSONL, JSON, CSV, TSV or Parquet file, or a Hub data set.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT.jsonl", help="One result a row, in order.")
    ],
    method: options.Method = None,
    query: options.Query = None,
    guidance: options.Guidance = None,
    guidance_strength: options.GuidanceStrength = None,
    extractor: options.Extractor = None,
    model: options.Model = None,
    max_words: options.MaxWords = None,
    sentences: options.Sentences = None,
    shorten: options.Shorten = False,
    newest_first: options.NewestFirst = False,
    scores: options.Scores = False,
    language: options.Language = None,
    precision: options.Precision = "float32",
    device: options.Device = None,
    batch_size: options.BatchSize = 8,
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

    request = options.Request(
        query=query,
        guidance=guidance,
        guidance_strength=guidance_strength,
        max_words=max_words,
        sentences=sentences,
        shorten=shorten,
        newest_first=newest_first,
        scores=scores,
        language=language,
    )
    rows = prediction.Rows(data, options.parse_columns(column), split, subset, day_first, limit)
    if html:
        prediction.check_output(html, [*rows.files(), output])
    with prediction.launched_shard(device) as shard:
        summarizer = options.Summarizer(
            method, model, extractor, precision, shard.device, batch_size, request
        )
        outcome = prediction.predict(
            rows,
            output,
            summarizer,
            settings=summarizer.settings(),
            batch_size=batch_size,
            overwrite=overwrite,
            shard=shard,
        )
    if outcome is None:
        return
    if html:
        _write_page(html, rows, output, request)
    for failure in outcome.first_failures:
        tell(f"{data}, {failure}")
    failed = f'; {outcome.failed:,} failed, and hold an "error" there' if outcome.failed else ""
    tell(f"{outcome.rows - outcome.failed:,} of {outcome.rows:,} rows are summarized in {output}{failed}.")
    if outcome.failed:
        raise Exit(1)


def _write_page(page: Path, rows: Iterable[Any], output: Path, request: options.Request) -> None:
    from gistkit.display import render_page
    from gistkit.prediction import write_whole
    from gistkit.tokenization.records import parse_record

    with output.open("rb") as lines:
        pairs = (
            (result, parse_record(row.record, query=request.query, language=request.language))
            for row, result in zip(rows, map(jsonlib.loads, lines), strict=True)
            if "error" not in result
        )
        write_whole(page, render_page(list(islice(pairs, ROWS_ON_PAGE))))
