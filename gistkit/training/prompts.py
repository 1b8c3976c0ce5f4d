"""Training rows for a sequence-to-sequence or chat model that is not gistkit's own."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from datasets import Dataset
from transformers import DataCollatorForSeq2Seq

from gistkit.modeling.base import IGNORED
from gistkit.request import Request
from gistkit.tokenization.words import count_words
from gistkit.writing.local_chat import LocalChatWriter
from gistkit.writing.prompted import TRAINED_WORDS
from gistkit.writing.seq2seq import Seq2SeqWriter

from .data import Row
from .long_texts import Reader
from .models import LONGEST_TARGET


class PromptProcessor:
    """Stands in for a model's processor. A row holds the prompt that the model gets when it summarizes."""

    def __init__(self, model: Any, tokenizer: Any, records: Dataset, reader: Callable[..., Reader]) -> None:
        words = fmean(count_words(references[0]) for references in records["references"])
        setattr(model.config, TRAINED_WORDS, max(1, round(words)))
        self.tokenizer, self.to_json_string = tokenizer, model.config.to_json_string
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        kind = Seq2SeqWriter if model.config.is_encoder_decoder else LocalChatWriter
        self.writer: Seq2SeqWriter | LocalChatWriter = kind(model, tokenizer)
        self._read = reader(self.writer)

    def encode_record(self, row: Row) -> Row:
        prompt, chats = (
            self.writer.prompt_ids(self._read(row), Request()),
            isinstance(self.writer, LocalChatWriter),
        )
        reply = self.tokenizer(
            text_target=row["references"][0],
            add_special_tokens=not chats,
            split_special_tokens=True,
            truncation=True,
            max_length=LONGEST_TARGET,
        )["input_ids"]
        if not chats:
            return {"input_ids": prompt, "labels": reply}
        reply.append(self.tokenizer.eos_token_id)
        return {"input_ids": prompt + reply, "labels": [IGNORED] * len(prompt) + reply}

    encode_for_loss = encode_record

    def collate(self, rows: Sequence[Row]) -> Any:
        return DataCollatorForSeq2Seq(self.tokenizer)([*rows])
