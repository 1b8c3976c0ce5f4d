"""Scores of a whole set of predictions, alone or against another system's."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from statistics import fmean
from typing import Any

from gistkit.tokenization.words import count_words

from .bootstrap import RESAMPLES, SEED, interval, paired_difference
from .ngrams import novel_ngrams, repeated_ngrams
from .rouge import ROUGE_TYPES, References, choose_tokenizer, reference_lists, score_rows

_METHOD_VERSION = 1  # raise it with any change that moves a score


def evaluate(
    predictions: Sequence[str],
    references: References,
    documents: Sequence[str] | None = None,
    *,
    tokenizer: str = "auto",
) -> dict[str, Any]:
    """Mean ROUGE x 100 with 95% intervals, repetition, length, a signature and, given documents, novelty."""
    rows = reference_lists(predictions, references)
    scores = score_rows(predictions, rows, tokenizer=tokenizer)
    return {
        **{key: float(values.mean()) for key, values in scores.items()},
        "intervals": {kind: list(interval(scores[kind])) for kind in ROUGE_TYPES},
        **repeated_ngrams(predictions),
        **({} if documents is None else novel_ngrams(predictions, documents)),
        "words": fmean(map(count_words, predictions)),
        "reference_words": fmean(fmean(map(count_words, row)) for row in rows),
        "rows": len(rows),
        "empty": sum(not text.strip() for text in predictions),
        "signature": _signature(rows, tokenizer),
    }


def compare(
    predictions: Sequence[str], others: Sequence[str], references: References, *, tokenizer: str = "auto"
) -> dict[str, dict[str, float]]:
    """For each ROUGE type, the `other` system's F1 and the paired difference, predictions minus others."""
    ours, theirs = (score_rows(texts, references, tokenizer=tokenizer) for texts in (predictions, others))
    return {
        kind: {"other": float(theirs[kind].mean()), **asdict(paired_difference(ours[kind], theirs[kind]))}
        for kind in ROUGE_TYPES
    }


def _signature(references: list[list[str]], tokenizer: str) -> str:
    counts = {len(row) for row in references}
    parts = {
        "gistkit-rouge": _METHOD_VERSION,
        "refs": counts.pop() if len(counts) == 1 else "var",
        "multi": "mean",
        "tok": "+".join(sorted({choose_tokenizer(row, tokenizer) for row in references})),
        "split": "newline-else-sentencex",
        "bs": RESAMPLES,
        "seed": SEED,
        **{package: version(package) for package in ("rouge-score-rs", "sentencex")},
    }
    return "|".join(f"{key}:{value}" for key, value in parts.items())
