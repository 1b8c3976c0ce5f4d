"""The check method: the usual result, for a summary that anyone wrote."""

from collections.abc import Sequence

from gistkit.grounding.checker import Checker
from gistkit.grounding.claims import split_summary
from gistkit.records import Record
from gistkit.request import Request
from gistkit.results import Result
from gistkit.tokenization.words import has_word

from .method import Method

MOST_CHARACTERS = 100_000  # of a summary. A longer one is most likely the source, given in its place.


class Check(Method):
    """Takes records with a `summary`, which is given back unchanged, and judged sentence by sentence."""

    name = "check"
    options = frozenset({"language"})

    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self.checker, self.model_name = checker, checker.judge.name or None

    def check(self, record: Record) -> None:
        if not has_word(record.summary or ""):
            raise ValueError('There is no summary to check: the record needs a "summary" that holds a word.')
        if (size := len(record.summary or "")) > MOST_CHARACTERS:
            raise ValueError(f"The summary has {size:,} characters, over the limit of {MOST_CHARACTERS:,}.")

    def run(self, records: Sequence[Record], request: Request) -> list[Result]:
        summaries = [(record, split_summary(record.summary or "", record.language)) for record in records]
        if not all(texts for _, texts in summaries):
            raise ValueError("There is no summary to check: it holds no sentence.")
        return [
            self.result(record, request, sentences) | {"summary_text": record.summary or ""}
            for record, sentences in zip(records, self.checker.check(summaries), strict=True)
        ]
