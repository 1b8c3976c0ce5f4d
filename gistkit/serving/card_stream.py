"""The answer to the form: lines of JSON with the draft as it is written, and then the card or the error."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from gistkit.display import render_card
from gistkit.prediction import json_line

from .errors import refusal_for
from .form import HEADERS
from .guard import Rules
from .service import Job, Service

UPDATE_SECONDS = 0.25


class CardStream(StreamingResponse):
    """A full queue refuses the job at once. If its caller leaves while it waits, it is dropped."""

    def __init__(self, service: Service, job: Job, rules: Rules) -> None:
        self._queue, self._record, self._rules = service.queue, job.record, rules
        self._stage = self._draft = ""
        [future] = service.queue.submit([replace(job, watcher=self._watch)])
        self._result = asyncio.wrap_future(future)
        headers = HEADERS | {"X-Accel-Buffering": "no"}  # nginx would hold the lines back
        super().__init__(self._lines(), headers=headers, media_type="application/x-ndjson")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._result.cancel()

    def _watch(self, stage: str, draft: str) -> None:
        # The stage of loading names the model, which may be a path on the server.
        self._stage, self._draft = stage.split()[0].rstrip(","), draft or self._draft

    async def _lines(self) -> AsyncIterator[str | bytes]:
        while not self._result.done():
            others = max(0, self._queue.pending - 1)
            yield json_line({"stage": self._stage, "draft": self._draft, "others": others}) + "\n"
            await asyncio.wait([self._result], timeout=UPDATE_SECONDS)
        try:
            result = self._result.result()
            picks = result["method"] in ("abstractive", "extractive")
            card = await run_in_threadpool(render_card, result, self._record, picks=picks)
            yield json_line({"card": card}) + "\n"
        except Exception as error:
            refusal = refusal_for(error, self._rules)
            yield bytes(refusal.body) + b"\n"
            if refusal.status_code == 500:
                raise
