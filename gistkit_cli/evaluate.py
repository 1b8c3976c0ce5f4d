"""`gistkit evaluate`."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from . import options
from .terminal import quiet_loading, show, tell

_LABELS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L", "rougeLsum": "ROUGE-Lsum"}


class Tokenizer(StrEnum):
    auto = "auto"
    english = "english"
    unicode = "unicode"


def evaluate(
    predictions: Annotated[str, Argument(metavar="PREDICTIONS", help="Rows with id and summary_text.")],
    references: Annotated[str, Option(metavar="DATA", help="Rows with id and summary, or references.")],
    compare: Annotated[
        str | None, Option(metavar="OTHER", help="Another system's predictions, for a paired test.")
    ] = None,
    check: Annotated[bool, Option("--check", help="Also give the share of supported sentences.")] = False,
    checker: options.Checker = None,
    device: options.Device = None,
    tokenizer: Annotated[Tokenizer, Option(help="auto chooses by each reference's script.")] = Tokenizer.auto,
    column: options.Columns = None,
    split: options.Split = None,
    subset: options.Subset = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Take only the first references.")] = None,
    json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score predictions against references."""
    from gistkit import evaluation
    from gistkit.evaluation.joining import join_by_id
    from gistkit.prediction import json_line
    from gistkit.reading.rows import read_predictions, read_references

    columns = options.parse_columns(column)
    targets = read_references(references, columns=columns, split=split, name=subset, limit=limit)
    # `predict` calls its column "id" whatever the data did, so only a shared file shares that mapping.
    own_columns = {field: name for field, name in columns.items() if field == "summary_text"}

    def read(source: str) -> list[str]:
        rows = read_predictions(source, columns=columns if source == references else own_columns)
        return [row["summary_text"] for row, _ in join_by_id(rows, targets, (source, references))]

    ours, theirs = read(predictions), read(compare) if compare else None
    texts = [row["references"] for row in targets]
    documents = [row["document"] for row in targets]
    checks = check or checker is not None
    if checks and (missing := [row["id"] for row in targets if not row["document"]]):
        raise ValueError(f"A check needs each row's document, and row {missing[0]} of {references} has none.")
    report = evaluation.evaluate(ours, texts, documents if all(documents) else None, tokenizer=tokenizer)
    if theirs is not None:
        report["comparison"] = evaluation.compare(ours, theirs, texts, tokenizer=tokenizer)
    if checks:
        with quiet_loading():
            report |= evaluation.support(ours, documents, checker=checker, device=device)
            if theirs is not None:
                other = evaluation.support(theirs, documents, checker=checker, device=device)
                report["comparison"]["support"] = other
    if report["empty"]:
        tell(f"{report['empty']:,} of {report['rows']:,} predictions are empty, and score 0.")
    show(json_line(report) if json else "\n".join(_table(report, compare)))


def _table(report: Mapping[str, Any], other: str | None) -> Iterator[str]:
    yield f"{'':12}{'F1':>7}{'95% interval':>19}{'precision':>11}{'recall':>8}"
    for key, label in _LABELS.items():
        low, high = report["intervals"][key]
        precision, recall = report[f"{key}_precision"], report[f"{key}_recall"]
        yield f"{label:12}{report[key]:7.2f}{f'{low:.2f} to {high:.2f}':>19}{precision:11.2f}{recall:8.2f}"
    if other:
        yield f"\nAgainst {other}:\n{'':12}{'its F1':>7}{'difference':>12}{'95% interval':>20}{'p':>8}"
        for key, label in _LABELS.items():
            row = report["comparison"][key]
            interval = f"{row['low']:+.2f} to {row['high']:+.2f}"
            yield f"{label:12}{row['other']:7.2f}{row['mean']:+12.2f}{interval:>20}{row['p_value']:8.4f}"
    yield f"\n{'n-grams, %':12}" + "".join(f"{n:7}" for n in range(1, 5))
    for kind in ("repeated", "novel"):
        if f"{kind}_1grams" in report:
            yield f"{kind:12}" + "".join(f"{report[f'{kind}_{n}grams']:7.2f}" for n in range(1, 5))
    if "checker" in report:
        yield f"\nSupported: {_support(report)}"
        if other:
            yield f"Supported in {other}: {_support(report['comparison']['support'])}"
        yield f"Checker: {report['checker']}"
    yield f"\nRows: {report['rows']:,}"
    yield f"Mean words: {report['words']:.1f} (references: {report['reference_words']:.1f})"
    yield f"Signature: {report['signature']}"


def _support(report: Mapping[str, Any]) -> str:
    parts = []
    if report["checked_sentences"]:
        parts.append(f"{report['supported_sentences']:.1f}% of {report['checked_sentences']:,} sentences")
    if report["supported_summaries"] is not None:
        parts.append(f"{report['supported_summaries']:.1f}% of summaries")
    if report["unchecked_sentences"] or not parts:
        parts.append(f"sentences unchecked: {report['unchecked_sentences']:,}")
    return "; ".join(parts)
