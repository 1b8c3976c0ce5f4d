"""Routers whose models are stand-ins."""

from functools import partial
from types import SimpleNamespace

import gistkit
from gistkit.pipelines.method import Method
from gistkit.pipelines.routing import Router
from gistkit.pipelines.shortening import select_and_shorten
from gistkit.request import Request


def picking(selector, shorten=None, /, **defaults):
    """A pipeline that picks with this selector, and shortens with `shorten(record, indices)`."""
    summarize = gistkit.pipeline("extractive", extractor="lead", **defaults)
    summarize.router.models.selector = selector
    summarize.router.usual_method().shortener = partial(
        select_and_shorten, lambda: SimpleNamespace(shorten=shorten)
    )
    return summarize


def running(summarize, batch_size=8):
    """`Router.run`, with `summarize` as the method. That takes a batch of rows, each an id and a document."""

    class Given(Method):
        name = "headline"

        def run(self, records, request):
            return summarize([{"id": record.id, "document": record.text} for record in records])

    router = Router("headline", device="cpu")
    router.models.method = lambda route: Given()
    return partial(router.run, request=Request(), batch_size=batch_size)
