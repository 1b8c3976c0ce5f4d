"""Sends each record to the pipeline that suits it, and loads only the models that are needed."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .pipelining import CHINESE_NOTICE, is_chinese_record, pipeline
from .tokenization.languages import can_read
from .tokenization.records import Record, parse_record

logger = logging.getLogger("gistkit")

Route = tuple[str | None, str | None]  # a method and a model


@dataclass
class Router:
    """Takes the arguments of `gistkit.pipeline`, and is called as its result is."""

    method: str | None = None
    model: str | None = None
    precision: str = "float32"
    device: str | None = None
    extractor: str | None = None
    brief: bool = False
    _pipelines: dict[Route, Any] = field(default_factory=dict, init=False)

    def __call__(self, records: Sequence[Any], **options: Any) -> list[dict[str, Any]]:
        """One result a record. A record that is refused raises ValueError before any is summarized."""
        reading = {name: options.pop(name, None) for name in ("query", "guidance", "language")}
        options = {name: value for name, value in options.items() if value is not False}
        parsed = [parse_record(record, **reading) for record in records]
        groups: dict[Route, list[int]] = defaultdict(list)
        for number, record in enumerate(parsed):
            route = self._route(record)
            self._pipeline(route).check(record)
            groups[route].append(number)
        results: dict[int, dict[str, Any]] = {}
        for route, numbers in groups.items():
            found = self._pipeline(route)([parsed[number] for number in numbers], **options)
            results.update(zip(numbers, found, strict=True))
        return [results[number] for number in range(len(parsed))]

    def _route(self, record: Record) -> Route:
        if self.model is not None or self.method not in (None, "extractive"):
            return self.method, self.model
        if self.method is None and not is_chinese_record(record):
            return "abstractive", None
        if self.extractor or (not record.query and can_read(["en"], record.text, record.language)):
            return "extractive", None
        return "extractive", "query-scorer"

    def _pipeline(self, route: Route) -> Any:
        if route not in self._pipelines:
            if self.method is None and route[0] == "extractive":
                logger.warning(CHINESE_NOTICE)
            self._pipelines[route] = pipeline(
                *route, self.precision, device=self.device, extractor=self.extractor, brief=self.brief
            )
        return self._pipelines[route]
