"""What is refused on its headers alone, before any of the body is read."""

import hmac
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gistkit.prediction import json_line

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
BUSY = "The server's queue is full: try again in a moment."
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


@dataclass(frozen=True)
class Rules:
    """`hosts` are the names that the server answers to, or None for any. `key` is asked of each POST."""

    hosts: tuple[str, ...] | None = LOOPBACK_HOSTS
    key: str | None = field(default=None, repr=False)
    max_megabytes: int = 25

    def __post_init__(self) -> None:
        if self.key is not None and not (self.key and all("!" <= letter <= "~" for letter in self.key)):
            raise ValueError("The key must be ASCII letters, digits or signs, without spaces.")

    @property
    def max_bytes(self) -> int:
        return self.max_megabytes << 20

    @property
    def too_large(self) -> str:
        return f"The request is over the server's limit of {self.max_megabytes} MB."


def as_json(value: Any, status: int = 200) -> Response:
    """Unlike FastAPI's own, this can write the halves of surrogate pairs that a document may hold."""
    return Response(json_line(value), status, _HEADERS.get(status), "application/json")


def refusal(status: int, message: str) -> Response:
    return as_json({"error": message}, status)


class Guard:
    """Any page in the user's browser can send to a local server, so its Host and Origin must be our own.

    At most `capacity` bodies are held at once.
    """

    def __init__(self, app: ASGIApp, rules: Rules, capacity: int) -> None:
        self.app, self.rules, self.free = app, rules, capacity

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        posts = scope.get("method") == "POST"
        if scope["type"] == "http" and (refused := self._refusal(Headers(scope=scope), posts)):
            await refused(scope, receive, send)
            return
        self.free -= posts
        try:
            await self.app(scope, receive, send)
        finally:
            self.free += posts

    def _refusal(self, headers: Headers, posts: bool) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name, _, port = host.rpartition(":")
        if self.rules.hosts is not None and (name if port.isdigit() else host) not in self.rules.hosts:
            return refusal(403, f"The Host {host[:100]!r} is not this server's. --allow-host adds a name.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(
                403, f"The Origin {origin[:100]!r} is another site's, which may not call this one."
            )
        if not posts:
            return None
        if not self._has_key(headers.get("authorization", "")):
            return refusal(401, "The key is missing or wrong: send it as `Authorization: Bearer KEY`.")
        if int(headers.get("content-length", 0)) > self.rules.max_bytes:
            return refusal(413, self.rules.too_large)
        return None if self.free else refusal(503, BUSY)

    def _has_key(self, authorization: str) -> bool:
        if self.rules.key is None:
            return True
        scheme, _, key = authorization.partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(
            key.strip().encode(), self.rules.key.encode()
        )
