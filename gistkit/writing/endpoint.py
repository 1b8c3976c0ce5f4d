"""A chat model on an OpenAI-compatible server."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit, urlunsplit

import regex

Conversation = Sequence[Mapping[str, str]]

KEY, PATIENCE = "GISTKIT_API_KEY", "GISTKIT_TIMEOUT"
TIMEOUT = 300.0  # seconds for one reply
AT_ONCE = 8
RETRIES, BACKOFF = 5, 0.5  # The waits are 0, 1, 2, 4 and 8 seconds, unless the server names its own.
LONGEST_WAIT = 60
RETRIED = (429, 500, 502, 503, 504, 529)

_OVERFLOW = regex.compile(r"(?i)context.{0,20}(?:length|size|window)|too (?:long|many tokens)|must be <= \d+")
_THINKING = regex.compile(r"(?s)\A\s*<think>.*?(?:</think>|\Z)|\A.*?</think>")


@dataclass(frozen=True)
class Reply:
    """`cut_off`: it ran out of tokens. `overflowed`: the prompt was too long, so there is no text."""

    text: str
    cut_off: bool = False
    overflowed: bool = False


def without_thinking(text: str) -> str:
    return _THINKING.sub("", text).strip()


class Endpoint:
    """`url` is the server's base, such as http://localhost:8080/v1, and `model` the model's name there."""

    def __init__(self, url: str, model: str | None = None) -> None:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("The endpoint must be a URL such as http://localhost:8080/v1.")
        if parts.username or parts.password:
            raise ValueError(f"The endpoint's URL must hold no name or password: put the key in {KEY}.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = urlunsplit(parts._replace(path=f"{path}/chat/completions"))
        self.shown = urlunsplit(parts._replace(path=path, query="", fragment=""))
        self.model = model

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, **sampling: Any
    ) -> list[Reply]:
        """A reply to each, asked for concurrently. A fault that is not one text's own raises OSError."""
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            return [*pool.map(lambda one: self._ask(one, max_tokens, sampling), conversations)]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, messages: Conversation, max_tokens: int, sampling: Mapping[str, Any]) -> Reply:
        named = {"model": self.model} if self.model else {}
        body = {**named, "messages": [*messages], "stream": False}
        response = self._post(body | {"max_tokens": max_tokens, "temperature": 0, **sampling})
        if (
            response.status_code == 400
            and "max_completion_tokens" in response.text
            and not _OVERFLOW.search(response.text)
        ):
            response = self._post(
                body | {"max_completion_tokens": max_tokens, **sampling}
            )  # reasoning models
        if response.status_code == 413 or (response.status_code >= 400 and _OVERFLOW.search(response.text)):
            return Reply("", overflowed=True)
        if response.status_code in (401, 403):
            cure = f"check {KEY}" if os.environ.get(KEY) else f"put its key in {KEY}"
            raise OSError(f"The endpoint {self.shown} refused the key ({response.status_code}): {cure}.")
        if response.status_code != 200:
            raise OSError(f"The endpoint {self.shown} answered {response.status_code}: {_said(response)}")
        try:
            answer = response.json()
            choice, read = answer["choices"][0], (answer.get("usage") or {}).get("prompt_tokens")
            text = without_thinking(choice["message"].get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise OSError(f"The endpoint {self.shown} gave no chat completion: {_said(response)}") from None
        words = sum(len(message["content"].split()) for message in messages)
        if isinstance(read, int) and 1000 < read < 0.9 * words:  # Ollama cuts a prompt, and does not say so.
            return Reply("", overflowed=True)
        return Reply(text, choice.get("finish_reason") == "length")

    def _post(self, body: Mapping[str, Any]) -> Any:
        import requests
        from urllib3.exceptions import ReadTimeoutError
        from urllib3.util import Retry

        retry = Retry(
            RETRIES,
            connect=1,
            read=False,
            status_forcelist=RETRIED,
            allowed_methods=["POST"],
            backoff_factor=BACKOFF,
            raise_on_status=False,
            retry_after_max=LONGEST_WAIT,
        )
        timeout = _timeout()
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
            try:
                return session.post(self._url, json=body, auth=_sign, timeout=timeout, allow_redirects=False)
            except requests.RequestException as error:
                if isinstance(error, requests.ReadTimeout) or isinstance(error.args[0], ReadTimeoutError):
                    raise OSError(
                        f"The endpoint {self.shown} gave no reply within {timeout:g} seconds: "
                        f"set {PATIENCE} to wait longer."
                    ) from None
                cause = (
                    "its certificate is not trusted"
                    if isinstance(error, requests.exceptions.SSLError)
                    else "is the server running?"
                )
                raise OSError(f"The endpoint {self.shown} cannot be reached: {cause}") from None


def _sign(request: Any) -> Any:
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


def _said(response: Any) -> str:
    """The start of a response, without the key, which some servers repeat."""
    key = os.environ.get(KEY, "").strip()
    return " ".join((response.text.replace(key, "...") if key else response.text).split())[:300] or "nothing"
