"""What is refused on its headers alone, before any of the body is read."""

import asyncio
import hmac
import ipaddress
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gistkit.prediction import json_line

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
STALL_SECONDS = 60  # An upload that sends nothing for this long loses its place.
BUSY = "The server's queue is full: try again in a moment."
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


@dataclass(frozen=True)
class Rules:
    """The server answers to any address, and to the names in `hosts` (None is all). A POST needs `key`."""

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
            await self.app(scope, _with_timeout(receive), send)
        finally:
            self.free += posts

    def _refusal(self, headers: Headers, posts: bool) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if self.rules.hosts is not None and not _is_own_host(host, self.rules.hosts):
            return refusal(403, f"The Host {host[:100]!r} is not this server's. --allow-host adds a name.")
        if origin is not None and not _is_own_origin(origin.lower(), host, headers.get("sec-fetch-site")):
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


def _without_port(host: str) -> str:
    name, _, port = host.rpartition(":")
    return name if port.isdigit() else host


def _is_own_host(host: str, names: tuple[str, ...]) -> bool:
    """Another site can point its name at this server. It cannot do that with an address."""
    try:
        ipaddress.ip_address(_without_port(host).strip("[]"))
    except ValueError:
        return _without_port(host) in (_without_port(name.lower()) for name in names)
    return True


def _is_own_origin(origin: str, host: str, fetch_site: str | None) -> bool:
    """A proxy may drop the Host's port. The name then decides, unless the browser says that ports differ."""
    site = origin.partition("://")[2]
    return site == host or (_without_port(site) == host and fetch_site in (None, "same-origin"))


def _with_timeout(receive: Receive) -> Receive:
    uploading = True

    async def receive_in_time() -> Message:
        nonlocal uploading
        try:
            async with asyncio.timeout(STALL_SECONDS if uploading else None):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "The upload stalled.", {"Connection": "close"}) from None
        uploading = message.get("more_body", False)
        return message

    return receive_in_time
