"""A chat model that runs in this process."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import NoRepeatNGramLogitsProcessor, RepetitionPenaltyLogitsProcessor

from gistkit.modeling.decoding import Decoder
from gistkit.modeling.progress import is_watched, report, reporting_drafts
from gistkit.modeling.slots import can_use_slots
from gistkit.records import Record
from gistkit.request import Request

from .answers import answer_in
from .chat import ChatWriter, conversation, task
from .endpoint import Conversation, Reply
from .prompted import TRAINED_WORDS, best_within
from .search import is_search_option
from .showing import as_shown
from .writer import Assignment

LOCAL_WINDOW = 8192  # tokens. Attention's cost grows with the square of it.
THINKING_TOKENS = 2048  # more, for a model that reasons although it is asked not to

#: The options of a greedy search that `Decoder` follows. With any other, `generate` runs.
_PROCESSORS = {
    "repetition_penalty": RepetitionPenaltyLogitsProcessor,
    "no_repeat_ngram_size": NoRepeatNGramLogitsProcessor,
}
#: What else a model's generation config may hold without changing a greedy search.
_HARMLESS = {
    "do_sample",
    "temperature",
    "top_k",
    "top_p",
    "min_p",
    "max_length",
    "max_new_tokens",
    "use_cache",
}
_HARMLESS |= {"bos_token_id", "eos_token_id", "pad_token_id", "transformers_version", "_from_model_config"}
_HARMLESS |= {"output_attentions", "output_hidden_states"}


class LocalChatWriter(ChatWriter):
    """A transformers model, through its chat template. It searches greedily unless it is told otherwise."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.special = [*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()]
        self.context = (
            getattr(model.config.get_text_config(), "max_position_embeddings", None) or LOCAL_WINDOW
        )
        self.window = min(LOCAL_WINDOW, self.context) * 3 // 4  # The rest is for the request and the reply.
        ends = model.generation_config.eos_token_id
        self.ends = sorted({*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None})
        self.decoder = Decoder(model, self.ends) if can_use_slots(model) else None
        self.is_trained = hasattr(model.config, TRAINED_WORDS)

    def usual_words(self, record: Record) -> int:
        return getattr(self.model.config, TRAINED_WORDS, None) or super().usual_words(record)

    def prompt_ids(self, assignment: Assignment, request: Request) -> list[int]:
        return self._ids(
            conversation(assignment, self._read(assignment), task(assignment, request), self.special)
        )

    def fits(self, record: Record) -> bool:
        return len(record.sentences) < self.window and self._size(as_shown(record)) <= self.window

    def takes(self, option: str) -> bool:
        return super().takes(option) or (option != "guidance_strength" and is_search_option(option))

    def reply(self, conversations: Sequence[Conversation], max_tokens: int, request: Request) -> list[Reply]:
        search = {"do_sample": False, "max_new_tokens": max_tokens}
        # As for every other writer, these count the summary's tokens alone.
        renamed = {"max_length": "max_new_tokens", "min_length": "min_new_tokens"}
        search |= {renamed.get(name, name): value for name, value in request.search.items()}
        rows = [*map(self._ids, conversations)]
        search["max_new_tokens"] = min(search["max_new_tokens"], self.context // 2)
        fitting = [n for n, row in enumerate(rows) if len(row) + search["max_new_tokens"] <= self.context]
        may_think = request.search.keys().isdisjoint({"max_length", "max_new_tokens"})
        found = self._generate([rows[n] for n in fitting], search, may_think) if fitting else []
        replies = dict(zip(fitting, found, strict=True))
        return [replies.get(number, Reply("", overflowed=True)) for number in range(len(rows))]

    def _ids(self, turns: Conversation) -> list[int]:
        return self.tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, enable_thinking=False, return_dict=False
        )

    def _generate(self, rows: Sequence[list[int]], search: dict[str, Any], may_think: bool) -> list[Reply]:
        replies = []
        for row, written in zip(rows, self._search(rows, search), strict=True):
            text, reasoned = answer_in(self.tokenizer, row, written)
            reply = Reply(text, set(self.ends).isdisjoint(written))
            if reply.cut_off and reasoned and may_think:
                more = min(search["max_new_tokens"] + THINKING_TOKENS, self.context - len(row))
                [reply] = self._generate([row], search | {"max_new_tokens": more}, may_think=False)
            replies.append(reply)
        return replies

    def _search(self, rows: Sequence[list[int]], search: dict[str, Any]) -> list[list[int]]:
        own = self.model.generation_config.to_diff_dict()
        options = {name: value for name, value in own.items() if name not in _HARMLESS} | search
        most, samples = options.pop("max_new_tokens"), options.pop("do_sample")
        if (
            self.decoder
            and not samples
            and options.pop("num_beams", 1) == 1
            and options.keys() <= _PROCESSORS.keys()
        ):
            processors = [_PROCESSORS[name](value) for name, value in options.items() if value]
            return self.decoder.write(rows, most, processors, self._show if is_watched() else None)
        longest, pad = max(map(len, rows)), self.tokenizer.pad_token_id or self.ends[0]
        ids = torch.tensor([[pad] * (longest - len(row)) + row for row in rows], device=self.model.device)
        mask = torch.tensor([[0] * (longest - len(row)) + [1] * len(row) for row in rows], device=ids.device)
        search = {"use_cache": True, **search, **reporting_drafts(self.tokenizer, len(rows), longest)}
        found = self.model.generate(
            ids, attention_mask=mask, pad_token_id=pad, eos_token_id=self.ends, **search
        )
        return found[:, longest:].tolist()

    def _show(self, written: list[int]) -> None:
        report("Writing", answer_in(self.tokenizer, [], written)[0])

    def _within(self, assignment: Assignment) -> Record:
        return best_within(assignment, assignment.order, self.window, self._size)

    def _size(self, text: str) -> int:
        return len(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])
