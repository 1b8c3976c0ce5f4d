"""How much of a set of predictions their documents bear out."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

from gistkit.grounding.claims import split_summary
from gistkit.records import parse_record
from gistkit.results import all_supported


def support(
    predictions: Sequence[str],
    documents: Sequence[str],
    *,
    checker: str | os.PathLike[str] | None = None,
    device: Any = None,
) -> dict[str, Any]:
    """The percentages of sentences, and of whole summaries, that a checker finds supported.

    Unchecked sentences are counted separately. A percentage is None if nothing was checked.
    """
    from gistkit.grounding.checker import Checker

    if len(predictions) != len(documents):
        raise ValueError(f"There are {len(predictions):,} predictions but {len(documents):,} documents.")
    reader = Checker(checker, device)
    sentences: Counter[str] = Counter()
    summaries: Counter[bool | None] = Counter()
    for prediction, document in zip(predictions, documents, strict=True):
        if texts := split_summary(prediction):
            [entries] = reader.check([(parse_record(document), texts)])
            sentences.update(entry["verdict"] for entry in entries)
            summaries[all_supported(entries)] += 1
    return {
        "supported_sentences": _percentage(sentences["supported"], sentences["unsupported"]),
        "supported_summaries": _percentage(summaries[True], summaries[False]),
        "checked_sentences": sentences["supported"] + sentences["unsupported"],
        "unchecked_sentences": sentences["unchecked"],
        "checker": reader.judge.name,
    }


def _percentage(passed: int, failed: int) -> float | None:
    return 100 * passed / (passed + failed) if passed + failed else None
