"""`gistkit.pipeline`: the router as a transformers Pipeline."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import torch
from transformers import PreTrainedModel, ProcessorMixin

from gistkit import display
from gistkit.modeling.publishable import Publishable
from gistkit.pipelines.adapter import RecordPipeline
from gistkit.pipelines.inputs import Input, InputReader
from gistkit.pipelines.routing import Router
from gistkit.pipelines.stored_exports import serve_format_1_entries
from gistkit.prediction.files import check_output, write_whole
from gistkit.request import MethodName, OptionError
from gistkit.results import Failure, Outcome, in_order

serve_format_1_entries()


def pipeline(
    method: MethodName | Literal["summarization"] | None = None,
    model: str | os.PathLike[str] | PreTrainedModel | None = None,
    precision: str = "auto",
    *,
    device: torch.device | str | int | None = None,
    extractor: str | os.PathLike[str] | None = None,
    processor: ProcessorMixin | None = None,
    brief: bool = False,
    checker: str | os.PathLike[str] | None = None,
    revision: str | None = None,
    token: str | bool | None = None,
    endpoint: str | None = None,
    **defaults: Any,
) -> "SummarizationPipeline":
    """A transformers Pipeline that summarizes texts or records.

    Args:
        method: "abstractive", "extractive", "headline" or "check". By default the model's.
        model: A starter's name, a folder, a Hub id, or a loaded model. Without one, the kind of text decides.
        precision: "auto" suits each model. Or "float32", "bfloat16", "int8" or "int4" (CPU), "float16" (GPU).
        device: By default a GPU, if there is one.
        extractor: The name or folder of what picks sentences. It gives the abstractive model its guidance.
        processor: The processor of a loaded model, if it is not in the folder that the model came from.
        brief: Start sooner and generate a little slower, for only a summary or two.
        checker: The folder or Hub id of the entailment or chat model that checks summaries.
        revision, token: The branch, tag or commit of a model on the Hub, and the token for a private one.
        endpoint: The URL of an OpenAI-compatible server that writes. `model` is then a name there.
        defaults: Options for every call, such as `max_words` or `batch_size`.
    """
    router = Router(
        None if method == "summarization" else method,  # the task's name in transformers 4
        model,
        precision,
        device=device,
        extractor=extractor,
        processor=processor,
        brief=brief,
        checker=checker,
        revision=revision,
        token=token,
        endpoint=endpoint,
    )
    return SummarizationPipeline(router, **defaults)


class SummarizationPipeline(Publishable, RecordPipeline):
    """Takes a text, a `Path` or a record, or the rows of a list, a DataFrame or a data set.

    A call takes the fields of `Request`, and `batch_size`. `columns` names a table's columns, as in
    `{"document": "body"}`. With `errors="return"`, a bad row gets an "error" and the others complete.
    `markdown` names a file for the summaries, with their citations and verdicts.
    """

    def __init__(self, router: Router, **defaults: Any) -> None:
        self.router, self.device = router, router.device
        self._row_defaults = {name: defaults.pop(name) for name in _ROW_OPTIONS if name in defaults}
        self._markdown = defaults.pop("markdown", None)
        super().__init__(**defaults)
        if router.model is not None:  # A wrong name or option is then found at once.
            router.usual_method().check_request(self.defaults)

    @property
    def model(self) -> PreTrainedModel | None:
        """The model that was named, or else the one that a news article would go to."""
        return self.router.usual_method().model

    @property
    def processor(self) -> ProcessorMixin | None:
        return self.router.usual_method().processor

    def __call__(
        self, inputs: Any, *, markdown: str | os.PathLike[str] | None = None, **options: Any
    ) -> display.Results:
        """A result for each row. All rows are read first, to find the bad ones and to batch by length."""
        if markdown := markdown or self._markdown:
            check_output(Path(markdown), [Path(inputs)] if isinstance(inputs, os.PathLike) else [])
        found = dict(self._run(inputs, options, streaming=False))
        results = display.Results(found[number] for number in range(len(found)))
        if markdown:
            _write_markdown(Path(markdown), results)
        return results

    def stream(self, inputs: Any, **options: Any) -> Iterator[display.Result]:
        """The same results one at a time, reading only a batch of rows ahead."""
        if options.pop("markdown", self._markdown):
            raise ValueError("stream keeps no results, so it writes no markdown: call the pipeline itself.")
        return (result for _, result in self._run(inputs, options, streaming=True))

    def _run(
        self, inputs: Any, options: dict[str, Any], *, streaming: bool
    ) -> Iterator[tuple[int, display.Result]]:
        given = {name: options.pop(name) for name in _ROW_OPTIONS if options.get(name) is not None}
        size, columns, errors = (_ROW_OPTIONS | self._row_defaults | given).values()
        if errors not in ("raise", "return"):
            raise ValueError(f'errors must be "raise" or "return", not {errors!r}.')
        reader, request = InputReader(columns), self.router.request(self.defaults, options)
        outcomes = self.router.run(
            reader.rows(inputs), request, read=reader.value, batch_size=size, window=1 if streaming else None
        )
        ordered = in_order(outcomes) if streaming else outcomes
        return ((outcome.number, _shown(outcome, errors == "raise")) for outcome in ordered)


_ROW_OPTIONS: dict[str, Any] = {"batch_size": 8, "columns": None, "errors": "raise"}


def _write_markdown(path: Path, results: display.Results) -> None:
    pairs = [(result, result.record) for result in results if result.record]
    failures = [f"row {n}: {result['error']}" for n, result in enumerate(results) if not result.record]
    check_output(path, [one.name for _, record in pairs for one in record.documents if one.name])
    write_whole(path, display.render_markdown(pairs) + display.render_failures(failures))


def _shown(outcome: Outcome[Input], raises: bool) -> display.Result:
    """The result, which a notebook can show beside its sources, or else the row's error."""
    error, index = outcome.result, outcome.row.index
    if not isinstance(error, Exception):
        return display.Result(error, outcome.record)
    if isinstance(error, OptionError) or (raises and index is None):
        raise error
    if not raises:
        return display.Result(Failure(summary_text=None, error=str(error)))
    named = (type(error) if isinstance(error, OSError) else ValueError)(
        f"The row at index {index!r}: {error}"
    )
    named.add_note('With errors="return", the other rows are summarized.')
    raise named from error
