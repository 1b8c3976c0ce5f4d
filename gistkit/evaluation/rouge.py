"""ROUGE for each row, in any script."""

from collections.abc import Sequence

import numpy as np
import regex
from rouge_score_rs import RougeScorer
from rouge_score_rs.tokenizers import DefaultTokenizer, UnicodeTokenizer

from gistkit.tokenization.sentences import split_sentences

References = Sequence[str | Sequence[str]]

ROUGE_TYPES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
TOKENIZERS = {"english": DefaultTokenizer(use_stemmer=True), "unicode": UnicodeTokenizer()}

_SUFFIXES = ("_precision", "_recall", "")  # in the order of a Score's fields
_LATIN = regex.compile(r"\p{Latin}")
_LETTER = regex.compile(r"\p{L}")
# An English summary may quote a Greek letter or a Chinese name and still be English.
_OTHER_SCRIPT_SHARE = 0.2


def score_rows(
    predictions: Sequence[str], references: References, *, tokenizer: str = "auto"
) -> dict[str, np.ndarray]:
    """Each row's F1 (`rouge1`), `rouge1_precision` and `rouge1_recall` x 100, and so for each type.

    A row with several references gets the mean of its scores against each.
    """
    rows = reference_lists(predictions, references)
    scorers = {name: RougeScorer(ROUGE_TYPES, tokenizer=value) for name, value in TOKENIZERS.items()}
    table = np.empty((len(rows), len(ROUGE_TYPES), len(_SUFFIXES)))
    for index, (prediction, targets) in enumerate(zip(predictions, rows, strict=True)):
        scorer, lines = scorers[choose_tokenizer(targets, tokenizer)], _sentence_lines(prediction)
        scores = [scorer.score(_sentence_lines(target), lines) for target in targets]
        table[index] = np.mean([[score[kind] for kind in ROUGE_TYPES] for score in scores], axis=0)
    return {
        kind + suffix: 100 * table[:, i, j]
        for i, kind in enumerate(ROUGE_TYPES)
        for j, suffix in enumerate(_SUFFIXES)
    }


def reference_lists(predictions: Sequence[str], references: References) -> list[list[str]]:
    """One list of references a prediction, checked."""
    if isinstance(predictions, str) or isinstance(references, str):
        raise ValueError("Predictions and references must be lists with one entry a row, not strings.")
    if len(predictions) != len(references):
        raise ValueError(f"There are {len(predictions)} predictions but {len(references)} references.")
    if len(predictions) == 0:
        raise ValueError("There are no predictions to score.")
    rows = [[row] if row is None or isinstance(row, str) else list(row) for row in references]
    for number, (prediction, targets) in enumerate(zip(predictions, rows, strict=True), 1):
        if not targets:
            raise ValueError(f"Row {number} has no reference.")
        if not all(isinstance(text, str) for text in (prediction, *targets)):
            raise ValueError(f"Row {number} has a prediction or a reference that is not text.")
    return rows


def choose_tokenizer(references: Sequence[str], tokenizer: str = "auto") -> str:
    """The tokenizer for a row. The references alone decide, so that all systems are scored alike."""
    if tokenizer in TOKENIZERS:
        return tokenizer
    if tokenizer != "auto":
        raise ValueError(f"Unknown tokenizer {tokenizer!r}: choose auto, {' or '.join(TOKENIZERS)}.")
    text = " ".join(references)
    if text.isascii():
        return "english"
    words = [word for word in TOKENIZERS["unicode"].tokenize(text) if _LETTER.search(word)]
    others = sum(not _LATIN.search(word) for word in words)
    return "unicode" if others > _OTHER_SCRIPT_SHARE * len(words) else "english"


def _sentence_lines(text: str) -> str:
    """One sentence a line, as ROUGE-Lsum reads them, with every character of the text kept."""
    text = text.strip()
    if "\n" in text or not text:
        return text
    starts = [0, *(sentence.start for sentence in split_sentences(text)[1:])]
    return "\n".join(text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
