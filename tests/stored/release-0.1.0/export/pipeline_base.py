"""What every pipeline shares: records in, batched by length, and results out in the same order."""

import inspect
import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Protocol

import torch
from torch.utils.data import Dataset
from transformers import Pipeline

logger = logging.getLogger("gistkit")

Result = dict[str, Any]
READING_OPTIONS = ("query", "guidance", "language")


class Sentence(Protocol):
    text: str
    document: int
    start: int
    end: int


class Record(Protocol):
    documents: Sequence[Any]
    sentences: Sequence[Sentence]
    query: str | None
    guidance: Sequence[str]
    references: Sequence[str]


class Selection(Protocol):
    chosen: list[int]
    scores: list[float]
    parts: dict[str, list[float]]


class Selector(Protocol):
    def __call__(
        self, record: Any, *, max_words: int | None = None, sentences: int | None = None
    ) -> Selection: ...


Compressor = Callable[[Any, list[int]], list[dict[str, Any]]]


class RecordPipeline(Pipeline):
    """A pipeline over records. A subclass names its `method` and implements `summarize`.

    `selector` and `compressor` are second models. `present` wraps the results, given their records.
    """

    method: str
    _load_processor = True
    _load_tokenizer = False
    _load_image_processor = False
    _load_feature_extractor = False
    _pipeline_calls_generate = False

    def __init__(
        self,
        model: Any,
        processor: Any,
        selector: Selector | None = None,
        compressor: Compressor | None = None,
        present: Callable[[list[Result], list[Any]], list[Result]] | None = None,
        **kwargs: Any,
    ) -> None:
        self.selector, self.compressor, self.present = selector, compressor, present
        for name in ("dtype", "framework", "tokenizer"):  # already applied, or left over from transformers 4
            kwargs.pop(name, None)
        super().__init__(model=model, processor=processor, **kwargs)

    def summarize(self, records: list[Any], *args: Any, **options: Any) -> list[Result]:
        """One result for each record of one batch."""
        raise NotImplementedError

    def __call__(
        self,
        inputs: Any,
        *,
        batch_size: int | None = None,
        progress: Callable[[int], Any] | None = None,
        **options: Any,
    ) -> list[Result]:
        """Summarize a text or a record, or each of many. `progress` is told how many rows a batch ended."""
        reading, options, _ = self._sanitize_parameters(batch_size=batch_size, **options)
        options = {**self._forward_params, **options}
        size = options.pop("batch_size", self._batch_size or 8)
        many = isinstance(inputs, Iterable | Dataset) and not isinstance(inputs, str | bytes | Mapping)
        reading = {**self._preprocess_params, **reading}
        records = [self.preprocess(one, **reading) for one in (inputs if many else [inputs])]

        order = sorted(range(len(records)), key=lambda i: -sum(len(d.text) for d in records[i].documents))
        done: dict[int, Result] = {}
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            done.update(zip(batch, self._forward([records[i] for i in batch], **options), strict=True))
            if progress:
                progress(len(batch))
        results = [self.postprocess(done[i]) for i in range(len(records))]
        return self.present(results, records) if self.present else results

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Save the model and its processor, with their code. Second models are not saved."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory, **kwargs)

    def check(self, record: Any) -> None:
        """Refuse a record that this pipeline cannot summarize."""
        self.processor.check_language(record)

    def select(self, record: Any, *, max_words: int | None = None, sentences: int | None = None) -> Selection:
        """Choose sentences with the selector or, without one, by TF-IDF."""
        if self.selector is None:
            logger.warning("No extractor model takes part, so sentences are selected by TF-IDF.")
        selector = self.selector or self.processor.select_by_tfidf
        return selector(record, max_words=max_words, sentences=sentences)

    def result(self, entries: Sequence[dict[str, Any]], guidance: Sequence[str] = ()) -> Result:
        """The result whose sentences are these entries, each with `text`, `sources` and `unsupported`."""
        text = self.processor.join_sentences(entry["text"] for entry in entries)
        return {"summary_text": text, "sentences": list(entries), "guidance": list(guidance)}

    def preprocess(self, inputs: Any, **reading: Any) -> Any:
        record = self.processor.read(inputs, **reading)
        self.check(record)
        return record

    def _forward(self, records: list[Any], **options: Any) -> list[Result]:
        with torch.no_grad():
            return self.summarize(records, **options)

    def postprocess(self, result: Result) -> Result:
        return {**result, "method": result.get("method", self.method)}

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        options = {name: value for name, value in options.items() if value is not None}
        for name in options.keys() & {"max_words", "sentences", "batch_size"}:
            value = options[name]
            if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")
        reading = {name: options.pop(name) for name in READING_OPTIONS if name in options}
        known = inspect.signature(self.summarize).parameters
        for name in options.keys() - known.keys() - {"batch_size"}:
            if not self.takes(name):
                raise ValueError(f"The {self.method} method has no option {name}.")
        return reading, options, {}

    def takes(self, option: str) -> bool:
        """Whether `summarize` takes an option that its signature does not name, such as `num_beams`."""
        return False
