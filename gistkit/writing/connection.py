"""HTTP to a chat server: the key, proxies, retries, and failures in words."""

import ipaddress
import os
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit, urlunsplit

import regex

if TYPE_CHECKING:
    from requests import PreparedRequest, Response

KEY, PATIENCE = "GISTKIT_API_KEY", "GISTKIT_TIMEOUT"
TIMEOUT = 300.0  # seconds for one reply
RETRIES, BACKOFF = 5, 0.5  # The waits are 0.5, 1, 2, 4 and 8 seconds, unless the server names its own.
LONGEST_WAIT = 60
RETRIED = (429, 500, 502, 503, 504, 529)

# Servers share no code for a request that is too large, so their words have to be read.
_TOO_LARGE = regex.compile(r"(?i)context.{0,20}(?:length|size|window)|request too large")
# A busy server uses these words too: "Too many tokens, please wait".
_TOO_LONG = regex.compile(r"(?i)too (?:long|many (?:input )?tokens)|must be <= \d+|input token count")


class Connection:
    """Posts to the chat completions of the server whose base is `url`. `shown` is safe to print."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("The endpoint must be a URL such as http://localhost:8080/v1.")
        if parts.username or parts.password:
            raise ValueError(f"The endpoint's URL must hold no name or password: put the key in {KEY}.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = urlunsplit(parts._replace(path=f"{path}/chat/completions"))
        self._proxies = {"no_proxy": parts.hostname} if is_this_machine(parts.hostname) else {}
        self.shown = urlunsplit(parts._replace(path=path, query="", fragment=""))

    def post(self, body: Mapping[str, Any]) -> "Response":
        """The server's answer. While it is busy or failing, it is asked again."""
        for attempt in range(RETRIES):
            response = self._send(body)
            if response.status_code not in RETRIED or is_overflow(response):
                return response
            time.sleep(min(_wait(response, attempt), LONGEST_WAIT))
        return self._send(body)

    def failure(self, response: "Response") -> OSError:
        """The error for an answer that holds no reply."""
        status = response.status_code
        if status in (401, 403):
            cure = f"check {KEY}" if os.environ.get(KEY) else f"put its key in {KEY}"
            return OSError(f"The endpoint {self.shown} refused the key ({status}): {cure}.")
        what = "gave no chat completion" if status == 200 else f"answered {status}"
        return OSError(f"The endpoint {self.shown} {what}: {excerpt(response.text)}")

    def _send(self, body: Mapping[str, Any]) -> "Response":
        import requests
        from urllib3.exceptions import ReadTimeoutError

        timeout = _timeout()
        try:
            return requests.post(
                self._url,
                json=body,
                auth=_sign,
                proxies={**self._proxies},  # requests adds the environment's to it
                timeout=timeout,
                allow_redirects=False,
            )
        except requests.RequestException as error:
            if isinstance(error, requests.ReadTimeout) or isinstance(error.args[0], ReadTimeoutError):
                cause = f"gave no reply within {timeout:g} seconds: set {PATIENCE} to wait longer."
            elif isinstance(error, requests.exceptions.SSLError):
                cause = "cannot be reached: its certificate is not trusted"
            else:
                cause = "cannot be reached: is the server running?"
            raise OSError(f"The endpoint {self.shown} {cause}") from None


def is_overflow(response: "Response") -> bool:
    """Whether the request was refused for its size, so that waiting would not help."""
    status, text = response.status_code, response.text
    if status in (400, 422) and _TOO_LONG.search(text):
        return True
    return status == 413 or (status >= 400 and bool(_TOO_LARGE.search(text)))


def is_this_machine(host: str) -> bool:
    """Whether the host is a loopback name or address, or the 0.0.0.0 that servers print as theirs."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:  # This reads every way to write an address, such as 127.1, and looks up no name.
        address = ipaddress.ip_address(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    except (OSError, ValueError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def excerpt(text: str) -> str:
    """The start of what a server said, without the key, which some servers repeat."""
    key = os.environ.get(KEY, "").strip()
    return " ".join((text.replace(key, "...") if key else text).split())[:300] or "nothing"


def _wait(response: "Response", attempt: int) -> float:
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    with suppress(KeyError, InvalidHeader):
        return Retry().parse_retry_after(response.headers["Retry-After"])
    return BACKOFF * 2**attempt


def _sign(request: "PreparedRequest") -> "PreparedRequest":
    if key := os.environ.get(KEY, "").strip():
        if not (key.isascii() and key.isprintable()):
            raise OSError(f"{KEY} holds a character that no key has.")
        request.headers["Authorization"] = f"Bearer {key}"
    return request


def _timeout() -> float:
    given = os.environ.get(PATIENCE, "").strip() or str(TIMEOUT)
    if not regex.fullmatch(r"\d{1,6}(?:\.\d+)?", given) or not float(given):
        raise OSError(f"{PATIENCE} must be a number of seconds above 0, not {given!r}.")
    return float(given)
