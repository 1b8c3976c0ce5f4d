"""`gistkit summarize`."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from . import options
from .check import doubts
from .outputs import Outputs
from .terminal import reason, show, stages, tell

if TYPE_CHECKING:
    from gistkit.results import Result

YOUNG_OBJECTS = 1_000_000  # so many new objects between two searches for cycles


@options.summarizing
def summarize(
    files: Annotated[
        list[str],
        Argument(metavar="FILE", help="Documents, slides, mail or captions; folders; or - for stdin."),
    ],
    summarizer: options.Summarizer,
    json: Annotated[bool, Option("--json", help="Print the whole result, with its sources.")] = False,
    html: options.Html = None,
    markdown: options.Markdown = None,
    each: Annotated[bool, Option("--each", help="One summary a file, not one of all.")] = False,
) -> None:
    """Summarize documents."""
    from gistkit.modeling.progress import report

    with stages(not each), nullcontext() if each else _seldom_collecting():  # --each has a bar
        if "-" not in files:  # The text may be typed on this terminal.
            report("Reading")
        _summarize(files, summarizer, json, Outputs(html, markdown), each)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Imports make a million objects that stay. Python would search them often, and again at its exit."""
    usual = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _summarize(
    files: list[str], summarizer: options.Summarizer, json: bool, outputs: Outputs, each: bool
) -> None:
    from gistkit.prediction import json_line
    from gistkit.reading import list_documents

    if summarizer.method == "check":
        raise ValueError("To check a summary, run `gistkit check SUMMARY FILE...`.")
    scores, summarizer.brief = summarizer.scores, not each
    summarizer.scores |= (
        outputs.html is not None and summarizer.method == "extractive"
    )  # The page marks them.
    if outputs:
        outputs.check(list_documents(files))
    groups = [[path] for path in list_documents(files)] if each else [files]
    pairs, failures, done = [], list[str](), 0
    for record, result in _summaries(groups, summarizer, failures):
        if json:
            show(json_line({**({"id": record.documents[0].name} if each else {}), **result}))
        else:
            _show_text(result, record, heading=len(groups) > 1, scores=scores)
        if outputs:
            pairs.append((result, record))
        done += 1
    if pairs:
        outputs.write(pairs, failures)
    if done < len(groups):
        raise Exit(1 if done else 2)


def _summaries(
    groups: list[list[str]], summarizer: options.Summarizer, failures: list[str]
) -> Iterator[tuple[Any, Any]]:
    """Each group's record and result. Of several groups, a bad one is reported, and added to `failures`."""
    from tqdm import tqdm

    from gistkit.modeling.progress import report
    from gistkit.reading import read_files
    from gistkit.results import in_order

    if len(groups) == 1:  # It is read before torch is imported, so that a bad file is refused at once.
        record = summarizer.request.read(read_files(groups[0]))
        report("Starting")
        yield record, summarizer.one(record)
        return
    outcomes = in_order(summarizer.run(groups, read=read_files, window=1))
    for outcome in (bar := tqdm(outcomes, total=len(groups), unit="file", leave=False, disable=None)):
        if not isinstance(outcome.result, Exception):
            with bar.external_write_mode():
                yield outcome.record, outcome.result
        else:  # An error of reading names its file already.
            tell(f"Error: {f'{outcome.row[0]}: ' if outcome.record else ''}{reason(outcome.result)}")
            failures.append(Path(outcome.row[0]).name)


def _names(record: Any) -> list[str]:
    return [document.name for document in record.documents]


def _show_text(result: "Result", record: Any, *, heading: bool, scores: bool) -> None:
    from gistkit.reading import citations

    names = _names(record)
    if heading:
        tell(f"==> {names[0]} <==")
    show(result["summary_text"])
    if not result["sentences"]:
        tell("There is no answer to show." if record.query else "The summary is empty.")
    for line in (*citations(result, record), *doubts(result, record, names)):
        tell(line)
    for text in result.get("uncovered", ()):
        tell(f"Not covered: {text}")
    for entry in result.get("scores", ()) if scores else ():
        where = f"{names[entry['document']]}  " if len(names) > 1 else ""
        tell(f"{entry['score']:8.3f}  {where}{entry['text']}")
