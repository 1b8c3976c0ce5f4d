"""What makes a transformers Pipeline of the router, or of the one method that a saved folder carries."""

import os
from collections.abc import Mapping
from typing import Any

import torch
from transformers import Pipeline, PreTrainedModel, ProcessorMixin

from gistkit.modeling.placement import is_placed
from gistkit.modeling.publishable import Publishable
from gistkit.records import Record, check_counts
from gistkit.request import Request
from gistkit.results import Result

from .method import Method


class RecordPipeline(Pipeline):
    """A subclass has a `model` and a `processor`, and implements `__call__`.

    transformers' own set-up and its three steps are not used: they need a loaded model, and pad rows alike.
    """

    task = "summarization"
    _load_processor = True
    _load_tokenizer = _load_image_processor = _load_feature_extractor = False
    preprocess = _forward = postprocess = _sanitize_parameters = None

    def __init__(self, **defaults: Any) -> None:
        for name in ("task", "dtype", "framework", "tokenizer"):  # transformers passes these to any pipeline
            defaults.pop(name, None)
        self.defaults = Request.of(**defaults)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.defaults.given()})"

    @property
    def tokenizer(self) -> Any:
        return getattr(self.processor, "tokenizer", self.processor)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: Any) -> None:
        """Save the model and its processor, with their code. Second models are not saved."""
        if self.model is None:
            raise ValueError("This pipeline has no model of its own to save.")
        self.model.save_pretrained(save_directory, **options)
        self.processor.save_pretrained(save_directory, **options)


class ExportedPipeline(Publishable, RecordPipeline):
    """What `transformers.pipeline` makes of a saved folder. No second model takes part."""

    method_class: type[Method]

    def __init__(
        self,
        model: PreTrainedModel,
        processor: ProcessorMixin,
        device: torch.device | str | int | None = None,
        batch_size: int = 8,
        **defaults: Any,
    ) -> None:
        super().__init__(**defaults)
        if device is None:
            device = torch.accelerator.current_accelerator(check_available=True)
        if not is_placed(model) and device not in (None, -1):
            model.to(device)
        self.model, self.processor, self.device, self.batch_size = model, processor, model.device, batch_size
        self.method = self.method_class(model, processor)
        self.method.check_request(self.defaults)

    @torch.no_grad()
    def __call__(self, inputs: Any, batch_size: int | None = None, **options: Any) -> list[Result]:
        """A result for a text or a record, or for each of many. The options are `Request`'s."""
        check_counts(batch_size=batch_size)
        request, size = Request.of(**self.defaults.given() | options), batch_size or self.batch_size
        self.method.check_request(request)
        records = [*map(request.read, [inputs] if isinstance(inputs, str | Mapping | Record) else inputs)]
        for record in records:
            self.method.check(record)
        order = sorted(range(len(records)), key=lambda number: -len(records[number].text))
        results: dict[int, Result] = {}
        for batch in (order[start : start + size] for start in range(0, len(order), size)):
            results.update(zip(batch, self.method.run([records[n] for n in batch], request), strict=True))
        return [results[number] for number in range(len(records))]
