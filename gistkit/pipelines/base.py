"""What every pipeline shares: records in, batched by length, and results out in the same order."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from transformers import Pipeline, PreTrainedConfig, PreTrainedModel

from gistkit.grounding.verdicts import with_verdicts
from gistkit.modeling.hook import Offered, Publishable
from gistkit.modeling.placement import input_device, is_placed, without_device_map
from gistkit.records import Entry, Record, Request, Result, Selection, Selector, check_counts
from gistkit.selection.simple import select_by_tfidf
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import join_sentences

from .calls import ROW_OPTIONS, Call

logger = logging.getLogger("gistkit")

Compressor = Callable[[Record, list[int]], list[Entry]]


class RecordPipeline(Publishable, Pipeline):
    """A pipeline over records. A subclass names its `method` and its `options`, and implements `run`.

    `selector`, `compressor` and `checker` are second models. `fallback` may give another pipeline for a
    record, and `route` for a record and its request. `present` wraps the results, given their records.
    `prepare` reads a record as its kind of text, and `name` is the model's in a result.
    """

    method: str
    options = frozenset(
        {"query", "guidance", "language", "max_words", "sentences", "check", "style", "kind", "index"}
    )
    with_files_read, with_origin = Offered(), Offered()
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
        present: Callable[[list[Result], list[Record]], list[Result]] | None = None,
        *,
        fallback: Callable[[Record], Any] | None = None,
        route: Callable[[Record, Request], Any] | None = None,
        prepare: Callable[[Record], Record] | None = None,
        name: str | None = None,
        checker: Any = None,
        **kwargs: Any,
    ) -> None:
        self.selector, self.compressor, self.present, self.fallback = selector, compressor, present, fallback
        self.checker, self.route, self.prepare = checker, route, prepare
        self.name = name or getattr(model, "name_or_path", None) or None
        for old in ("dtype", "framework", "tokenizer"):  # already applied, or left over from transformers 4
            kwargs.pop(old, None)
        if is_placed(model):
            kwargs["device"] = input_device(model)
        with without_device_map(model):
            super().__init__(model=model, processor=processor, **kwargs)

    def run(self, records: list[Record], request: Request) -> list[Result]:
        """One result for each record of one batch."""
        raise NotImplementedError

    def summarize(self, records: list[Record], **options: Any) -> list[Result]:
        """`run`, with the request as keywords."""
        return self.run(records, Request.of(**options))

    def __call__(
        self,
        inputs: Any,
        *,
        batch_size: int | None = None,
        progress: Callable[[int], Any] | None = None,
        **options: Any,
    ) -> list[Result]:
        """Summarize a text, a `Path` or a record, or each row of a list, a DataFrame or a data set.

        `progress` gets each batch's size. `columns` names a table's columns, as in `{"document": "body"}`.
        With `errors="return"`, a row that is refused gets an "error", and the others are summarized.
        """
        return self._call(batch_size, progress, options).whole(inputs)

    def stream(
        self,
        inputs: Any,
        *,
        batch_size: int | None = None,
        progress: Callable[[int], Any] | None = None,
        **options: Any,
    ) -> Iterator[Result]:
        """The same results one at a time, reading no more than a batch of `inputs` ahead."""
        return self._call(batch_size, progress, options).stream(inputs)

    def _call(self, size: int | None, progress: Callable[[int], Any] | None, options: dict[str, Any]) -> Call:
        given = {name: value for name, value in options.items() if value is not None}
        of_rows = self._preprocess_params | {name: given.pop(name) for name in ROW_OPTIONS if name in given}
        request = Request.of(**self._forward_params | given)
        # As remote code, the processor has its own copy of each class, and takes only its own records.
        parse = getattr(self.processor, "read", None)
        opened = getattr(self, "with_files_read", lambda value: value)  # Reading files needs gistkit.
        size = self._batch_size or 8 if size is None else size
        pipeline_for = partial(self._pipeline_for, request=request)
        return Call(
            request,
            read=lambda value: request.read(opened(value), parse),
            pipeline_for=pipeline_for,
            run=lambda records: run_in_batches(records, request, pipeline_for, size),
            present=self.present,
            size=size,
            progress=progress,
            **of_rows,
        )

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:  # type: ignore[override]
        """Save the model and its processor, with their code. Second models are not saved."""
        if isinstance(self.model, NoWeights):
            raise ValueError("This pipeline has no model of its own to save.")
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory, **kwargs)

    def takes(self, option: str) -> bool:
        """Whether the method has an option, such as `max_words` or `num_beams`."""
        return option in self.options

    def check_request(self, request: Request) -> None:
        for name in request.given():
            if name == "instruction" and not self.takes(name):
                raise ValueError(
                    "This way of summarizing follows no instruction: name a chat model, or an endpoint."
                )
            if not self.takes(name):
                raise ValueError(f"The {self.method} method has no option {name}.")

    def check(self, record: Record) -> None:
        """Refuse a record that this pipeline cannot summarize."""
        self.processor.check_language(record)

    def select(
        self, record: Record, *, max_words: int | None = None, sentences: int | None = None
    ) -> Selection:
        """Choose sentences with the selector or, without one, by TF-IDF."""
        if self.selector is None:
            logger.warning("No extractor model takes part, so sentences are selected by TF-IDF.")
        return (self.selector or select_by_tfidf)(record, max_words=max_words, sentences=sentences)

    def result(self, entries: Sequence[Entry], guidance: Sequence[str] = ()) -> Result:
        """The result whose sentences are these entries."""
        return {
            "summary_text": as_paragraph([entry["text"] for entry in entries]),
            **with_verdicts(entries),
            "guidance": list(guidance),
        }

    def answered(self, record: Record, selection: Selection) -> Result:
        """What a result says about its query, if it has one. A query without an answer also gets a notice."""
        if not record.query:
            return {}
        answered = getattr(selection, "answered", None)  # The remote code of release 0.1.0 has none.
        if answered is False:
            logger.warning("The documents do not seem to answer the query. What comes nearest is given.")
        return {"answered": answered}

    def preprocess(self, inputs: Any, **reading: Any) -> Record:
        record = Request.of(**reading).read(inputs)
        self.check(record)
        return record

    def _forward(self, records: list[Record], request: Request) -> list[Result]:
        records = [*map(self.prepare, records)] if self.prepare else records
        with torch.no_grad():
            results = self.run(records, request)
        for record, result in zip(records, results, strict=True):
            result.update(kind=record.kind or "news", model=self.name)
            if request.style == "bullets":
                result["summary_text"] = "\n".join(f"- {entry['text']}" for entry in result["sentences"])
        if self.checker and self.method in ("extractive", "headline") and self.checker.is_asked(request):
            for record, result in zip(records, results, strict=True):
                result.update(with_verdicts(self.checker.completed(record, result["sentences"])))
        return [
            self.with_origin(result, record) if any(one.name for one in record.documents) else result
            for result, record in zip(map(self.postprocess, results), records, strict=True)
        ]

    def postprocess(self, result: Result) -> Result:
        return {**result, "method": self.method}

    def _pipeline_for(self, record: Record, request: Request) -> "RecordPipeline":
        return (
            (self.fallback and self.fallback(record)) or (self.route and self.route(record, request)) or self
        )

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        of_rows = {name: options.pop(name) for name in ROW_OPTIONS if name in options}
        request = Request.of(**options)
        self.check_request(request)
        return of_rows, request.given(), {}


class NoWeights(PreTrainedModel):
    """A transformers Pipeline must have a model, though a method may need none, or run one elsewhere."""

    def __init__(self) -> None:
        super().__init__(PreTrainedConfig())
        self.place = torch.nn.Parameter(torch.empty(0))


def as_paragraph(texts: Sequence[str]) -> str:
    """The sentences as one text. One that ends on a bracket, and no stop, would fuse with the next."""
    lines: list[list[str]] = [[]]
    for text in texts:
        lines[-1].append(text)
        if text.endswith((")", "]")) and not ends_sentence(text):
            lines.append([])
    return "\n".join(join_sentences(line) for line in lines if line)


def run_in_batches(
    records: Sequence[Record],
    request: Request,
    pipeline_for: Callable[[Record], RecordPipeline],
    size: int,
    progress: Callable[[int], Any] | None = None,
) -> list[Result]:
    """Check every record, and then give each pipeline its own, the longest first."""
    check_counts(batch_size=size)
    groups: dict[RecordPipeline, list[int]] = defaultdict(list)
    for number, record in enumerate(records):
        pipeline = pipeline_for(record)
        if pipeline not in groups:
            pipeline.check_request(request)
        pipeline.check(record)
        groups[pipeline].append(number)
    done: dict[int, Result] = {}
    for pipeline, numbers in groups.items():
        numbers.sort(key=lambda number: -sum(len(document.text) for document in records[number].documents))
        for start in range(0, len(numbers), size):
            batch = numbers[start : start + size]
            done.update(zip(batch, pipeline._forward([records[n] for n in batch], request), strict=True))
            if progress:
                progress(len(batch))
    return [done[number] for number in range(len(records))]
