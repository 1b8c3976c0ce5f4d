"""Runs a parser in a second process, which is stopped if it takes too much time or memory.

A small file can be expensive to parse: a PDF of a kilobyte can draw a form within a form a billion
times, and a workbook with two cells, far apart, asks for a grid of many gigabytes. Native code cannot be
interrupted, and may crash. The process is kept for the next file, since starting it is slow.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

#: The processor time for a file, and what each megabyte that it has on disk adds.
BASE_SECONDS = 10.0
SECONDS_A_MEGABYTE = 3.0
MAX_MEMORY = 2 << 30
_POLL_SECONDS = 0.02
_START = f"from {__name__} import serve; serve()"

T = TypeVar("T")


class UnreadableError(Exception):
    """Why a file's text cannot be had, in words that follow the file's name."""


def isolated(function: Callable[..., T], *arguments: Any, size: int) -> T:
    """`function(*arguments)`, within the limits for a file of `size` bytes."""
    process = os.getpid()  # A forked process must not share its parent's pipes.
    with _locks.setdefault(process, threading.Lock()):
        worker = _workers.get(process)
        if worker is None or worker.process.poll() is not None:
            _stop()
            worker = _workers[process] = _Worker()
        try:
            value, error = worker.call(function, arguments, BASE_SECONDS + SECONDS_A_MEGABYTE * size / 1e6)
        except BaseException:
            _stop()
            raise
        if worker.watched.memory_info().rss > MAX_MEMORY / 8:
            _stop()
    if error:
        raise error
    return value


class _Worker:
    def __init__(self) -> None:
        import psutil

        environment = {"GISTKIT_LAZY_IMPORT": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **environment},
        )
        try:
            # On Windows, a virtual environment's Python is a launcher, and another process does the work.
            self.watched = psutil.Process(self._receive())
        except (EOFError, pickle.UnpicklingError) as error:
            raise OSError(f"{sys.executable} could not start gistkit's process for reading files.") from error

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        import psutil

        replies = []

        def exchange() -> None:
            nonlocal seconds
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):  # the process has ended
                pickle.dump((function, arguments, seconds), self.process.stdin)
                self.process.stdin.flush()
                while isinstance(reply := self._receive(), float):  # from `allow_more_time`
                    seconds += reply
                replies.append(reply)

        start = self._seconds()
        thread = threading.Thread(target=exchange, daemon=True)
        thread.start()
        with suppress(psutil.NoSuchProcess):
            while thread.is_alive():
                if self._seconds() > start + seconds:
                    raise UnreadableError(f"takes over the limit of {seconds:.0f} seconds to read: split it")
                if self.watched.memory_info().rss > MAX_MEMORY:
                    raise UnreadableError(
                        f"takes over the limit of {MAX_MEMORY / 2**30:g} GB to read: split it"
                    )
                thread.join(_POLL_SECONDS)
        if not replies:
            raise UnreadableError("is damaged, or over the limit of memory: its parser stopped")
        return replies[0]

    def _receive(self) -> Any:
        return pickle.load(self.process.stdout)

    def _seconds(self) -> float:
        times = self.watched.cpu_times()
        return times.user + times.system

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                pipe.close()


_workers: dict[int, _Worker] = {}
_replies: list[Any] = []  # In the second process, its pipe to the first.
_locks: dict[int, threading.Lock] = {}


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        worker.stop()


def allow_more_time(seconds: float) -> None:
    """Called by a parser, before work that the file's size does not foretell, such as OCR of a page."""
    for pipe in _replies:
        pickle.dump(float(seconds), pipe)
        pipe.flush()
        faulthandler.dump_traceback_later(20 * (BASE_SECONDS + seconds), exit=True)


def serve() -> None:
    """The second process: answers each call with its value and its error, until the pipe closes."""
    replies = os.fdopen(os.dup(1), "wb")
    _replies.append(replies)
    os.dup2(2, 1)  # What a parser prints must not get among the replies.
    reply: Any = os.getpid()
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        reply = None
        try:
            function, arguments, seconds = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        faulthandler.dump_traceback_later(20 * seconds, exit=True)  # in case the watcher is killed
        try:
            reply = function(*arguments), None
        except Exception as error:
            reply = None, error
        faulthandler.cancel_dump_traceback_later()
