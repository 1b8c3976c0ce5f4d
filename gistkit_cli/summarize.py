"""`gistkit summarize`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from . import options
from .check import doubts
from .terminal import reason, show, tell


@options.summarizing
def summarize(
    files: Annotated[
        list[str],
        Argument(metavar="FILE", help="Text, Markdown, HTML, PDF or Word files, folders, or - for stdin."),
    ],
    summarizer: options.Summarizer,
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

    if summarizer.method == "check":
        raise ValueError("To check a summary, run `gistkit check SUMMARY FILE...`.")
    scores, summarizer.brief = summarizer.scores, not each
    summarizer.scores |= html is not None and summarizer.method == "extractive"  # The page marks them.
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
            _show_text(result, record, names, heading=len(groups) > 1, scores=scores)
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

    request, size, alone = summarizer.request, summarizer.batch_size, len(groups) == 1
    with tqdm(total=len(groups), unit="file", leave=False, disable=alone or None) as bar:
        for start in range(0, len(groups), size):
            batch = []
            for paths in groups[start : start + size]:
                try:
                    documents = [read_document(path) for path in paths]
                    batch.append((documents, request.read({"documents": [d.text for d in documents]})))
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


def _show_text(
    result: Mapping[str, Any], record: Any, names: Sequence[str], *, heading: bool, scores: bool
) -> None:
    if heading:
        tell(f"==> {names[0]} <==")
    show(result["summary_text"])
    for doubt in doubts(result, record, names):
        tell(doubt)
    for entry in result.get("scores", ()) if scores else ():
        where = f"{names[entry['document']]}  " if len(names) > 1 else ""
        tell(f"{entry['score']:8.3f}  {where}{entry['text']}")
