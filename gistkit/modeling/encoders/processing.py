"""What the BertExt and MatchSum processors share: sentences as token ids, windows, and padding."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import regex
from transformers import BatchFeature

from gistkit.modeling.base import IGNORED
from gistkit.modeling.budgets import summary_text
from gistkit.modeling.processing import RecordLike, RecordProcessor, as_features
from gistkit.records import Record, parse_record

logger = logging.getLogger("gistkit")


# Tokenized corpora and typeset text spell these differently. Models see one spelling.
_SPELLINGS = {"``": '"', "''": '"', "“": '"', "”": '"', "`": "'", "‘": "'", "’": "'", " n't": "n't"}
_SPELLINGS |= {"--": "-", "–": "-", "—": "-", "£": "#"}
_SPELLING = regex.compile("|".join(_SPELLINGS))


class ExtractorProcessor(RecordProcessor):
    """For a model that predicts sentence numbers. A subclass provides `encode_record` and `collate`."""

    pad_token_id = IGNORED  # The Trainer pads predictions with this, and 0 would be a sentence.

    def __call__(
        self,
        text: RecordLike | Iterable[RecordLike],
        text_target: str | Sequence[str] | None = None,
        return_tensors: str | None = None,
    ) -> BatchFeature:
        """A padded batch, of lists unless `return_tensors` is given. Only `text_target` gives it labels."""
        records = self.read_batch(text)
        targets = [text_target] if isinstance(text_target, str) else text_target
        if targets is not None and len(targets) != len(records):
            raise ValueError(f"There are {len(records)} texts but {len(targets)} targets.")
        features = [
            self.encode_record(replace(record, references=() if targets is None else (targets[row],)))
            for row, record in enumerate(records)
        ]
        return as_features(self.collate(features), return_tensors)

    def encode_record(self, record: RecordLike) -> dict[str, Any]:
        raise NotImplementedError

    def collate(self, features: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        raise NotImplementedError

    def decode_prediction(self, ids: Iterable[int], record: RecordLike) -> str:
        """The text of one row of `generate`, in reading order."""
        return summary_text(parse_record(record), {int(index) for index in ids if index >= 0})

    def check_selection(self, record: Record) -> None:
        """Refuse another language, and say that a query will not be read."""
        self.check_language(record)
        if record.query:
            logger.warning("This extractor does not read the query; query-scorer does.")

    def pieces(self, texts: Iterable[str], limit: int) -> list[list[int]]:
        """Each text's first `limit` tokens, without marks. A "[CLS]" in a text is plain text."""
        spelt = [_SPELLING.sub(lambda found: _SPELLINGS[found[0]], text) for text in texts]
        rows = self.tokenizer(spelt, add_special_tokens=False, split_special_tokens=True, verbose=False)
        marks = {self.tokenizer.cls_token_id, self.tokenizer.sep_token_id, self.tokenizer.pad_token_id}
        return [[token for token in row[:limit] if token not in marks] for row in rows["input_ids"]]

    def marked(self, tokens: Iterable[int]) -> list[int]:
        return [self.tokenizer.cls_token_id, *tokens, self.tokenizer.sep_token_id]


def texts_of(record: Record) -> list[str]:
    return [sentence.text for sentence in record.sentences]


def pack(sentences: Iterable[list[int]], size: int) -> list[list[int]]:
    """Windows of at most `size` tokens, each of whole consecutive sentences."""
    windows: list[list[int]] = [[]]
    for tokens in sentences:
        if len(windows[-1]) + len(tokens) > size:
            windows.append([])
        windows[-1] += tokens
    return windows


def pad_rows(rows: Sequence[Sequence[Any]], value: float, dtype: type) -> np.ndarray:
    """(batch, longest row), from a ragged list of lists."""
    return pad_tables([rows], value, dtype)[0]


def pad_tables(tables: Sequence[Sequence[Sequence[Any]]], value: float, dtype: type) -> np.ndarray:
    """(batch, most rows, longest row), from a ragged list of lists of lists."""
    width = max(len(row) for table in tables for row in table)
    padded: np.ndarray = np.full((len(tables), max(map(len, tables)), width), value, dtype=dtype)
    for number, table in enumerate(tables):
        for index, row in enumerate(table):
            padded[number, index, : len(row)] = row
    return padded
