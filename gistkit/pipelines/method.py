"""A way to summarize: a batch of records in, and their results out."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from transformers import PreTrainedModel

from gistkit.modeling.processing import RecordProcessor
from gistkit.records import Record, Selection, Selector
from gistkit.request import OptionError, Request
from gistkit.results import Result, SummarySentence, all_supported
from gistkit.selection.simple import select_by_tfidf

from .layout import summary_text

logger = logging.getLogger("gistkit")

CHAT_OPTIONS = ("instruction", "template", "summary_language")


class Method(ABC):
    """`model_name` is what a result calls the model. `select` picks the sentences that the method needs."""

    name: ClassVar[str]
    options = frozenset(
        {"query", "guidance", "language", "max_words", "sentences", "check", "style", "kind", "index"}
    )

    def __init__(
        self,
        model: PreTrainedModel | None = None,
        processor: RecordProcessor | None = None,
        selector: Selector | None = None,
    ) -> None:
        self.model, self.processor, self.select = model, processor, selector or _select_without_model
        self.model_name: str | None = getattr(model, "name_or_path", None) or None

    @abstractmethod
    def run(self, records: Sequence[Record], request: Request) -> list[Result]:
        """One result for each record of one batch."""

    def takes(self, option: str) -> bool:
        """Whether the method has an option, such as `max_words` or `num_beams`."""
        return option in self.options

    def check_request(self, request: Request) -> None:
        for name, value in request.given().items():
            if (name, value) in (("method", self.name), ("template", "none")):
                continue
            if name in CHAT_OPTIONS and not self.takes(name):
                raise OptionError(f"This model follows no {name}: name a chat model, or an endpoint.")
            if not self.takes(name):
                raise OptionError(f"The {self.name} method has no option {name}.")

    def check(self, record: Record) -> None:
        """Refuse a record that this method cannot summarize."""
        if self.processor:
            self.processor.check_language(record)

    def result(
        self,
        record: Record,
        request: Request,
        sentences: Sequence[SummarySentence],
        selection: Selection | None = None,
        guidance: Sequence[str] = (),
        dropped: Sequence[SummarySentence] = (),
    ) -> Result:
        """The result with these sentences. `selection` says whether the record's query is answered."""
        answered = selection.answered if record.query and selection else None
        if answered is False and not record.section:
            logger.warning("The documents do not seem to answer the query.")
            # What comes nearest is given, but a figure in it would be taken for the answer.
            sentences = [one for one in sentences if not any(map(str.isdigit, one["text"]))]
        result = Result(
            summary_text=summary_text(record, sentences, request.style, request.max_words),
            sentences=[*sentences],
            supported=all_supported(sentences),
            guidance=[*guidance],
            kind=record.kind or "news",
            model=self.model_name,
            method=self.name,
        )
        if record.query and selection:
            result["answered"] = answered
        if dropped:
            result["dropped"] = [*dropped]
        return result


def _select_without_model(
    record: Record, *, max_words: int | None = None, sentences: int | None = None
) -> Selection:
    logger.warning("No extractor model takes part, so sentences are selected by TF-IDF.")
    return select_by_tfidf(record, max_words=max_words, sentences=sentences)
