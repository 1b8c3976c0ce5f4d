"""Records to BertExtScorer's tensors, and its scores to a selection."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from gistkit.modeling.base import IGNORED
from gistkit.modeling.budgets import select_by_scores
from gistkit.modeling.encoders.processing import ExtractorProcessor, pack, texts_of
from gistkit.modeling.padding import pad_columns
from gistkit.modeling.processing import RecordLike
from gistkit.records import Record, Selection, parse_record
from gistkit.tokenization.oracle import greedy_oracle, soft_oracle
from gistkit.tokenization.salience import sentence_features
from gistkit.tokenization.words import terms

LAST_DOCUMENT = 0.5  # Under `newest_first`, scores fall evenly from the first document to this share.


class BertExtProcessor(ExtractorProcessor):
    """Packs a document's sentences, all of them, into windows.

    Args:
        window: The most tokens in a window. A sentence that is longer than a window is read in part.
        oracle_sentences: The size of the summaries that the labels come from.
        label_temperature: 0 gives the greedy oracle's labels, as in the paper; more gives `soft_oracle`'s.
        block_trigrams: Whether to pass over a sentence that repeats three words of a chosen one.
    """

    model_type = "bert_ext"

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        languages: Sequence[str] | None = None,
        window: int = 512,
        oracle_sentences: int = 3,
        label_temperature: float = 0.0,
        block_trigrams: bool = True,
    ) -> None:
        super().__init__(tokenizer, languages)
        self.window = window
        self.oracle_sentences = oracle_sentences
        self.label_temperature = label_temperature
        self.block_trigrams = block_trigrams

    def encode_record(self, record: RecordLike) -> dict[str, Any]:
        """One record's features, with labels if it has a reference."""
        record = parse_record(record)
        texts = texts_of(record)
        features = self._inputs(record)
        if self.block_trigrams:
            features["trigram_ids"] = _shared_trigrams(texts)
        if record.references:
            labels = [self._labels(texts, reference) for reference in record.references]
            features["labels"] = np.mean(labels, axis=0).tolist()
        return features

    def collate(self, features: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        """Pad features into a batch."""
        fillers = {"input_ids": self.tokenizer.pad_token_id, "sentence_features": 0.0, "trigram_ids": -1}
        batch = pad_columns(features, fillers | {"labels": float(IGNORED)}, {"input_ids": "mask"})
        starts = batch["input_ids"] == self.tokenizer.cls_token_id
        batch["sentence_ids"] = starts.flatten(1).cumsum(1).view_as(starts) * batch.pop("mask") - 1
        return batch

    def score_sentences(self, model: PreTrainedModel, records: Sequence[Record]) -> list[list[float]]:
        """For each record, each sentence's probability of belonging in the summary."""
        rows = self.logits(model, [*map(self._inputs, records)]).sigmoid().tolist()
        return [row[: len(record.sentences)] for row, record in zip(rows, records, strict=True)]

    def select(
        self,
        model: PreTrainedModel,
        record: Record,
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        newest_first: bool = False,
    ) -> Selection:
        """Fill the budget with the model's best sentences. `newest_first` favours the first documents."""
        self.check_selection(record)
        scores = self.score_sentences(model, [record])[0]
        parts = {"model": scores}
        if newest_first:
            step = (1 - LAST_DOCUMENT) / max(len(record.documents) - 1, 1)
            parts["recency"] = [1 - step * sentence.document for sentence in record.sentences]
            scores = np.multiply(scores, parts["recency"]).tolist()
        if max_words is None and sentences is None:
            sentences = model.config.summary_sentences
        return select_by_scores(
            record,
            scores,
            max_words=max_words,
            sentences=sentences,
            parts=parts,
            block_trigrams=self.block_trigrams,
        )

    def _inputs(self, record: Record) -> dict[str, Any]:
        pieces = self.pieces(texts_of(record), self.window - 2)
        return {
            "input_ids": pack(map(self.marked, pieces), self.window),
            "sentence_features": sentence_features(record.sentences),
        }

    def _labels(self, texts: Sequence[str], reference: str) -> list[float]:
        if self.label_temperature:
            return soft_oracle(texts, reference, self.oracle_sentences, self.label_temperature)
        chosen = greedy_oracle(texts, reference, self.oracle_sentences)
        return [float(index in chosen) for index in range(len(texts))]


def _shared_trigrams(texts: Sequence[str]) -> list[list[int]]:
    """For each sentence, the numbers of its trigrams that another sentence holds too; [-1] for none."""
    rows = [dict.fromkeys(zip(words, words[1:], words[2:], strict=False)) for words in map(terms, texts)]
    counts = Counter(trigram for row in rows for trigram in row)
    numbers = {trigram: number for number, (trigram, count) in enumerate(counts.items()) if count > 1}
    return [[numbers[trigram] for trigram in row if trigram in numbers] or [-1] for row in rows]
