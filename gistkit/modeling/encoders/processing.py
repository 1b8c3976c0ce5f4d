"""What the BertExt and MatchSum processors share: sentences as token ids, and windows of them."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import regex
import torch
from torch import Tensor
from transformers import BatchFeature

from gistkit.modeling.base import IGNORED
from gistkit.modeling.budgets import summary_text
from gistkit.modeling.padding import one_each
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
        targets = one_each(text_target, len(records), "text_target")
        features = [
            self.encode_record(replace(record, references=() if target is None else (target,)))
            for record, target in zip(records, targets, strict=True)
        ]
        return as_features(self.collate(features), return_tensors)

    def encode_record(self, record: RecordLike) -> dict[str, Any]:
        raise NotImplementedError

    def collate(self, features: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        raise NotImplementedError

    def decode_prediction(self, ids: Iterable[int], record: RecordLike) -> str:
        """The text of one row of `generate`, in reading order."""
        return summary_text(parse_record(record), {int(index) for index in ids if index >= 0})

    def logits(self, model: Any, features: Sequence[Mapping[str, Any]]) -> Tensor:
        """The model's scores for these features."""
        batch = {name: tensor.to(model.device) for name, tensor in self.collate(features).items()}
        with torch.no_grad():
            return model(**batch).logits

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
        """The tokens between [CLS] and [SEP]."""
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
