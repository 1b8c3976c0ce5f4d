"""A chat model on a server."""

from collections.abc import Sequence

from gistkit.records import Record
from gistkit.request import Request
from gistkit.tokenization.words import count_words

from .chat import SERVED_WINDOW, ChatWriter
from .endpoint import Conversation, Endpoint, Reply

THINKING_TOKENS = 4096  # What a model gets on a second try, if it used all of the first to think.


class ServedChatWriter(ChatWriter):
    """The model of an OpenAI-compatible server."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    def fits(self, record: Record) -> bool:
        return count_words(record.text) <= SERVED_WINDOW

    def takes(self, option: str) -> bool:
        return option in ("instruction", "temperature", "top_p", "max_length", "max_new_tokens", "truncation")

    def reply(self, conversations: Sequence[Conversation], max_tokens: int, request: Request) -> list[Reply]:
        sampling = dict(request.search)
        limit = min(
            (sampling.pop(name) for name in ("max_length", "max_new_tokens") if name in sampling), default=0
        )
        replies = self.endpoint.complete(conversations, limit or max_tokens, **sampling)
        thinking = [n for n, reply in enumerate(replies) if reply.cut_off and not reply.text and not limit]
        again = self.endpoint.complete(
            [conversations[n] for n in thinking], max_tokens + THINKING_TOKENS, **sampling
        )
        later = dict(zip(thinking, again, strict=True))
        return [later.get(number, reply) for number, reply in enumerate(replies)]
