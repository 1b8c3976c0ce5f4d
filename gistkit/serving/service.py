"""The models behind the server: from a request's inputs to jobs, and from a batch of jobs to results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from gistkit.pipelines.base import RecordPipeline, logger, run_in_batches
from gistkit.pipelines.routing import PIPELINES, Router
from gistkit.prediction import summarize_apart
from gistkit.records import Record, Request, Result

from .batching import Batcher

MOST_GUIDANCE = 100  # sentences. Each is searched for in the whole text.
_SAMPLE = {
    "document": "The bridge will close on Monday for repairs. Buses will take Canal Road meanwhile.",
    "summary": "The bridge is to be repaired.",
}


@dataclass(frozen=True)
class Job:
    record: Record
    request: Request
    method: str | None = None

    @property
    def shared(self) -> Request:
        """The request, less what the record holds of it. Jobs that differ only in that share a batch."""
        return replace(self.request, query=None, guidance=None, language=None)


class Service:
    """Summarizes with `router`'s models. `defaults` are the options of a request that leaves them out.

    At most `capacity` inputs are accepted at a time.
    """

    def __init__(
        self, router: Router, defaults: Request | None = None, batch_size: int = 8, capacity: int = 64
    ) -> None:
        self.router, self.defaults = router, defaults or Request()
        self.queue = Batcher[Job](
            partial(summarize_apart, self._run), lambda job: (job.method, job.shared), batch_size, capacity
        )
        self._beside = cache(router.beside)

    def warm(self) -> None:
        """Load the usual models, and refuse defaults that they do not take. Call it before any job."""
        [job] = self.jobs([_SAMPLE], {})
        self._pipeline(job).check_request(job.request)
        try:
            self._run([job])
        except ValueError as error:  # The model may be for another language.
            logger.warning(f"A short English text was tried, and refused. {error}")

    def jobs(self, inputs: Sequence[Any], options: Mapping[str, Any], method: str | None = None) -> list[Job]:
        """A job for each text or record. A text is never taken for the name of a file."""
        defaults = self.defaults.given()
        if method not in (None, "abstractive", self.router.method):
            defaults = {name: value for name, value in defaults.items() if name in PIPELINES[method].options}
        request, jobs = Request.of(**{**defaults, **options}), []
        for index, value in enumerate(inputs):
            try:
                record = request.read(value)
                if len(record.guidance) > MOST_GUIDANCE:
                    raise ValueError(f"The guidance is over the limit of {MOST_GUIDANCE} sentences.")
            except ValueError as error:
                raise at_index(error, index, len(inputs)) from None
            jobs.append(Job(record, request, method))
        return jobs

    def _run(self, jobs: Sequence[Job]) -> list[Result]:
        pipelines = {id(job.record): self._pipeline(job) for job in jobs}
        for job in jobs:
            pipelines[id(job.record)].check_request(job.request)
        records = [job.record for job in jobs]
        return run_in_batches(records, jobs[0].shared, lambda record: pipelines[id(record)], len(jobs))

    def _pipeline(self, job: Job) -> RecordPipeline:
        """The server's own or, for another method, a bundled model. No request makes it fetch a writer."""
        method, record = job.method, job.record
        named = self.router.model is not None and method != "check"  # Its method is known once it is loaded.
        if named or method in (None, "abstractive", self.router.method):
            own = self.router.pipeline_for(record, job.request, written=method == "abstractive")
            if method in (None, own.method):
                return own
        if method == "abstractive":
            raise ValueError("This server has no model that writes a summary of this text.")
        return self._beside(method).pipeline_for(record, job.request)


def at_index(error: ValueError, index: int, count: int) -> ValueError:
    return ValueError(f"The input at index {index}: {error}") if count > 1 else error
