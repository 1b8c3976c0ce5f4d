"""`gistkit check`, and how a terminal shows doubtful sentences."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from . import options
from .outputs import Outputs
from .terminal import show

if TYPE_CHECKING:
    from gistkit.records import Record

WIDTH = 100


def check(
    summary: Annotated[str, Argument(metavar="SUMMARY", help="The file that holds it, or - for stdin.")],
    files: Annotated[list[str], Argument(metavar="FILE", help="Its sources: files or folders.")],
    checker: options.Checker = None,
    endpoint: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible server to judge.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model's name on that server.")] = None,
    language: options.Language = None,
    device: options.Device = None,
    json: Annotated[bool, Option("--json", help="Print the whole result, with its sources.")] = False,
    html: options.Html = None,
    markdown: options.Markdown = None,
) -> None:
    """Check a summary against its sources. Exit with 1 unless every sentence is supported."""
    from gistkit.prediction import json_line
    from gistkit.reading import list_documents, read_files, read_text

    summarizer = options.Summarizer(
        options.MethodName.check,
        model=model,
        endpoint=endpoint,
        checker=checker,
        language=language,
        device=device,
    )
    if [summary, *files].count("-") > 1:
        raise ValueError("Standard input can be read only once: give the summary or a source as a file.")
    if outputs := Outputs(html, markdown):
        outputs.check([summary, *list_documents(files)])
    text = read_text(summary)
    record = summarizer.request.read({"documents": read_files(files).documents, "summary": text})
    result = summarizer.one(record)
    names = [document.name or "" for document in record.documents]
    if json:
        show(json_line(result))
    else:
        show("\n".join([*doubts(result, record, names, unchecked=True), _tally(result)]))
    outputs.write([(result, record)])
    if not result["supported"]:
        raise Exit(1)


def doubts(
    result: Mapping[str, Any], record: "Record", names: Sequence[str], *, unchecked: bool = False
) -> Iterator[str]:
    """Each doubtful sentence, with the passage nearest to it. `unchecked` ones may count as doubtful."""
    for number, sentence in enumerate(result["sentences"], 1):
        verdict, facts = sentence["verdict"], sentence["unsupported"]
        if verdict == "supported" or (verdict == "unchecked" and not (facts or unchecked)):
            continue
        reasons = [f"its sources do not hold {', '.join(facts)}"] if facts else []
        if verdict == "unsupported":
            reasons.insert(0, f"it is unsupported (support {sentence['support']:.2f})")
        lines = [f"Check sentence {number}: {', and '.join(reasons) or 'it is unchecked'}."]
        lines.append(_quoted("summary", sentence["text"]))
        for source in sentence["sources"][:1]:
            text = record.documents[source["document"]].text[source["start"] : source["end"]]
            lines.append(_quoted("nearest", f"{' '.join(text.split())} [{names[source['document']]}]"))
        yield "\n".join(lines)


def _quoted(label: str, text: str) -> str:
    indent = f"  {label}: "
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=" " * len(indent), break_on_hyphens=False
    )


def _tally(result: Mapping[str, Any]) -> str:
    verdicts = [sentence["verdict"] for sentence in result["sentences"]]
    unchecked = f", unchecked: {verdicts.count('unchecked')}" if "unchecked" in verdicts else ""
    return f"Supported sentences: {verdicts.count('supported')} of {len(verdicts)}{unchecked}."
