"""Records to the query scorer's tensors, and its choice back to sentences."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from transformers import BatchFeature, PreTrainedModel, PreTrainedTokenizerBase

from gistkit.modeling.base import IGNORED
from gistkit.modeling.budgets import summary_text
from gistkit.modeling.padding import one_each, pad, pad_columns
from gistkit.modeling.processing import RecordLike, RecordProcessor, as_features
from gistkit.records import Record, Selection, parse_record

from .features import FEATURE_SETS, SentenceTable
from .index import DocumentIndex, Tokens

logger = logging.getLogger("gistkit")

_TOKENIZER_BATCH = 2000  # A tokenizer's full output is many times the size of the ids that are kept.
_MASKS = {"input_ids": "attention_mask", "query_input_ids": "query_attention_mask"}
_FILLERS = {"features": 0.0, "surface": 0.0, "gains": 0.0, "labels": IGNORED, "fragments": False}
_FILLERS |= {"term_ids": 0, "word_ids": 0, "word_counts": 0}
_PROBE = "The old bridge closed on 4 May, 老桥关闭."
_INDEXES: WeakKeyDictionary[Any, DocumentIndex] = WeakKeyDictionary()  # each lives as long as its model


class HierGRUProcessor(RecordProcessor):
    """Tokenizes each sentence and the query, and counts the sentences' surface features.

    Args:
        max_sentence_tokens, max_query_tokens: the encoder reads no more than this of either.
        positives: how many sentences with the highest ROUGE-2 recall are a record's positives.
        feature_set: 1 has 41 features, on rough stems. 2 has Snowball's stems, and 7 more about a
            sentence's paragraph or speaker. A trained model needs the set that it learnt from.
    """

    model_type = "hier_gru"

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        languages: Sequence[str] | None = None,
        max_sentence_tokens: int = 128,
        max_query_tokens: int = 64,
        positives: int = 5,
        feature_set: int = 1,
    ) -> None:
        if feature_set not in FEATURE_SETS:
            raise ValueError(
                f"feature_set must be 1 or 2, not {feature_set!r}: a later one needs an upgrade."
            )
        super().__init__(tokenizer, languages)
        self.max_sentence_tokens = max_sentence_tokens
        self.max_query_tokens = max_query_tokens
        self.positives = positives
        self.feature_set = feature_set

    def __call__(
        self,
        text: RecordLike | Iterable[RecordLike],
        query: str | Sequence[str | None] | None = None,
        *,
        text_target: str | Sequence[str] | None = None,
        newest_first: bool = False,
        return_tensors: str | None = None,
    ) -> BatchFeature:
        """A padded batch. `newest_first` says that documents without dates run from newest to oldest."""
        records = self.read_batch(text)
        queries = [query] * len(records) if isinstance(query, str) else one_each(query, len(records), "query")
        targets = one_each(text_target, len(records), "text_target")
        rows = [
            self._encode(parse_record(record, query=asked), () if target is None else (target,), newest_first)
            for record, asked, target in zip(records, queries, targets, strict=True)
        ]
        return as_features(self.collate(rows), return_tensors)

    def encode_record(self, record: RecordLike) -> dict[str, Any]:
        """One record, unpadded, with labels if it has a reference: for `Dataset.map`."""
        record = parse_record(record)
        return self._encode(record, record.references, newest_first=False)

    def collate(self, features: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        """Pad encoded records into one batch."""
        fillers = dict.fromkeys(_MASKS, self.tokenizer.pad_token_id or 0) | _FILLERS
        return pad_columns(features, fillers, _MASKS)

    def decode_prediction(self, ids: Iterable[int], record: RecordLike) -> str:
        """One row of `generate()` as a text, in reading order."""
        return summary_text(parse_record(record), {int(index) for index in ids if index >= 0})

    def select(
        self,
        model: PreTrainedModel,
        record: RecordLike,
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        newest_first: bool = False,
    ) -> Selection:
        """Score every sentence of the record for its query, and choose by MMR within the budget."""
        record = parse_record(record)
        inputs = self(record, newest_first=newest_first, return_tensors="pt").to(model.device)
        budget = {"max_words": max_words, "sentences": sentences}
        output = model.generate(
            **inputs, **budget, encodings=self.encodings(model, record), return_dict_in_generate=True
        )
        parts = {name: part[0].tolist() for name, part in output.parts.items()}
        chosen = [index for index in output.sequences[0].tolist() if index != IGNORED]
        evidence = output.evidence[0]
        answered = None if evidence.isnan() else bool(evidence >= model.config.answer_threshold)
        return Selection(chosen, output.scores[0].tolist(), parts, answered)

    def encodings(self, model: PreTrainedModel, record: Record) -> torch.Tensor | None:
        """The sentences' encodings, from the model's index as far as it has them."""
        if record.index is not None and not model.can_index:
            logger.warning("This model compares each word with the query, so it cannot use the index.")
        if not model.can_index or model.training:
            return None

        probe = self.encode_texts(model, [_PROBE])
        if model not in _INDEXES or not _INDEXES[model].is_of(probe):
            _INDEXES[model] = DocumentIndex(probe)
        table, ids = self._read(record)
        runs = groupby(zip(table.documents, ids, strict=True), key=lambda one: one[0])
        documents = [[row for _, row in run] for _, run in runs]
        folder = None if record.index is None else Path(record.index).expanduser()
        return _INDEXES[model].read(documents, partial(self._encode_tokens, model), folder)

    def encode_texts(self, model: PreTrainedModel, texts: Sequence[str]) -> torch.Tensor:
        return self._encode_tokens(model, _tokenize(self.tokenizer, [*texts], self.max_sentence_tokens))

    def _encode_tokens(self, model: PreTrainedModel, rows: Tokens) -> torch.Tensor:
        ids, mask = pad(rows, self.tokenizer.pad_token_id or 0)
        return model.encode_sentences(ids.to(model.device), mask.to(model.device)).float().cpu()

    def _read(self, record: Record) -> tuple[SentenceTable, list[list[int]]]:
        text = _Text(replace(record, id=None, query=None, guidance=(), references=(), section=None), record)
        return _read(self.tokenizer, self.max_sentence_tokens, self.feature_set, text)

    def _encode(self, record: Record, references: tuple[str, ...], newest_first: bool) -> dict[str, Any]:
        (table, input_ids), query = self._read(record), record.query
        # Without a query, there are no ids. As an array, they keep their type in a data set's column.
        query_ids = _tokenize(self.tokenizer, [query], self.max_query_tokens)[0] if query else []
        row = {
            "input_ids": input_ids,
            "query_input_ids": np.array(query_ids, np.int64),
            "features": table.features(query),
            "surface": table.surface(query, newest_first),
            "term_ids": table.term_ids(),
            "word_counts": table.word_counts,
            "fragments": table.fragments(query),
        }
        if self.feature_set > 1:
            row["word_ids"] = table.word_ids()
        if references:
            recall, gains = table.overlaps(references)
            count = min(self.positives, np.count_nonzero(recall), len(recall) // 2)
            row["labels"] = np.lexsort((-gains, -recall))[: max(1, count)]
            row["gains"] = gains.astype(np.float32)
        return row


@dataclass(frozen=True)
class _Text:
    """A record that is equal to any other with its documents, whatever the query."""

    unasked: Record
    record: Record = field(compare=False)  # It may have split its sentences already.


@lru_cache(maxsize=1)
def _read(
    tokenizer: PreTrainedTokenizerBase, max_tokens: int, feature_set: int, text: _Text
) -> tuple[SentenceTable, list[list[int]]]:
    """Users and data sets ask several queries in a row of the same documents."""
    table = SentenceTable(text.record, feature_set)
    return table, _tokenize(tokenizer, table.texts, max_tokens)


def _tokenize(tokenizer: PreTrainedTokenizerBase, texts: list[str], max_tokens: int) -> list[list[int]]:
    """A "</s>" or "[SEP]" in a text is plain text."""
    cut = {"truncation": True, "max_length": min(max_tokens, tokenizer.model_max_length)}
    batches = (texts[start : start + _TOKENIZER_BATCH] for start in range(0, len(texts), _TOKENIZER_BATCH))
    ids = (
        row for batch in batches for row in tokenizer(batch, split_special_tokens=True, **cut)["input_ids"]
    )
    return [row or [tokenizer.unk_token_id or 0] for row in ids]
