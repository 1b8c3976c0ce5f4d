"""How much summaries repeat themselves, and how much of them is new."""

from collections.abc import Sequence
from statistics import fmean

from .rouge import TOKENIZERS

ORDERS = (1, 2, 3, 4)


def repeated_ngrams(predictions: Sequence[str]) -> dict[str, float]:
    """The percentage of a summary's n-grams that occurred earlier in it, averaged over rows."""
    rows = (_ngrams(text) for text in predictions)
    shares = [{n: 1 - len(set(grams)) / len(grams) for n, grams in row.items() if grams} for row in rows]
    return _percentages("repeated", shares)


def novel_ngrams(predictions: Sequence[str], documents: Sequence[str]) -> dict[str, float]:
    """The percentage of a summary's n-grams that its document lacks, averaged over rows."""
    if len(predictions) != len(documents):
        raise ValueError(f"There are {len(predictions)} predictions but {len(documents)} documents.")
    shares = []
    for prediction, document in zip(predictions, documents, strict=True):
        known = {gram for grams in _ngrams(document).values() for gram in grams}
        row = _ngrams(prediction)
        shares.append({n: fmean(gram not in known for gram in grams) for n, grams in row.items() if grams})
    return _percentages("novel", shares)


def _ngrams(text: str) -> dict[int, list[tuple[str, ...]]]:
    words = TOKENIZERS["unicode"].tokenize(text)
    return {n: list(zip(*(words[i:] for i in range(n)), strict=False)) for n in ORDERS}


def _percentages(name: str, shares: Sequence[dict[int, float]]) -> dict[str, float]:
    """Means over the rows that are long enough to have an n-gram."""
    return {f"{name}_{n}grams": 100 * fmean([row[n] for row in shares if n in row] or [0]) for n in ORDERS}
