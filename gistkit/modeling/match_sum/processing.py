"""Records to MatchSumRanker's tensors: a shortlist of sentences, and the candidates that it gives."""

from collections.abc import Mapping, Sequence
from itertools import chain, combinations
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from gistkit.modeling.base import IGNORED
from gistkit.modeling.budgets import fill_budget, rank
from gistkit.modeling.encoders.processing import ExtractorProcessor, logger, pack, texts_of
from gistkit.modeling.padding import pad_columns
from gistkit.modeling.processing import RecordLike
from gistkit.records import Record, Selection, Selector, check_counts, parse_record
from gistkit.tokenization.oracle import Overlap
from gistkit.tokenization.salience import salience
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import join_sentences

_MASKS = {"input_ids": "attention_mask", "candidate_ids": "candidate_mask", "reference_ids": "reference_mask"}


class MatchSumProcessor(ExtractorProcessor):
    """Builds candidate summaries from a first stage's best sentences.

    In `encode_record` the first stage is the record's `guidance`, and in `select` a selector. Without
    either, it is `salience`: position and repeated words.

    Args:
        window: The most tokens in a window of the document, and in a candidate.
        shortlist: How many of the first stage's sentences are combined.
        candidate_sizes: How many sentences a candidate may have.
    """

    model_type = "match_sum"

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        languages: Sequence[str] | None = None,
        window: int = 512,
        shortlist: int = 5,
        candidate_sizes: Sequence[int] = (2, 3),
    ) -> None:
        super().__init__(tokenizer, languages)
        self.window = window
        self.shortlist = shortlist
        self.candidate_sizes = list(candidate_sizes)

    def encode_record(self, record: RecordLike) -> dict[str, Any]:
        """One record's features. A reference adds labels, and changes neither candidates nor their order."""
        record = parse_record(record)
        texts = texts_of(record)
        numbers = {text: index for index, text in reversed(list(enumerate(texts)))}
        guided = [numbers[text] for text in map(clean_text, record.guidance) if text in numbers]
        order = list(dict.fromkeys([*guided, *rank(salience(record.sentences))]))
        candidates = [sorted(candidate) for candidate in self.candidates(texts, order)]

        pieces = self.pieces(texts, self.window - 2)
        joined = [list(chain.from_iterable(pieces[index] for index in row)) for row in candidates]
        features = {**self._inputs(pieces, joined), "candidate_sentences": candidates}
        if record.references:
            overlaps = [Overlap(texts, reference) for reference in record.references]
            features["labels"] = [float(np.mean([score([row]) for score in overlaps])) for row in candidates]
            reference = self.pieces([clean_text(record.references[0])], self.window - 2)[0]
            features["reference_ids"] = [self.marked(reference)]
        return features

    def collate(self, features: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        """Pad features into a batch."""
        fillers = dict.fromkeys(_MASKS, self.tokenizer.pad_token_id)
        return pad_columns(
            features, fillers | {"candidate_sentences": IGNORED, "labels": float(IGNORED)}, _MASKS
        )

    def candidates(
        self,
        texts: Sequence[str],
        order: Sequence[int],
        max_words: int | None = None,
        sentences: int | None = None,
    ) -> list[list[int]]:
        """The distinct summaries that start from a few of the best sentences in `order`.

        With a budget, the sentences after the shortlist fill what room is left.
        """
        check_counts(max_words=max_words, sentences=sentences)
        # If more sentences are asked for than a candidate has, the first stage's best are always included.
        settled = max((sentences or 0) - max(self.candidate_sizes), 0)
        best = fill_budget(texts, order, sentences=settled + self.shortlist)
        settled = min(settled, len(best))
        listed = set(best)
        rest = [index for index in order if index not in listed]
        found: dict[frozenset[int], list[int]] = {}
        for size in self.candidate_sizes if sentences is None else [sentences - settled]:
            for few in combinations(best[settled:], min(size, len(best) - settled)):
                chosen = [*best[:settled], *few]
                if max_words:
                    chosen = fill_budget(texts, [*chosen, *rest], max_words=max_words, sentences=sentences)
                found.setdefault(frozenset(chosen), chosen)
        return list(found.values())

    def score_candidates(
        self, model: PreTrainedModel, record: RecordLike, texts: Sequence[str]
    ) -> list[float]:
        """The cosine of each text, extracted or written, with the record's documents."""
        if not texts:
            return []
        document = self.pieces(texts_of(parse_record(record)), self.window - 2)
        candidates = self.pieces(map(clean_text, texts), self.window - 2)
        return self.logits(model, [self._inputs(document, candidates)])[0].tolist()

    def select(
        self,
        model: PreTrainedModel,
        record: Record,
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        newest_first: bool = False,
        first_stage: Selector | None = None,
    ) -> Selection:
        """The best candidate. A sentence's `match` part is the cosine of the best candidate that holds it."""
        if newest_first:
            raise ValueError("MatchSum has no recency score, so it does not take newest_first.")
        if first_stage is None:
            self.check_selection(record)
            logger.warning("No extractor gives MatchSum a shortlist, so position and repeated words do.")
        else:
            self.check_language(record)  # a query is for the first stage to read
        scores = salience(record.sentences) if first_stage is None else first_stage(record).scores
        texts = texts_of(record)
        candidates = self.candidates(texts, rank(scores), max_words, sentences)
        summaries = [join_sentences(texts[index] for index in sorted(row)) for row in candidates]
        cosines = self.score_candidates(model, record, summaries)
        order = rank(cosines)
        match = {index: cosines[number] for number in reversed(order) for index in candidates[number]}
        parts = {"first_stage": scores, "match": [match.get(index, 0.0) for index in range(len(texts))]}
        return Selection(candidates[order[0]], scores, parts)

    def _inputs(self, sentences: Sequence[list[int]], candidates: Sequence[list[int]]) -> dict[str, Any]:
        return {
            "input_ids": [self.marked(window) for window in pack(sentences, self.window - 2)],
            "candidate_ids": [self.marked(tokens[: self.window - 2]) for tokens in candidates],
        }
