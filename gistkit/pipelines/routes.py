"""The one table of which method and model a record goes to, when the user names no model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from gistkit.modeling.catalog import CONVERSATION_WRITER
from gistkit.modeling.loading import DEFAULT_MODEL
from gistkit.records import Record
from gistkit.request import Request
from gistkit.selection.extractors import KEY_SENTENCES, QUERY_SCORER, needs_query_scorer
from gistkit.tokenization.languages import can_read
from gistkit.writing.search import is_search_option

DIGEST = "digest"  # Selection by kind of text, which needs no model.

CHINESE_NOTICE = "The text is Chinese, which the default writer cannot read: using the extractive method."
FOREIGN_NOTICE = (
    "The text is not in English, and the default writers read no other: using the extractive method."
)

Condition = Callable[[Record, Request], bool]


@dataclass(frozen=True)
class Route:
    """Where a record goes `when` it meets a condition.

    Args:
        stands_in: It takes the place of a writer, and so passes over the options that only a writer has.
        named: Its model is the one that the user named.
    """

    method: str | None
    model: Any
    when: Condition | None = None
    notice: str | None = None
    stands_in: bool = False
    named: bool = False

    def adapt(self, request: Request) -> Request:
        """The request as this route's method gets it."""
        if not self.stands_in:
            return request
        search = {name: value for name, value in request.search.items() if not is_search_option(name)}
        return replace(request, search=search, guidance_strength=None, truncation=None)


def _foreign(record: Record, request: Request) -> bool:
    return not can_read(["en"], record.text, record.language)


def _digested(record: Record, request: Request) -> bool:
    return record.kind in ("report", "reviews", "thread") and not record.query and not request.newest_first


def _plain(kind: str, *, query: bool = False) -> Condition:
    """Text of this kind, of which nothing is asked that only the guided model can give."""

    def when(record: Record, request: Request) -> bool:
        steered = record.guidance or request.guidance_strength is not None or (record.query and not query)
        return record.kind == kind and not (steered or request.search or request.truncation)

    return when


def _digest(kind: str, notice: str) -> Route:
    return Route(
        "extractive", DIGEST, _plain(kind), f"{notice} --method abstractive writes instead.", stands_in=True
    )


_CONVERSATION = Route(
    "abstractive",
    CONVERSATION_WRITER.name,
    lambda record, request: (
        _plain("conversation", query=True)(record, request) and not _foreign(record, request)
    ),
    f"This is a conversation, so {CONVERSATION_WRITER.name} writes its summary.",
)

#: For the method that is asked, where an English news article goes.
USUAL: dict[str | None, Route] = {
    None: Route("abstractive", DEFAULT_MODEL),
    "abstractive": Route("abstractive", DEFAULT_MODEL),
    "extractive": Route("extractive", KEY_SENTENCES),
    "headline": Route("headline", "headline"),
    "check": Route("check", None),
}

#: For the method that is asked: a record takes the first route that it meets, and whose model can be had.
ROUTES: dict[str | None, list[Route]] = {
    None: [
        Route("extractive", DIGEST, lambda r, q: _digested(r, q) and _foreign(r, q), FOREIGN_NOTICE, True),
        Route("extractive", QUERY_SCORER, lambda record, request: record.is_chinese, CHINESE_NOTICE, True),
        Route("extractive", QUERY_SCORER, _foreign, FOREIGN_NOTICE, True),
        _digest("report", "This is a long document, so its key sentences are picked from all of it."),
        _digest("thread", "This is mail, so the sentences are picked that say how things stand now."),
        _digest(
            "reviews", "These are reviews, so the sentences are picked that most agree with, and some differ."
        ),
        _CONVERSATION,
        USUAL[None],
        # These are reached only if that model cannot be fetched.
        Route("extractive", KEY_SENTENCES, lambda r, q: not r.query, stands_in=True),
        Route("extractive", QUERY_SCORER, lambda r, q: bool(r.query), stands_in=True),
        Route("extractive", DIGEST, lambda r, q: not r.query, stands_in=True),
    ],
    "abstractive": [_CONVERSATION, USUAL["abstractive"]],
    "extractive": [
        Route("extractive", DIGEST, _digested),
        Route("extractive", QUERY_SCORER, lambda record, request: needs_query_scorer(record)),
        USUAL["extractive"],
    ],
    "headline": [USUAL["headline"]],
    "check": [USUAL["check"]],
}


def routes_for(method: str | None, extractor: Any = None) -> list[Route]:
    """An extractor that is named picks for every record, or guides the guided model where that can read."""
    if extractor is None:
        return ROUTES[method]
    foreign = [route for route in ROUTES[method] if route.model == QUERY_SCORER and route.notice]
    return [*foreign, USUAL[method]]
