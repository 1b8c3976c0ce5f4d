"""A bounded queue, and the one thread that takes batches from it. The models are only ever used there."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

T = TypeVar("T")

GATHER_SECONDS = 0.02  # How long an idle worker waits for more jobs to join the first.


class QueueFullError(Exception):
    """The jobs were not accepted."""


class Batcher(Generic[T]):
    """Gives `work` the oldest job, with those that have an equal `key`, up to `size` at a time.

    `work` returns an outcome for each. One that is an exception is raised by that job's future.
    """

    def __init__(
        self, work: Callable[[list[T]], Sequence[Any]], key: Callable[[T], Any], size: int, capacity: int
    ) -> None:
        self.work, self.key, self.size, self.capacity = work, key, size, capacity
        self._waiting: dict[Future[Any], T] = {}
        self._running, self._closed = 0, False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="gistkit-batches", daemon=True)
        self._thread.start()

    @property
    def pending(self) -> int:
        return len(self._waiting) + self._running

    def submit(self, jobs: Sequence[T]) -> list[Future[Any]]:
        """Accept all of the jobs or none. A future that is cancelled gives up its place."""
        futures: list[Future[Any]] = [Future() for _ in jobs]
        with self._changed:
            if self._closed or self.pending + len(jobs) > self.capacity:
                raise QueueFullError
            for future, job in zip(futures, jobs, strict=True):
                future.add_done_callback(self._forget)
                self._waiting[future] = job
            self._changed.notify()
        return futures

    def close(self) -> None:
        """Finish what was accepted."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _forget(self, future: Future[Any]) -> None:
        with self._changed:
            self._waiting.pop(future, None)

    def _serve(self) -> None:
        while not self._closed or self._waiting:
            batch = self._take()
            try:
                outcomes = self.work([*batch.values()]) if batch else []
            except Exception as error:  # The next batch must still be served.
                outcomes = [error] * len(batch)
            self._running = 0
            for future, outcome in zip(batch, outcomes, strict=True):
                (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)

    def _take(self) -> dict[Future[Any], T]:
        with self._changed:
            if not self._waiting:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                self._changed.wait_for(lambda: len(self._waiting) >= self.size, GATHER_SECONDS)
            keys = {future: self.key(job) for future, job in self._waiting.items()}
            alike = [future for future, key in keys.items() if key == next(iter(keys.values()))]
            taken = {future: self._waiting.pop(future) for future in alike[: self.size]}
            batch = {future: job for future, job in taken.items() if future.set_running_or_notify_cancel()}
            self._running = len(batch)
            return batch
