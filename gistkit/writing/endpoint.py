"""A chat model on an OpenAI-compatible server."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import regex

from gistkit.tokenization.words import count_words

from .connection import Connection, excerpt, is_overflow

if TYPE_CHECKING:
    from requests import Response

logger = logging.getLogger("gistkit")

Conversation = Sequence[Mapping[str, str]]

AT_ONCE = 8
THINKING_TOKENS = 8192  # Added to the limit, since a model may think before it answers.
SMALLEST_CUT = 250  # tokens. No server cuts a prompt to fewer.

_FINISHED = (None, "stop", "stop_sequence", "end_turn", "eos", "eos_token")
_BAD_REQUEST = (400, 422)
_PERHAPS_THE_TEXT = (
    200,
    *_BAD_REQUEST,
    403,
    451,
    500,
)  # What filters answer, or a server that a text breaks.
_HARMLESS = [{"role": "user", "content": "Reply with the word OK."}]
_THINKING = regex.compile(r"(?s)\A\s*<think>.*?(?:</think>|\Z)|\A.*?</think>")


@dataclass(frozen=True)
class Reply:
    """`cut_off`: it was stopped before its end. `overflowed`: the prompt was too long, so there is no text.

    `failure` says why a server that works gave no text for this prompt.
    """

    text: str
    cut_off: bool = False
    overflowed: bool = False
    failure: str | None = None


@dataclass(frozen=True)
class _Completion:
    content: str
    finish_reason: str | None
    prompt_tokens: int


def without_thinking(text: str) -> str:
    return _THINKING.sub("", text).strip()


class Endpoint:
    """`url` is the server's base, such as http://localhost:8080/v1, and `model` the model's name there."""

    def __init__(self, url: str, model: str | None = None) -> None:
        self._connection = Connection(url)
        self.shown, self.model = self._connection.shown, model
        # These two change when the server refuses them.
        self._greedy, self._limit_name = {"temperature": 0}, "max_tokens"

    def complete(
        self, conversations: Sequence[Conversation], answer_tokens: int, /, **sampling: Any
    ) -> list[Reply]:
        """A reply to each, asked for concurrently. A fault that is not one text's own raises OSError.

        `answer_tokens` is the most that an answer needs. Only a `max_tokens` in `sampling` is a strict limit.
        """
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            return [*pool.map(lambda one: self._ask(one, answer_tokens, sampling), conversations)]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, messages: Conversation, answer_tokens: int, sampling: Mapping[str, Any]) -> Reply:
        response = self._post(messages, {"max_tokens": answer_tokens + THINKING_TOKENS, **sampling})
        # The limit may be more than the model writes, or than the prompt leaves of its context.
        unlimited = "max_tokens" not in sampling and (
            response.status_code in _BAD_REQUEST or is_overflow(response)
        )
        if unlimited:
            response = self._post(messages, sampling)
        if is_overflow(response):
            return Reply("", overflowed=True)
        if (completion := _parse(response)) is None:
            return self._refused(response, sampling)
        context_is_full = unlimited and completion.finish_reason == "length"
        if context_is_full or self._was_cut(messages, completion.prompt_tokens):
            return Reply("", overflowed=True)
        return _reply(completion, answer_tokens)

    def _post(self, messages: Conversation, sampling: Mapping[str, Any]) -> "Response":
        """Some models refuse a temperature, or have another name for the limit. They are asked again."""
        greedy, limit_name = self._greedy, self._limit_name
        options = {limit_name if name == "max_tokens" else name: value for name, value in sampling.items()}
        named = {"model": self.model} if self.model else {}
        response = self._connection.post(
            {**named, "messages": [*messages], "stream": False, **greedy, **options}
        )
        if response.status_code not in _BAD_REQUEST or is_overflow(response):
            return response
        if greedy and "temperature" not in options and "temperature" in response.text.lower():
            self._greedy = {}
        elif "max_tokens" in options and "max_completion_tokens" in response.text:
            self._limit_name = "max_completion_tokens"
        else:
            return response
        return self._post(messages, sampling)

    def _refused(self, response: "Response", sampling: Mapping[str, Any]) -> Reply:
        """Each filter has its own words. So the fault is the text's if a harmless one is answered."""
        status = response.status_code
        if status in _PERHAPS_THE_TEXT and _parse(self._post(_HARMLESS, {**sampling, "max_tokens": 16})):
            return Reply("", failure=f"The endpoint refused this text ({status}): {excerpt(response.text)}")
        raise self._connection.failure(response)

    def _was_cut(self, messages: Conversation, tokens: int) -> bool:
        """Whether the server read only a part of the prompt, as Ollama does without saying so.

        It is in doubt if it counts too few tokens, or about a round number, such as 4,096 or 2,050. Then
        it is sent a longer prompt: a server that cuts counts the same again.
        """
        text = " ".join(message["content"] for message in messages)
        fewest = max(len(text.split()), count_words(text) // 2)  # A token can be two Chinese characters.
        is_round = any((tokens + 2) % size <= 6 for size in (256, 500))
        if tokens < SMALLEST_CUT or (tokens >= fewest and not is_round):
            return False
        *earlier, last = messages
        longer = [*earlier, {**last, "content": last["content"] + " x" * 16}]
        again = _parse(self._post(longer, {"max_tokens": 16}))
        return again is not None and again.prompt_tokens == tokens


def _parse(response: "Response") -> _Completion | None:
    if response.status_code != 200:
        return None
    try:
        answer = response.json()
        choice = answer["choices"][0]
        content = choice["message"].get("content") or ""
        if not isinstance(content, str):  # A list of parts, in which thoughts have another type.
            content = "".join(part["text"] for part in content if part["type"] == "text")
        tokens = int((answer.get("usage") or {}).get("prompt_tokens") or 0)
        return _Completion(content, choice.get("finish_reason") or None, tokens)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _reply(completion: _Completion, answer_tokens: int) -> Reply:
    text, reason = without_thinking(completion.content), completion.finish_reason
    if reason in _FINISHED:
        return Reply(text)
    # Where the template opens <think>, unfinished thoughts have no mark. They are longer than any answer.
    still_thinking = "</think>" not in completion.content and count_words(text) > answer_tokens
    stopped = f"The endpoint stopped the model ({excerpt(str(reason))})"
    if still_thinking or not text:
        return Reply("", cut_off=True, failure=f"{stopped} before it had answered.")
    if reason != "length":
        logger.warning(f"{stopped}, so a part of its reply is missing.")
    return Reply(text, cut_off=True)
