"""Which method and model a record goes to. The command line and `gistkit.pipeline` both ask here."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

from gistkit.grounding.review import Reviewer
from gistkit.modeling import loading
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.records import Record, Request, Result
from gistkit.selection.extractors import (
    KEY_SENTENCES,
    QUERY_SCORER,
    load_extractor,
    model_selector,
    needs_query_scorer,
)

from .abstractive import AbstractivePipeline
from .base import RecordPipeline, run_in_batches
from .check import CheckPipeline
from .extractive import ExtractivePipeline
from .headline import HeadlinePipeline

logger = logging.getLogger("gistkit")

PIPELINES: dict[str, Any] = {
    cls.method: cls for cls in (AbstractivePipeline, ExtractivePipeline, HeadlinePipeline, CheckPipeline)
}
CHINESE_NOTICE = "The text is Chinese, which the default writer cannot read: using the extractive method."


@dataclass(frozen=True)
class Route:
    """Where a record goes `when` it meets a condition. Without one, it is the usual way."""

    method: str | None
    model: Any
    when: Callable[[Record], bool] | None = None
    notice: str | None = None


#: For the method that is asked, with no model named: a record takes the first route that it meets.
ROUTES: dict[str | None, list[Route]] = {
    None: [
        Route("extractive", QUERY_SCORER, lambda record: record.is_chinese, CHINESE_NOTICE),
        Route("abstractive", loading.DEFAULT_MODEL),
    ],
    "abstractive": [Route("abstractive", loading.DEFAULT_MODEL)],
    "extractive": [Route("extractive", QUERY_SCORER, needs_query_scorer), Route("extractive", KEY_SENTENCES)],
    "headline": [Route("headline", "headline")],
    "check": [Route("check", None)],
}


@dataclass
class Router:
    """Takes the arguments of `gistkit.pipeline`, and loads each model when a record first needs it."""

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
    _loaded: dict[Route, RecordPipeline] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if self.method not in ROUTES:
            raise ValueError(f"Unknown method {self.method!r}: choose one of {', '.join(PIPELINES)}.")
        if self.device is None and not _is_name(self.model):
            self.device = self.model.device
        self.device = loading.choose_device(self.device, self.precision)
        self._routes = ROUTES[self.method] if self.model is None else [Route(self.method, self.model)]
        if self.method == "extractive" and self.extractor is not None:  # it picks for every record
            self._routes = self._routes[-1:]

    def __call__(self, records: Sequence[Any], batch_size: int = 8, **options: Any) -> list[Result]:
        """One result a record. A record that is refused raises ValueError before any is summarized."""
        request = Request.of(**options)
        return run_in_batches([*map(request.read, records)], request, self.pipeline_for, batch_size)

    def pipeline_for(self, record: Record) -> RecordPipeline:
        route = next(route for route in self._routes if route.when is None or route.when(record))
        if route not in self._loaded:
            if route.notice:
                logger.warning(route.notice)
            self._loaded[route] = self._make(route)
        return self._loaded[route]

    def usual_pipeline(self, **settings: Any) -> RecordPipeline:
        """The pipeline of the usual route, which hands on the records that go another way."""
        usual = self._routes[-1]
        self._loaded[usual] = self._make(usual, fallback=self.pipeline_for, **settings)
        return self._loaded[usual]

    def beside(self, method: str) -> "Router":
        """The router of a method's own models, which shares this one's device and checker."""
        other = Router(method, device=self.device)
        other._reviewer = self._reviewer
        return other

    @cached_property
    def _selector(self) -> Any:
        return load_extractor(self.extractor, device=self.device)

    @cached_property
    def _reviewer(self) -> Reviewer:
        return Reviewer(self.checker, self.device)

    def _make(self, route: Route, **settings: Any) -> RecordPipeline:
        if route.method == "check":
            if self.model is not None:
                raise ValueError("The check method writes nothing, so it takes a checker and no model.")
            return CheckPipeline(self._reviewer, **settings)
        parts: dict[str, Any] = {"selector": self._selector, "checker": self._reviewer}
        model, processor = self._load(route.model)
        method = MODEL_TYPES[model.config.model_type].method
        if route.method not in (None, method):
            raise ValueError(f"This model serves the {method} method, not the {route.method} one.")
        loading.set_precision(model, self.precision, as_saved=_is_name(route.model), brief=self.brief)
        if method == "abstractive":
            parts["guided"] = self.extractor is not None
        elif method == "extractive":
            shortener = cache(Router("headline", device=self.device).usual_pipeline)
            parts["compressor"] = partial(_shorten, shortener)
            if self.extractor is None:
                reranks = model.config.model_type == "match_sum"  # it needs a first stage
                parts["selector"] = model_selector(model, processor) if reranks else None
        pipeline = PIPELINES[method](model, processor, device=self.device, **parts, **settings)
        pipeline.stands_in = route.notice is not None
        return pipeline

    def _load(self, model: Any) -> tuple[Any, Any]:
        if _is_name(model):
            where: dict[str, Any] = {"revision": self.revision, "token": self.token}
            return loading.load(model, self.device, **{k: v for k, v in where.items() if v is not None})
        if model.config.model_type not in MODEL_TYPES:
            raise ValueError(
                f"A {model.config.model_type} model is not gistkit's: give its name, or convert it."
            )
        if not (self.processor or model.name_or_path):
            raise ValueError("This model was not loaded from a folder, so give its processor too.")
        return loading.place(model, self.device), self.processor or loading.processor_of(model, self.token)


def _is_name(model: Any) -> bool:
    return isinstance(model, str | os.PathLike | None)


def _shorten(shortener: Callable[[], Any], record: Record, indices: list[int]) -> list[dict[str, Any]]:
    return shortener().shorten(record, indices)
