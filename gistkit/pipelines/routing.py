"""The one object behind the command line, `predict`, the server and `gistkit.pipeline`."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import torch
from transformers import PreTrainedModel

from gistkit.grounding.judges import Judge, ServedModel
from gistkit.grounding.loading import ENDPOINT
from gistkit.kinds import kind_of, prepare
from gistkit.modeling import loading
from gistkit.reading import with_files_read, with_origin
from gistkit.records import Record, check_counts
from gistkit.request import MethodName, Request
from gistkit.results import Outcome, Result, Row, all_supported
from gistkit.templates import load_template
from gistkit.writing.endpoint import Endpoint

from .abstractive import Abstractive
from .chatting import Chatting
from .check import Check
from .extractive import Extractive
from .guides import with_uncovered
from .headline import Headline
from .method import Method, logger
from .models import Models, Name
from .routes import FOREIGN_NOTICE, USUAL, Route, routes_for
from .sections import run_in_sections

METHODS = {method.name: method for method in (Abstractive, Extractive, Headline, Check)}
TEMPLATE_WORDS = 80  # A shorter summary has no sections unless they are asked for.
WINDOW_CHARACTERS = 5_000_000  # A window of rows ends here, which bounds the memory.


@dataclass(frozen=True)
class _Job(Generic[Row]):
    number: int
    row: Row
    record: Record


class Router:
    """Sends each record along its route. It takes the arguments of `gistkit.pipeline`."""

    def __init__(
        self,
        method: MethodName | None = None,
        model: Name | PreTrainedModel | None = None,
        precision: str = "auto",
        *,
        device: torch.device | str | int | None = None,
        extractor: Name | None = None,
        processor: Any = None,
        brief: bool = False,
        checker: Judge | Name | None = None,
        revision: str | None = None,
        token: str | bool | None = None,
        endpoint: str | None = None,
    ) -> None:
        self.method, self.extractor = Request(method).method, extractor
        self.model = os.fspath(model) if isinstance(model, os.PathLike) else model
        self.device = loading.choose_device(
            getattr(model, "device", None) if device is None else device, precision
        )
        server = None if endpoint is None else Endpoint(endpoint, self.model)
        if method == "check" and model is not None and not server:
            raise ValueError("The check method writes nothing, so it takes a checker and no model.")
        if method == "check" and server and checker not in (None, ENDPOINT):
            raise ValueError("The check method takes a checker or an endpoint, not both.")
        self._checks_all = checker is not None
        if server and (checker == ENDPOINT or method == "check"):
            checker = ServedModel(server)
        where = {
            name: value for name, value in {"revision": revision, "token": token}.items() if value is not None
        }
        self.models = Models(self.device, precision, brief, extractor, checker, server, processor, where)
        is_named = method != "check" and (model is not None or endpoint is not None)
        self._named = Route(method, self.model, named=True) if is_named else None
        self._missing: set[Route] = set()
        self._announced: set[Route] = set()

    def run(
        self,
        rows: Iterable[Row],
        request: Request,
        *,
        read: Callable[[Row], Any] = lambda row: row,
        batch_size: int = 8,
        window: int | None = None,
    ) -> Iterator[Outcome[Row]]:
        """An outcome for each row, as it is finished. `read` gives a row's text, record or `Path`.

        Rows are taken `window` batches at a time, or all at once. Within a window, refused rows come first,
        and the others are batched by route and length. A failure that no row caused is raised.
        """
        check_counts(batch_size=batch_size)
        if request.template:
            load_template(request.template)  # A bad one is refused before any row is read.
        waiting: list[_Job[Row]] = []
        taken = characters = 0
        for number, row in enumerate(rows):
            try:
                waiting.append(_Job(number, row, prepare(request.read(with_files_read(read(row))))))
                characters += len(waiting[-1].record.text)
            except (ValueError, OSError) as error:
                yield Outcome(number, row, None, error)
            taken += 1
            if window and (taken == window * batch_size or characters >= WINDOW_CHARACTERS):
                yield from self._run_window(waiting, request, batch_size)
                waiting, taken, characters = [], 0, 0
        yield from self._run_window(waiting, request, batch_size)

    def request(self, defaults: Request, options: Mapping[str, Any]) -> Request:
        """A call's options over the defaults. Another method gets only the defaults that it takes."""
        usual, given = defaults.given(), {name: v for name, v in options.items() if v is not None}
        method = Request(given.get("method")).method
        if method not in (None, "abstractive", self.method, defaults.method):
            usual = {name: value for name, value in usual.items() if name in METHODS[str(method)].options}
        return Request.of(**usual | given)

    def usual_method(self) -> Method:
        """The method of the model that was named, or else the one that an English news article goes to."""
        return self.models.method(self._named or USUAL[self.method])

    def _run_window(self, jobs: Sequence[_Job[Row]], request: Request, size: int) -> Iterator[Outcome[Row]]:
        routed: dict[Route, list[_Job[Row]]] = defaultdict(list)
        for job in jobs:
            route = self._route(job.record, request)
            try:
                self.models.method(route).check_request(route.adapt(request))
                self.models.method(route).check(job.record)
                routed[route].append(job)
            except ValueError as error:
                yield Outcome(job.number, job.row, job.record, error)
        batches = []
        for route, own in routed.items():
            own.sort(key=lambda job: -len(job.record.text))
            batches += [(route, own[start : start + size]) for start in range(0, len(own), size)]
        # The batch with the earliest row goes first, so that an output file can grow in order.
        for route, batch in sorted(batches, key=lambda pair: min(job.number for job in pair[1])):
            results = self._run_batch(
                self.models.method(route), [job.record for job in batch], route.adapt(request)
            )
            for job, result in zip(batch, results, strict=True):
                yield Outcome(job.number, job.row, job.record, result)

    def _run_batch(
        self, method: Method, records: list[Record], request: Request
    ) -> Iterator[Result | Exception]:
        """A batch that is refused, or that overflows the device, is tried again in halves."""
        failure: Exception
        try:
            results = self._summarize(method, records, request)
        except ValueError as error:
            failure = error
        except RuntimeError as error:
            if not (isinstance(error, torch.OutOfMemoryError) or "MPS backend out of memory" in str(error)):
                raise
            failure = MemoryError("The device ran out of memory: try another --precision or --device.")
        else:
            yield from results
            return
        if len(records) == 1:
            yield failure
            return
        for half in (records[: len(records) // 2], records[len(records) // 2 :]):
            yield from self._run_batch(method, half, request)

    @torch.no_grad()
    def _summarize(self, method: Method, records: list[Record], request: Request) -> list[Result]:
        found: dict[int, Result] = {}
        names = [_template_name(method, record, request) for record in records]
        for name in dict.fromkeys(names):
            template = load_template(name) if name else ()
            numbers = [number for number, own in enumerate(names) if own == name]
            alike = [records[number] for number in numbers]
            written = (
                run_in_sections(method, alike, request, template) if template else method.run(alike, request)
            )
            found.update(zip(numbers, written, strict=True))
        results = [found[number] for number in range(len(records))]
        asked = self._checks_all if request.check is None else request.check
        if asked and isinstance(method, Extractive | Headline):
            for record, result in zip(records, results, strict=True):
                result["sentences"] = self.models.checker.completed(record, result["sentences"])
                result["supported"] = all_supported(result["sentences"])
        if isinstance(method, Abstractive | Extractive):
            select = method.select if isinstance(method, Abstractive) and not method.guided else None
            results = [with_uncovered(*pair, select) for pair in zip(results, records, strict=True)]
        return [*map(with_origin, results, records)]

    def _route(self, record: Record, request: Request) -> Route:
        """The first route that the record meets, and whose model can be had. It is loaded on return."""
        method = request.method or self.method
        if self._named and method != "check" and method in (None, self.models.method(self._named).name):
            return self._named
        met = [one for one in routes_for(method, self.extractor) if not one.when or one.when(record, request)]
        if met[0].stands_in and met[0] not in self._announced:
            self._announced.add(met[0])
            logger.warning(FOREIGN_NOTICE)
        *preferred, last = met[:1] if method == "extractive" else met  # No other extractor would do.
        for route in (one for one in preferred if one not in self._missing):
            try:
                self.models.method(route)
                return route
            except OSError as error:
                self._missing.add(route)
                instead = (
                    "the summary is made of exact extracts" if last.stands_in else "the guided model writes"
                )
                logger.warning(f"{error} Without it, {instead}.")
        self.models.method(last)
        return last


def _template_name(method: Method, record: Record, request: Request) -> Name | None:
    """The one that is asked for. Where a writer is asked for nothing else, the kind of text may have one."""
    name = request.template
    is_free = not (record.query or request.instruction or request.sentences or request.style)
    is_roomy = (request.max_words or request.words or TEMPLATE_WORDS) >= TEMPLATE_WORDS
    follows = isinstance(method, Chatting) and not method.writer.is_trained
    if name is None and is_free and is_roomy and follows:
        name = kind_of(record).template(record)
    return name
