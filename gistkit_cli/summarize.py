"""`gistkit summarize`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from . import options
from .terminal import reason, show, tell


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
    from gistkit.display import render_page
    from gistkit.prediction import check_output, json_line, write_whole
    from gistkit.reading import list_documents

    request = options.Request(
        query=query,
        guidance=guidance,
        guidance_strength=guidance_strength,
        max_words=max_words,
        sentences=sentences,
        shorten=shorten,
        newest_first=newest_first,
        scores=scores or (html is not None and method == "extractive"),  # The page marks them.
        language=language,
    )
    summarizer = options.Summarizer(
        method, model, extractor, precision, device, batch_size, request, not each
    )
    paths = list_documents(files)
    if html:
        check_output(html, paths)
    groups = [[path] for path in paths] if each else [paths]
    pairs, labels = [], []
    for documents, record, result in _summaries(groups, summarizer):
        names = [document.name for document in documents]
        if json:
            show(json_line({**({"id": names[0]} if each else {}), **result, **_origin(documents)}))
        else:
            _show_text(result, names, heading=len(groups) > 1, scores=scores)
        if html:
            pairs.append((result, record))
        labels.append(names)
    if html and pairs:
        write_whole(html, render_page(pairs, labels))
    if len(labels) < len(groups):
        raise Exit(1 if labels else 2)


def _summaries(groups: list[list[str]], summarizer: options.Summarizer) -> Iterator[tuple[Any, Any, Any]]:
    """Each group's documents, record and result. Of several groups, a bad one is reported and passed over."""
    from tqdm import tqdm

    from gistkit.prediction import summarize_apart
    from gistkit.reading import read_document
    from gistkit.tokenization.records import parse_record

    request, size, alone = summarizer.request, summarizer.batch_size, len(groups) == 1
    reading: dict[str, Any] = {name: getattr(request, name) for name in ("query", "guidance", "language")}
    with tqdm(total=len(groups), unit="file", leave=False, disable=alone or None) as bar:
        for start in range(0, len(groups), size):
            batch = []
            for paths in groups[start : start + size]:
                try:
                    documents = [read_document(path) for path in paths]
                    batch.append(
                        (documents, parse_record({"documents": [d.text for d in documents]}, **reading))
                    )
                except (ValueError, OSError) as error:
                    if alone:
                        raise
                    tell(f"Error: {reason(error)}")
            results = summarize_apart(summarizer, [record for _, record in batch])
            for (documents, record), result in zip(batch, results, strict=True):
                if not isinstance(result, ValueError):
                    with bar.external_write_mode():
                        yield documents, record, result
                elif alone:
                    raise result
                else:
                    tell(f"Error: {documents[0].name}: {result}")
            bar.update(len(groups[start : start + size]))


def _origin(documents: Sequence[Any]) -> dict[str, Any]:
    """What `document` indexes. Offsets into a PDF, say, are of no use without the text that was read."""
    texts = [document.text if document.extracted else None for document in documents]
    return {"files": [document.name for document in documents], **({"texts": texts} if any(texts) else {})}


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
