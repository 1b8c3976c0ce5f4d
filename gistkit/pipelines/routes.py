"""The one table of which method and model a record goes to, when the user names no model."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from gistkit.kinds import kind_of
from gistkit.modeling.loading import DEFAULT_MODEL
from gistkit.records import Record
from gistkit.request import Request
from gistkit.selection.extractors import KEY_SENTENCES, QUERY_SCORER, needs_query_scorer
from gistkit.templates import NO_TEMPLATE
from gistkit.tokenization.languages import can_read
from gistkit.writing.search import is_search_option

DIGEST = "digest"  # Selection by kind of text, which needs no model.
CHAT = "chat"  # The default chat writer, or the user's own in its place.
CHAT_LANGUAGES = ("en", "fr", "es", "de", "it", "pt", "zh")  # of the default one
ENDPOINT_VARIABLE, MODEL_VARIABLE = "GISTKIT_ENDPOINT", "GISTKIT_MODEL"
FOREIGN_NOTICE = "No default writer can read this language, so the summary is made of exact extracts."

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
    stands_in: bool = False
    named: bool = False

    def adapt(self, request: Request) -> Request:
        """The request as this route's method gets it."""
        if not self.stands_in:
            return request
        search = {name: value for name, value in request.search.items() if not is_search_option(name)}
        return replace(
            request,
            search=search,
            guidance_strength=None,
            truncation=None,
            instruction=None,
            summary_language=None,
        )


def _has_sections(request: Request) -> bool:
    return request.template not in (None, NO_TEMPLATE)


def _is_for_guided(record: Record, request: Request) -> bool:
    """English news, or any English text with an option that only the guided model has."""
    if request.instruction or request.summary_language or _has_sections(request):
        return False
    searched = request.search or request.truncation or request.guidance_strength is not None
    return bool(kind_of(record).is_guided or searched) and can_read(["en"], record.text, record.language)


def _chat_can_read(record: Record, request: Request) -> bool:
    is_own = os.environ.get(ENDPOINT_VARIABLE) or os.environ.get(MODEL_VARIABLE)
    return bool(is_own) or can_read(CHAT_LANGUAGES, record.text, record.language)


def _is_for_chat(record: Record, request: Request) -> bool:
    return not _is_for_guided(record, request) and _chat_can_read(record, request)


def _has_own_selector(record: Record, request: Request) -> bool:
    return bool(kind_of(record).select) and not (
        record.query or record.aspects or request.newest_first or _has_sections(request)
    )


def _needs_query_scorer(record: Record, request: Request) -> bool:
    return needs_query_scorer(record) or _has_sections(request)


#: For the method that is asked, where an English news article goes.
USUAL: dict[str | None, Route] = {
    None: Route("abstractive", DEFAULT_MODEL),
    "abstractive": Route("abstractive", DEFAULT_MODEL),
    "extractive": Route("extractive", KEY_SENTENCES),
    "headline": Route("headline", "headline"),
    "check": Route("check", None),
}

_CHAT = Route("abstractive", CHAT, _is_for_chat)
_EXTRACTS = [
    Route("extractive", DIGEST, _has_own_selector),
    Route("extractive", QUERY_SCORER, _needs_query_scorer),
    replace(USUAL["extractive"], when=lambda record, request: not _needs_query_scorer(record, request)),
]
# The last is reached only if a model cannot be fetched.
_IN_PLACE_OF_A_WRITER = [
    replace(route, stands_in=True)
    for route in (*_EXTRACTS, Route("extractive", DIGEST, lambda r, q: not (r.query or _has_sections(q))))
]

#: For the method that is asked: a record takes the first route that it meets, and whose model can be had.
ROUTES: dict[str | None, list[Route]] = {
    None: [replace(USUAL[None], when=_is_for_guided), _CHAT, *_IN_PLACE_OF_A_WRITER],
    "abstractive": [_CHAT, USUAL["abstractive"]],
    "extractive": _EXTRACTS,
    "headline": [USUAL["headline"]],
    "check": [USUAL["check"]],
}


def routes_for(method: str | None, extractor: Any = None) -> list[Route]:
    """An extractor that is named picks for every record, or guides the guided model where that can read."""
    if extractor is None:
        return ROUTES[method]
    if method is not None:
        return [USUAL[method]]
    return [
        Route(
            "extractive", QUERY_SCORER, lambda r, _: not can_read(["en"], r.text, r.language), stands_in=True
        ),
        USUAL[None],
    ]
