"""Makes the pipeline of a route: its model, and the second models that it is handed."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

from gistkit.grounding.judges import ServedModel
from gistkit.grounding.loading import ENDPOINT
from gistkit.grounding.meaning import Encoder
from gistkit.grounding.review import Reviewer
from gistkit.kinds.preparing import prepare, with_kind
from gistkit.modeling import loading, pretrained
from gistkit.modeling.endpoint import Endpoint
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.records import Record, Selection
from gistkit.selection.extractors import load_extractor, model_selector
from gistkit.selection.sentiment import Sentiment
from gistkit.writing.chat import LocalChatWriter, ServedChatWriter
from gistkit.writing.seq2seq import Seq2SeqWriter

from .abstractive import AbstractivePipeline
from .base import NoWeights, RecordPipeline
from .check import CheckPipeline
from .digest import DigestPipeline, select_by_kind
from .extractive import ExtractivePipeline
from .headline import HeadlinePipeline
from .routes import DIGEST, Route

PIPELINES: dict[str, Any] = {
    cls.method: cls for cls in (AbstractivePipeline, ExtractivePipeline, HeadlinePipeline, CheckPipeline)
}


@dataclass
class Builder:
    """Its fields are the arguments of `gistkit.pipeline`. Its pipelines share their second models."""

    method: str | None = None
    model: Any = None
    precision: str = "float32"
    device: Any = None
    extractor: str | os.PathLike[str] | None = None
    brief: bool = False
    processor: Any = None
    checker: Any = None
    revision: str | None = None
    token: str | bool | None = field(default=None, repr=False)
    endpoint: str | None = None

    def __post_init__(self) -> None:
        if self.device is None and not _is_name(self.model):
            self.device = self.model.device
        self.device = loading.choose_device(self.device, self.precision)
        self._server = None if self.endpoint is None else Endpoint(self.endpoint, self.model)

    def build(self, route: Route, /, **settings: Any) -> RecordPipeline:
        if route.method == "check":
            if self.model is not None and not self._server:
                raise ValueError("The check method writes nothing, so it takes a checker and no model.")
            if self._server and self.checker not in (None, ENDPOINT):
                raise ValueError("The check method takes a checker or an endpoint, not both.")
            return CheckPipeline(self._reviewer, prepare=with_kind, **settings)
        settings |= {"checker": self._reviewer, "device": self.device}
        settings["prepare"] = partial(prepare, encode=self._encoder)
        if _is_name(route.model) and route.model:
            settings["name"] = os.fspath(route.model)
        if route.model == DIGEST and self.model is None:
            praise = Sentiment(self.device) if self.method is None else None  # Extraction adds no lead-ins.
            pipeline = DigestPipeline(praise, self._encoder, compressor=self._compressor, **settings)
        elif self._server or self._is_foreign(route.model):
            pipeline = self._writing(route, **settings)
        else:
            pipeline = self._own(route, **settings)
        pipeline.stands_in = route.stands_in
        return pipeline

    def _own(self, route: Route, /, **settings: Any) -> Any:
        """The pipeline of one of gistkit's models."""
        settings["selector"] = self._selector
        if _is_name(route.model):
            model, processor = loading.load(route.model, self.device, **self._where)
        else:
            model, processor = self._as_given(loading.processor_of)
        method = MODEL_TYPES[model.config.model_type].method
        _check_method(route, method)
        loading.set_precision(model, self.precision, as_saved=_is_name(route.model), brief=self.brief)
        if method == "abstractive":
            settings["guided"] = self.extractor is not None
        elif method == "headline":
            settings["prepare"] = with_kind
        elif self.extractor is not None:
            settings |= {"compressor": self._compressor, "name": os.fspath(self.extractor)}
        else:
            reranks = model.config.model_type == "match_sum"  # it needs a first stage
            settings["selector"] = model_selector(model, processor) if reranks else None
            settings["compressor"] = self._compressor
        return PIPELINES[method](model, processor, **settings)

    def _writing(self, route: Route, /, **settings: Any) -> Any:
        """The pipeline of any other model that writes."""
        _check_method(route, "abstractive")
        settings |= {"selector": self._selector, "guided": self.extractor is not None}
        if self._server:
            settings.setdefault("name", self._server.shown)
            return AbstractivePipeline(NoWeights(), None, writer=ServedChatWriter(self._server), **settings)
        if _is_name(route.model):
            model, tokenizer = pretrained.load_writer(route.model, **self._where)
            loading.place(model, self.device)
        else:
            model, tokenizer = self._as_given(pretrained.tokenizer_of)
            pretrained.check_writes("This", model.config, tokenizer)
        if _is_name(route.model) or self.precision != "float32":  # A user's loaded model keeps its dtype.
            pretrained.set_precision(model, self.precision)
        writer = (Seq2SeqWriter if model.config.is_encoder_decoder else LocalChatWriter)(model, tokenizer)
        return AbstractivePipeline(model, tokenizer, writer=writer, **settings)

    def _as_given(self, processor_of: Callable[..., Any]) -> tuple[Any, Any]:
        if not (self.processor or self.model.name_or_path):
            raise ValueError("This model was not loaded from a folder, so give its processor too.")
        return loading.place(self.model, self.device), self.processor or processor_of(self.model, self.token)

    def _is_foreign(self, model: Any) -> bool:
        if _is_name(model):
            return pretrained.is_foreign(model, **self._where)
        return model.config.model_type not in MODEL_TYPES

    @property
    def _where(self) -> dict[str, Any]:
        given = {"revision": self.revision, "token": self.token}
        return {name: value for name, value in given.items() if value is not None}

    @cached_property
    def _selector(self) -> Any:
        extractor = load_extractor(self.extractor, device=self.device)

        def select(record: Record, **budget: Any) -> Selection:
            if record.kind in (None, "news") or record.query:
                return extractor(record, **budget)
            return select_by_kind(record, None, self._encoder, **budget)

        return select if self.extractor is None else extractor

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.device)

    @cached_property
    def _reviewer(self) -> Reviewer:
        asked = self.checker == ENDPOINT or (self.checker is None and self.method == "check")
        judge = ServedModel(self._server) if asked and self._server else self.checker
        return Reviewer(judge, self.device, self.precision, self.brief)

    @cached_property
    def _compressor(self) -> Any:
        shortener: Any = cache(partial(Builder(device=self.device).build, Route("headline", "headline")))
        return lambda record, indices: shortener().shorten(record, indices)


def _check_method(route: Route, method: str) -> None:
    if route.method not in (None, method):
        raise ValueError(f"This model serves the {method} method, not the {route.method} one.")


def _is_name(model: Any) -> bool:
    return isinstance(model, str | os.PathLike | None)
