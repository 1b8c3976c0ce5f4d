"""The server's routes."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Form, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, Response
from fastapi.security import HTTPBearer
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from gistkit.results import Result

from . import errors, form
from .card_stream import CardStream
from .guard import Guard, Rules, as_json
from .schema import Health, Parameters, Refusal, Task
from .service import Job, Service, at_index

_REFUSALS = {
    400: "An input or an option is refused.",
    401: "The key is missing or wrong.",
    403: "The Host or the Origin is foreign.",
    408: "The upload stalled.",
    413: "The body is too large, or has too many inputs.",
    415: "The body is not sent as JSON.",
    422: "The body does not have this form.",
    502: "A model or an endpoint could not be reached.",
    503: "The queue is full.",
}


def create_app(service: Service, rules: Rules | None = None) -> FastAPI:
    """The ASGI application. It closes the service's queue when it shuts down."""
    rules, capacity = rules or Rules(), service.queue.capacity

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(service.queue.close)

    app = FastAPI(
        title="gistkit",
        summary="Summarization that you can steer and check.",
        version=version("gistkit"),
        lifespan=lifespan,
        exception_handlers=errors.handlers(rules),
        form_limits={"max_part_size": rules.max_bytes},
        docs_url=None,  # Both of these pages load scripts from elsewhere.
        redoc_url=None,
    )

    @app.get("/health")
    async def health() -> Health:
        return Health(pending=service.queue.pending)

    @app.post(
        "/",
        response_model=list[Result],
        responses={status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()},
        # The guard checks the key. This only declares it.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if rules.key else [],
    )
    async def summarize(task: Task, caller: Request) -> Response:
        """One result for each input, in order."""
        inputs = task.inputs if isinstance(task.inputs, list) else [task.inputs]
        if not inputs:
            raise ValueError("There is no text to summarize: inputs is an empty list.")
        if len(inputs) > capacity:
            raise HTTPException(413, f"The request has {len(inputs):,} inputs, over the limit of {capacity}.")
        parameters = task.parameters or Parameters()
        jobs = await run_in_threadpool(service.jobs, inputs, parameters.options())
        return await run_in_threadpool(as_json, await _results(service, jobs, caller))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(form.page(service, rules), headers=form.HEADERS)

    @app.post("/card", include_in_schema=False)
    async def card(filled: Annotated[form.Filled, Form()]) -> Response:
        job = await run_in_threadpool(filled.job, service)
        return CardStream(service, job, rules)

    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=rules.max_bytes)  # for an unstated length
    app.add_middleware(Guard, rules=rules, capacity=capacity)
    return app


async def _results(service: Service, jobs: Sequence[Job], caller: Request) -> list[Result]:
    """Jobs that still wait are dropped if one of them is refused, or if their caller leaves."""
    futures = [*map(asyncio.wrap_future, service.queue.submit(jobs))]
    left: asyncio.Future[Any] = asyncio.ensure_future(caller.receive())  # The body was read: only that comes.
    try:
        for index, future in enumerate(futures):
            await asyncio.wait([future, left], return_when=asyncio.FIRST_COMPLETED)
            if not future.done():
                raise HTTPException(499, "The caller has left.")
            if isinstance(error := future.exception(), ValueError):
                raise at_index(error, index, len(jobs))
            if error:
                raise error
        return [future.result() for future in futures]
    finally:
        for future in (left, *futures):
            future.cancel()
