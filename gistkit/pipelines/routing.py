"""Sends each record along its route. The command line, the server and `gistkit.pipeline` all ask here."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from gistkit.kinds.preparing import with_kind
from gistkit.records import Record, Request, Result

from .base import RecordPipeline, run_in_batches
from .building import PIPELINES, Builder
from .routes import CHINESE_NOTICE as CHINESE_NOTICE
from .routes import Route, routes_for

logger = logging.getLogger("gistkit")


class Router(Builder):
    """Takes the arguments of `gistkit.pipeline`, and loads each model when a record first needs it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.method is not None and self.method not in PIPELINES:
            raise ValueError(f"Unknown method {self.method!r}: choose one of {', '.join(PIPELINES)}.")
        named = self.model is not None or self.endpoint is not None
        self._routes = [Route(self.method, self.model)] if named else routes_for(self.method, self.extractor)
        self._loaded: dict[Route, RecordPipeline] = {}
        self._missing: set[Route] = set()

    def __call__(self, records: Sequence[Any], batch_size: int = 8, **options: Any) -> list[Result]:
        """One result a record. A record that is refused raises ValueError before any is summarized."""
        request = Request.of(**options)
        pipeline_for = partial(self.pipeline_for, request=request)
        return run_in_batches([*map(request.read, records)], request, pipeline_for, batch_size)

    def pipeline_for(
        self, record: Record, request: Request | None = None, *, written: bool = False
    ) -> RecordPipeline:
        """With `written`, the routes that pick sentences are passed over, if there is one that writes."""
        record, request = with_kind(record) if len(self._routes) > 1 else record, request or Request()
        met = [route for route in self._routes if not route.when or route.when(record, request)]
        return self._first([route for route in met if written and route.method == "abstractive"] or met)

    def usual_pipeline(self, **settings: Any) -> RecordPipeline:
        """The pipeline of the usual route, which hands on the records that go another way."""
        usual = next(number for number, route in enumerate(self._routes) if route.when is None)
        return self._first(self._routes[usual:], route=self.pipeline_for, **settings)

    def beside(self, method: str) -> "Router":
        """The router of a method's own models, which shares this one's device and checker."""
        other = Router(method, device=self.device)
        other._reviewer = self._reviewer
        return other

    def _first(self, routes: Sequence[Route], /, **settings: Any) -> RecordPipeline:
        """The pipeline of the first route whose model can be had. A missing one is not tried again."""
        *preferred, last = routes[:1] if self.method == "extractive" else routes
        for route in preferred:
            try:
                if route not in self._missing:
                    return self._pipeline(route, settings)
            except OSError as error:
                self._missing.add(route)
                logger.warning(f"{error} The next best way to summarize is taken.")
        return self._pipeline(last, settings)

    def _pipeline(self, route: Route, settings: dict[str, Any]) -> RecordPipeline:
        if settings or route not in self._loaded:
            if route.notice:
                logger.warning(route.notice)
            self._loaded[route] = self.build(route, **settings)
        return self._loaded[route]
