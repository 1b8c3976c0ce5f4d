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
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import join_sentences

logger = logging.getLogger("gistkit")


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
            if name == "instruction" and not self.takes(name):
                raise OptionError("This model follows no instruction: name a chat model, or an endpoint.")
            if not self.takes(name) and (name, value) != ("method", self.name):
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
    ) -> Result:
        """The result with these sentences. `selection` says whether the record's query is answered."""
        texts = [sentence["text"] for sentence in sentences]
        bullets = "\n".join(f"- {text}" for text in texts)
        result = Result(
            summary_text=bullets if request.style == "bullets" else as_paragraph(texts),
            sentences=[*sentences],
            supported=all_supported(sentences),
            guidance=[*guidance],
            kind=record.kind or "news",
            model=self.model_name,
            method=self.name,
        )
        if record.query and selection:
            result["answered"] = selection.answered
            if selection.answered is False:
                logger.warning("The documents do not seem to answer the query. What comes nearest is given.")
        return result


def as_paragraph(texts: Sequence[str]) -> str:
    """The sentences as one text. One that ends on a bracket, and no stop, would fuse with the next."""
    lines: list[list[str]] = [[]]
    for text in texts:
        lines[-1].append(text)
        if text.endswith((")", "]")) and not ends_sentence(text):
            lines.append([])
    return "\n".join(join_sentences(line) for line in lines if line)


def _select_without_model(
    record: Record, *, max_words: int | None = None, sentences: int | None = None
) -> Selection:
    logger.warning("No extractor model takes part, so sentences are selected by TF-IDF.")
    return select_by_tfidf(record, max_words=max_words, sentences=sentences)
