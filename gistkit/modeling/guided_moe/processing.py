"""Records to GuidedMoESummarizer's tensors, and its tokens back to text."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import regex
import torch
from transformers import BatchFeature, PreTrainedTokenizerBase

from gistkit.modeling.base import IGNORED
from gistkit.modeling.budgets import Budget
from gistkit.modeling.guidance import Guide, match_guidance
from gistkit.modeling.padding import one_each, pad_columns
from gistkit.modeling.processing import RecordLike, RecordProcessor, as_features
from gistkit.records import Record, parse_record
from gistkit.tokenization.oracle import greedy_oracle
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import UNSPACED, join_sentences

logger = logging.getLogger("gistkit")

MOST_MISSES = 20  # Filling a window ends after this many sentences that were too long for the room left.
_MASKS = {"input_ids": "attention_mask", "guidance_input_ids": "guidance_attention_mask"}
_SPACE_IN_CHINESE = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}\d“”])|(?<=[\d“”]) (?=[{UNSPACED}])")


class GuidedMoEProcessor(RecordProcessor):
    """Encodes a text with its guidance: as marks on the text's own tokens, and as a second input.

    Args:
        max_source_length, max_target_length: In tokens. A longer text is cut, but keeps its guided sentences.
        guidance_attention: Whether the model takes the second input.
        decoder_start_token_id: As in the model's config. None is the end-of-text token.
    """

    model_type = "guided_moe"

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        languages: Sequence[str] | None = None,
        max_source_length: int = 512,
        max_target_length: int = 256,
        guidance_attention: bool = True,
        decoder_start_token_id: int | None = None,
    ) -> None:
        super().__init__(tokenizer, languages)
        self.max_source_length, self.max_target_length = max_source_length, max_target_length
        self.guidance_attention = guidance_attention
        self.decoder_start_token_id = decoder_start_token_id

    def __call__(
        self,
        text: RecordLike | Iterable[RecordLike],
        guidance: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
        text_target: str | Sequence[str] | None = None,
        return_tensors: str | None = None,
        padding: bool | str = True,
        truncation: bool | str = True,
    ) -> BatchFeature:
        """A batch, always padded and cut to fit. For several texts, `guidance` has an entry for each."""
        records = self.read_batch(text)
        single = isinstance(text, str | Mapping | Record)
        guides = one_each([guidance] if single else guidance or None, len(records), "guidance")
        targets = one_each(text_target, len(records), "text_target")
        rows = []
        for record, guide, target in zip(records, guides, targets, strict=True):
            record = parse_record(record, guidance=guide or None)
            if not self.fits(record):
                logger.warning(f"The text is cut to the model's window of {self.max_source_length:,} tokens.")
            rows.append(self.encode_source(record, match_guidance(record)))
            if target is not None:
                rows[-1]["labels"] = self._ids(target, self.max_target_length)
        return as_features(self._pad(rows), return_tensors)

    def encode_record(self, record: RecordLike) -> dict[str, list[int]]:
        """A row for training. Without guidance it gets the oracle's, which only training mode reads."""
        record = parse_record(record)
        row = self.encode_source(record, match_guidance(record))
        if record.references:
            row["labels"] = self._ids(record.references[0], self.max_target_length)
            if self.guidance_attention:
                texts = [sentence.text for sentence in record.sentences]
                oracle = record.guidance or [texts[i] for i in greedy_oracle(texts, record.references[0])]
                row["oracle_input_ids"] = self._guidance_ids(oracle)
        return row

    def collate(self, features: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        """Pad rows into a batch."""
        batch = self._pad(features)
        if "labels" in batch:  # the Trainer's own label smoothing withholds the labels from the model
            start = self.decoder_start_token_id
            start = self.tokenizer.sep_token_id if start is None else start
            shifted = torch.nn.functional.pad(batch["labels"][:, :-1], (1, 0), value=start)
            batch["decoder_input_ids"] = shifted.masked_fill(shifted == IGNORED, self.tokenizer.pad_token_id)
        return batch

    def decode_prediction(self, ids: Iterable[int], record: RecordLike | None = None) -> str:
        """The text of one row of `generate`."""
        text = self.tokenizer.decode([int(token) for token in ids if token >= 0], skip_special_tokens=True)
        return _SPACE_IN_CHINESE.sub("", " ".join(text.split()))

    def fits(self, record: Record) -> bool:
        """Whether the model's window holds the whole record."""
        window = self.max_source_length
        if len(record.sentences) > window:
            return False
        return len(self._ids(join_sentences(s.text for s in record.sentences), window + 1)) <= window

    def encode_source(
        self, record: Record, guides: Sequence[Guide], order: Iterable[int] | None = None
    ) -> dict[str, list[int]]:
        """The inputs for one record.

        A text that is too long keeps its guided sentences, and then those of `order`, or else its first ones.
        """
        parts: list[Guide] = [
            Guide(s.text, i) for i, s in enumerate(record.sentences[: self.max_source_length])
        ]
        if order is not None or (guides and not self._holds(parts, guides)):
            parts = self._fill(record, guides, range(len(parts)) if order is None else order)
        parts += [guide for guide in guides if guide.index is None]

        text = join_sentences(part.text for part in parts)
        encoded = self._encode(text, self.max_source_length)
        numbers = {(guide.text, guide.index): number for number, guide in enumerate(guides, 1)}
        marks = [0] * (len(text) + 1)  # for each character, the number of its guide
        position = 0
        for part in parts:
            start = text.index(part.text, position)
            position = start + len(part.text)
            marks[start + 1 : position + 1] = [numbers.get((part.text, part.index), 0)] * len(part.text)
        row = {
            "input_ids": encoded["input_ids"],
            "steering_mask": [marks[end] for _, end in encoded["offset_mapping"]],
        }
        if self.guidance_attention:
            row["guidance_input_ids"] = self._guidance_ids(record.guidance)
        return row

    def _holds(self, parts: Sequence[Guide], guides: Sequence[Guide]) -> bool:
        """Whether all guided sentences are still there when the text is cut at the window."""
        last = max(len(parts) if guide.index is None else guide.index for guide in guides)
        texts = [part.text for part in parts[: last + 1]] + [g.text for g in guides if g.index is None]
        return len(self._ids(join_sentences(texts), self.max_source_length + 1)) <= self.max_source_length

    def _fill(self, record: Record, guides: Sequence[Guide], order: Iterable[int]) -> list[Guide]:
        """Fill the window with the guided sentences, then the one before each, then those of `order`."""
        room = self.max_source_length - 2
        room -= sum(self._size(guide.text) for guide in guides if guide.index is None)
        guided = [guide.index for guide in guides if guide.index is not None]
        budget, misses = Budget(sentences=self.max_source_length), 0
        kept: list[int] = []
        for index in dict.fromkeys(chain(guided, (max(0, index - 1) for index in guided), order)):
            text = record.sentences[index].text
            if (size := self._size(text)) > room and kept:
                misses += 1
            elif budget.offer(text) or index in guided:
                kept.append(index)
                room -= size
            if misses == MOST_MISSES:
                break
        if left_out := len(set(guided) - set(kept)):
            logger.warning(
                f"The guidance is longer than the model's window: {left_out} sentences are left out."
            )
        return [Guide(record.sentences[index].text, index) for index in sorted(kept)]

    def _size(self, sentence: str) -> int:
        """The most tokens that the sentence takes, first in the text or after another."""
        return max(len(self._encode(text, None)["input_ids"]) for text in (sentence, f" {sentence}")) - 2

    def _guidance_ids(self, guidance: Sequence[str]) -> list[int]:
        """Without guidance, only the first special token is given, as under guidance dropout."""
        ids = self._ids(join_sentences(guidance), self.max_source_length)
        return ids if guidance else ids[:1]

    def _ids(self, text: str, limit: int) -> list[int]:
        return self._encode(clean_text(text), limit)["input_ids"]

    def _encode(self, text: str, limit: int | None) -> Any:
        """A "</s>" or "[SEP]" in a text is plain text."""
        return self.tokenizer(
            text,
            truncation=limit is not None,
            max_length=limit,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )

    def _pad(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        fillers = dict.fromkeys([*_MASKS, "oracle_input_ids"], self.tokenizer.pad_token_id)
        return pad_columns(rows, fillers | {"steering_mask": 0, "labels": IGNORED}, _MASKS)
