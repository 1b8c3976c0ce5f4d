"""The check method: the usual result, for a summary that anyone wrote."""

from typing import Any

from gistkit.grounding.checker import Checker
from gistkit.grounding.claims import split_summary
from gistkit.records import Record, Request, Result
from gistkit.tokenization.words import has_word

from .base import NoWeights, RecordPipeline

MOST_CHARACTERS = 100_000  # of a summary. A longer one is most likely the source, given in its place.


class CheckPipeline(RecordPipeline):
    """Takes records with a `summary`, which is given back unchanged, and judged sentence by sentence."""

    method = "check"
    options = frozenset({"language"})

    def __init__(self, checker: Checker, **kwargs: Any) -> None:
        model = getattr(checker.judge, "model", None) or NoWeights()
        super().__init__(model, None, checker=checker, device=checker.device, **kwargs)

    def check(self, record: Record) -> None:
        if not has_word(record.summary or ""):
            raise ValueError('There is no summary to check: the record needs a "summary" that holds a word.')
        if (size := len(record.summary or "")) > MOST_CHARACTERS:
            raise ValueError(f"The summary has {size:,} characters, over the limit of {MOST_CHARACTERS:,}.")

    def run(self, records: list[Record], request: Request) -> list[Result]:
        summaries = [(record, split_summary(record.summary or "", record.language)) for record in records]
        if not all(texts for _, texts in summaries):
            raise ValueError("There is no summary to check: it holds no sentence.")
        found = zip(records, self.checker.check(summaries), strict=True)
        return [self.result(entries) | {"summary_text": record.summary} for record, entries in found]

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        raise ValueError("The check method has no model of its own to save: name its checker where it runs.")
