"""`gistkit summarize`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from . import options
from .terminal import show, tell


def summarize(
    files: Annotated[
        list[str],
        Argument(metavar="FILE", help="Text, Markdown, HTML, PDF or Word files, folders, or - for stdin."),
    ],
    method: options.Method = None,
    query: options.Query = None,
    guidance: options.Guidance = None,
    guidance_strength: options.GuidanceStrength = None,
    extractor: options.Extractor = None,
    model: options.Model = None,
    max_words: options.MaxWords = None,
    sentences: options.Sentences = None,
    candidates: options.Candidates = None,
    shorten: options.Shorten = False,
    newest_first: options.NewestFirst = False,
    scores: options.Scores = False,
    language: options.Language = None,
    precision: options.Precision = "float32",
    device: options.Device = None,
    batch_size: options.BatchSize = 8,
    json: Annotated[bool, Option("--json", help="Print the whole result, with its sources.")] = False,
    html: Annotated[
        Path | None, Option(metavar="OUT", help="Also write a page of the summary beside its sources.")
    ] = None,
    each: Annotated[bool, Option("--each", help="One summary a file, not one of all.")] = False,
) -> None:
    """Summarize documents."""
    from tqdm import tqdm

    from gistkit.display import render_page
    from gistkit.prediction import check_output, json_line, summarize_apart, write_whole
    from gistkit.reading import read_documents
    from gistkit.tokenization.records import parse_record

    request = options.Request(
        query=query,
        guidance=guidance,
        guidance_strength=guidance_strength,
        max_words=max_words,
        sentences=sentences,
        candidates=candidates,
        shorten=shorten,
        newest_first=newest_first,
        scores=scores,
        language=language,
    )
    summarizer = options.Summarizer(method, model, extractor, precision, device, batch_size, request)
    documents = read_documents(files)
    if html:
        check_output(html, [document.name for document in documents])
    groups = [[document] for document in documents] if each else [documents]
    names = [[document.name for document in group] for group in groups]
    records = [
        parse_record(
            {"documents": [d.text for d in group]}, query=query, guidance=guidance, language=language
        )
        for group in groups
    ]

    pairs, labels = [], []
    with tqdm(total=len(records), unit="file", leave=False, disable=None if records[1:] else True) as bar:
        for start in range(0, len(records), batch_size):
            batch = records[start : start + batch_size]
            for index, result in enumerate(summarize_apart(summarizer, batch), start):
                if isinstance(result, ValueError):
                    if len(records) == 1:
                        raise result
                    tell(f"Error: {names[index][0]}: {result}")
                    continue
                with bar.external_write_mode():
                    if json:
                        identifier = {"id": names[index][0]} if each else {}
                        show(json_line({**identifier, **result, "files": names[index]}))
                    else:
                        _show_text(result, names[index], heading=len(records) > 1, scores=scores)
                pairs.append((result, records[index]))
                labels.append(names[index])
            bar.update(len(batch))
    if html and pairs:
        write_whole(html, render_page(pairs, labels))
    if len(pairs) < len(records):
        raise Exit(1 if pairs else 2)


def _show_text(result: Mapping[str, Any], names: Sequence[str], *, heading: bool, scores: bool) -> None:
    if heading:
        tell(f"==> {names[0]} <==")
    show(result["summary_text"])
    for number, sentence in enumerate(result["sentences"], 1):
        if sentence["unsupported"]:
            tell(f"Check sentence {number}: its sources do not hold {', '.join(sentence['unsupported'])}.")
    for entry in result.get("scores", ()) if scores else ():
        where = f"{names[entry['document']]}  " if len(names) > 1 else ""
        tell(f"{entry['score']:8.3f}  {where}{entry['text']}")
