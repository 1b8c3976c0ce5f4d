"""The models behind the server: from a request's inputs to jobs, and from a batch of jobs to results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gistkit.modeling.progress import Watcher, watching
from gistkit.pipelines.method import logger
from gistkit.pipelines.routing import Router
from gistkit.records import Record
from gistkit.request import OptionError, Request
from gistkit.results import Result, in_order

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
    watcher: Watcher | None = None  # It hears of the draft, so a job that has one runs by itself.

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
        self.queue = Batcher[Job](self._run, lambda job: (job.shared, job.watcher), batch_size, capacity)

    def warm(self) -> None:
        """Load the usual models, and refuse defaults that they do not take. Call it before any job."""
        self.router.usual_method()
        [result] = self._run(self.jobs([_SAMPLE], {}))
        if isinstance(result, OptionError):
            raise result
        if isinstance(result, Exception):  # The model may be for another language.
            logger.warning(f"A short English text was tried, and refused. {result}")

    def jobs(self, inputs: Sequence[Any], options: Mapping[str, Any]) -> list[Job]:
        """A job for each text or record. A text is never taken for the name of a file."""
        request, jobs = self.router.request(self.defaults, options), []
        for index, value in enumerate(inputs):
            try:
                record = request.read(value)
                if len(record.guidance) > MOST_GUIDANCE:
                    raise ValueError(f"The guidance is over the limit of {MOST_GUIDANCE} sentences.")
            except ValueError as error:
                raise at_index(error, index, len(inputs)) from None
            jobs.append(Job(record, request))
        return jobs

    def _run(self, jobs: Sequence[Job]) -> list[Result | Exception]:
        request, router = jobs[0].shared, self.router
        # No request may make a server that was started to pick sentences fetch a writer.
        is_fixed = router.method is not None or router.model is not None
        if request.method == "abstractive" and is_fixed and router.usual_method().name != "abstractive":
            raise ValueError("This server has no model that writes a summary of this text.")
        with watching(jobs[0].watcher):
            outcomes = router.run([job.record for job in jobs], request, batch_size=len(jobs))
            return [outcome.result for outcome in in_order(outcomes)]


def at_index(error: ValueError, index: int, count: int) -> ValueError:
    return ValueError(f"The input at index {index}: {error}") if count > 1 else error
