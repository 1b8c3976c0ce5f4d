"""A chat model on a server."""

from collections.abc import Sequence

from gistkit.records import Record
from gistkit.request import Request
from gistkit.tokenization.words import count_words

from .chat import SERVED_WINDOW, ChatWriter
from .endpoint import Conversation, Endpoint, Reply


class ServedChatWriter(ChatWriter):
    """The model of an OpenAI-compatible server."""

    read_words, passage_words = SERVED_WINDOW, 0
    asks_first = False  # It would read, and charge for, the text twice.

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    def fits(self, record: Record) -> bool:
        return count_words(record.text) <= SERVED_WINDOW

    def takes(self, option: str) -> bool:
        return super().takes(option) or option in (
            "temperature",
            "top_p",
            "max_length",
            "max_new_tokens",
            "truncation",
        )

    def reply(self, conversations: Sequence[Conversation], max_tokens: int, request: Request) -> list[Reply]:
        sampling = dict(request.search)
        if limits := [sampling.pop(name) for name in ("max_length", "max_new_tokens") if name in sampling]:
            sampling["max_tokens"] = min(limits)
        replies = self.endpoint.complete(conversations, sampling.get("max_tokens", max_tokens), **sampling)
        for reply in replies:
            if reply.failure:
                raise ValueError(reply.failure)
        return replies
