"""A chat model that runs in this process."""

from collections.abc import Sequence
from typing import Any

import torch

from gistkit.modeling.kernels.tuning import drafting
from gistkit.modeling.progress import reporting_drafts
from gistkit.records import Record
from gistkit.request import Request

from .chat import ChatWriter
from .endpoint import Conversation, Reply, without_thinking
from .prompted import as_shown, best_within
from .search import is_search_option
from .writer import Assignment

LOCAL_WINDOW = 8192  # tokens. Attention's cost grows with the square of it.


class LocalChatWriter(ChatWriter):
    """A transformers model, through its chat template. It searches greedily unless it is told otherwise."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.special = [*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()]
        self.context = (
            getattr(model.config.get_text_config(), "max_position_embeddings", None) or LOCAL_WINDOW
        )
        self.window = min(LOCAL_WINDOW, self.context) * 3 // 4  # The rest is for the request and the reply.

    def fits(self, record: Record) -> bool:
        return len(record.sentences) < self.window and self._size(as_shown(record)) <= self.window

    def takes(self, option: str) -> bool:
        return option == "instruction" or (option != "guidance_strength" and is_search_option(option))

    def reply(self, conversations: Sequence[Conversation], max_tokens: int, request: Request) -> list[Reply]:
        search = {"do_sample": False, "max_new_tokens": max_tokens}
        # As for every other writer, these count the summary's tokens alone.
        renamed = {"max_length": "max_new_tokens", "min_length": "min_new_tokens"}
        search |= {renamed.get(name, name): value for name, value in request.search.items()}
        template = {"add_generation_prompt": True, "enable_thinking": False, "return_dict": False}
        rows = [self.tokenizer.apply_chat_template(one, **template) for one in conversations]
        search["max_new_tokens"] = min(search["max_new_tokens"], self.context // 2)
        fitting = [n for n, row in enumerate(rows) if len(row) + search["max_new_tokens"] <= self.context]
        replies = (
            dict(zip(fitting, self._generate([rows[n] for n in fitting], search), strict=True))
            if fitting
            else {}
        )
        return [replies.get(number, Reply("", overflowed=True)) for number in range(len(rows))]

    def _generate(self, rows: Sequence[list[int]], search: dict[str, Any]) -> list[Reply]:
        ends = self.model.generation_config.eos_token_id
        ends = [
            end
            for end in {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id}
            if end is not None
        ]
        longest, pad = max(map(len, rows)), self.tokenizer.pad_token_id or ends[0]
        ids = torch.tensor([[pad] * (longest - len(row)) + row for row in rows], device=self.model.device)
        mask = torch.tensor([[0] * (longest - len(row)) + [1] * len(row) for row in rows], device=ids.device)
        search = search | drafting(self.model, len(rows), search)
        search |= reporting_drafts(self.tokenizer, len(rows), longest)
        found = self.model.generate(ids, attention_mask=mask, pad_token_id=pad, eos_token_id=ends, **search)
        return [
            Reply(
                without_thinking(self.tokenizer.decode(row, skip_special_tokens=True)),
                set(ends).isdisjoint(row),
            )
            for row in found[:, longest:].tolist()
        ]

    def _within(self, assignment: Assignment) -> Record:
        return best_within(assignment, assignment.order, self.window, self._size)

    def _size(self, text: str) -> int:
        return len(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])
