"""Texts to SeqCopySummarizer's tensors, with span labels, and its ids back to text."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import regex
import torch
from transformers import BatchEncoding

from gistkit.modeling.processing import IGNORED, RecordLike, RecordProcessor
from gistkit.records import parse_record
from gistkit.tokenization.sentences import clean_text

from .copying import Passage, Written, find_copies, is_minor, write_out
from .cuts import allowed_cuts
from .tidying import tidy
from .vocabulary import shape_of

logger = logging.getLogger("gistkit")

_WORD_BEGINS = regex.compile(r"\p{Han}|(?<=(?:^|[\s\p{Han}])[^\s\p{L}\p{N}]*)[\p{L}\p{N}]")
_SURROGATE = regex.compile(r"\p{Cs}")
_CUTS = ("cut_starts", "cut_ends", "cut_doubts")
_PADDING = {"labels": IGNORED, "copy_positions": -1}  # Everything else is padded with 0.


class SeqCopyProcessor(RecordProcessor):
    """Reads a record's text from its beginning, up to `max_source_length` tokens.

    Args:
        guarded: Tell the search what may be cut from an English sentence, and tidy what it writes.
        reads_lead: The model learnt from leads of several sentences, so a pipeline picks no key sentence.
    """

    model_type = "seq_copy"

    clean_text = staticmethod(clean_text)

    def __init__(
        self,
        tokenizer: Any,
        languages: Sequence[str] | None = None,
        max_source_length: int = 128,
        max_target_length: int = 48,
        guarded: bool = False,
        reads_lead: bool = False,
    ) -> None:
        super().__init__(tokenizer, languages)
        self.max_source_length, self.max_target_length = max_source_length, max_target_length
        self.guarded, self.reads_lead = guarded, reads_lead

    def __call__(
        self,
        text: RecordLike | Iterable[RecordLike],
        text_target: str | Sequence[str] | None = None,
        return_tensors: str | None = None,
    ) -> BatchEncoding:
        """A padded batch for `generate` or, with `text_target`, for the forward pass."""
        passages = [self.read_passage(record.text) for record in self.read_batch(text)]
        if text_target is None:
            batch = self.encode_passages(passages)
        else:
            targets = [text_target] if isinstance(text_target, str) else list(text_target)
            if len(targets) != len(passages):
                raise ValueError(f"There are {len(passages)} texts but {len(targets)} targets.")
            batch = self.collate([self._encode(*pair) for pair in zip(passages, targets, strict=True)])
        if return_tensors == "pt":
            return batch
        return BatchEncoding(
            {name: rows.tolist() for name, rows in batch.items()}, tensor_type=return_tensors
        )

    def encode_record(self, record: RecordLike) -> dict[str, list[int]]:
        """One record's features, with labels for its first reference if it has any."""
        return self._encode(*self._read_pair(record))

    def encode_for_loss(self, record: RecordLike) -> dict[str, list[int]]:
        """Without the cuts, which take most of the time."""
        return self._encode(*self._read_pair(record), cut=False)

    def collate(self, features: Sequence[Mapping[str, Any]]) -> BatchEncoding:
        """Pad features into a batch."""
        batch = {}
        for name in features[0].keys() & {"input_ids", "shape_ids", "word_begins", *_CUTS, *_PADDING}:
            rows = [feature[name] for feature in features]
            table = np.full((len(rows), max(map(len, rows))), _PADDING.get(name, 0), dtype=np.int64)
            for line, row in zip(table, rows, strict=True):
                line[: len(row)] = row
            batch[name] = torch.from_numpy(table)
        batch["attention_mask"] = (batch["input_ids"] != self.tokenizer.pad_token_id).long()
        return BatchEncoding(dict(sorted(batch.items())))

    def read_passage(self, text: str) -> Passage:
        """Tokenize a source. Offsets are into the text as it is given."""
        ids, offsets, words = self._tokenize(text, self.max_source_length)
        unknown, size = self.tokenizer.unk_token_id, len(self.tokenizer)
        ids = [size + words.index(word) if i == unknown else i for i, word in zip(ids, words, strict=True)]
        return Passage(text, ids, offsets, words)

    def encode_passages(self, passages: Sequence[Passage]) -> BatchEncoding:
        """The tensors that `generate` takes."""
        if not passages:
            raise ValueError("There is no text to summarize: the batch is empty.")
        return self.collate([{**self._encode(one), "word_begins": _word_begins(one)} for one in passages])

    def write(self, passage: Passage, ids: Iterable[int], positions: Sequence[int] | None = None) -> Written:
        """One row of `generate` as text. Without its `copy_positions`, they are found by matching."""
        ids, marks = [int(i) for i in ids], {IGNORED, *self.tokenizer.all_special_ids}
        kept = [step for step, i in enumerate(ids) if i not in marks]
        ids = [ids[step] for step in kept]
        positions = find_copies(passage.ids, ids) if positions is None else [positions[step] for step in kept]
        words = [self.tokenizer.backend_tokenizer.id_to_token(i) or "" for i in ids]
        if self.guarded:
            words, positions = tidy(passage, words, positions)
        return write_out(passage, words, positions)

    def decode_prediction(self, ids: Iterable[int], record: RecordLike) -> str:
        """One row of `generate` as text, with what it copies spelt as in the record."""
        return self.write(self.read_passage(parse_record(record).text), ids).text

    def batch_decode(
        self, sequences: Iterable[Any], text: RecordLike | Iterable[RecordLike] | None = None, **options: Any
    ) -> list[str]:
        """The output of `generate` as texts. Without `text`, its input, they are the tokenizer's own."""
        if text is not None:
            rows, records = list(sequences), self.read_batch(text)
            each = len(rows) // len(records)
            return [self.decode_prediction(row, records[n // each]) for n, row in enumerate(rows)]
        rows = [[int(i) for i in row if i >= 0] for row in sequences]
        if any(i >= len(self.tokenizer) for row in rows for i in row):
            logger.warning("Copied unknown words are left out: decode with text=, the input, to keep them.")
        return self.tokenizer.batch_decode(rows, **options)

    def decode(self, ids: Any, text: RecordLike | None = None, **options: Any) -> Any:
        """`batch_decode` for one row, or for several if it is given several."""
        if len(ids) and np.ndim(ids[0].tolist() if torch.is_tensor(ids[0]) else ids[0]):
            return self.batch_decode(ids, text, **options)
        return self.batch_decode([ids], text, **options)[0]

    def _read_pair(self, record: RecordLike) -> tuple[Passage, str | None]:
        record = parse_record(record)
        return self.read_passage(record.text), next(iter(record.references), None)

    def _encode(self, passage: Passage, target: str | None = None, cut: bool = True) -> dict[str, list[int]]:
        shapes = [shape_of(word, passage.attached(n)) for n, word in enumerate(passage.words)]
        features = {"input_ids": passage.ids, "shape_ids": shapes}
        if self.guarded and cut:
            cuts = [(0, 0, 0), *((*cut, doubt) for cut, doubt in allowed_cuts(passage).items())]
            features |= dict(zip(_CUTS, map(list, zip(*cuts, strict=True)), strict=True))
        if target is not None:
            ids, _, words = self._tokenize(target, self.max_target_length - 1)
            own, unknown = dict(zip(passage.words, passage.ids, strict=True)), self.tokenizer.unk_token_id
            ids = [own.get(word, i) if i == unknown else i for i, word in zip(ids, words, strict=True)]
            features["labels"] = [*ids, self.tokenizer.eos_token_id]
            features["copy_positions"] = [*find_copies(passage.ids, ids, [*map(is_minor, words)]), -1]
        return features

    def _tokenize(self, text: str, limit: int) -> tuple[list[int], list[tuple[int, int]], list[str]]:
        backend = self.tokenizer.backend_tokenizer
        backend.encode_special_tokens = True  # "</s>" in a text is text
        backend.no_padding()
        encoding = backend.encode(_SURROGATE.sub(" ", text), add_special_tokens=False)
        offsets = encoding.offsets[:limit]
        return encoding.ids[:limit], offsets, [text[start:end].lower() for start, end in offsets]


def _word_begins(passage: Passage) -> list[int]:
    """For each token, whether it holds the first letter of a word, as budgets count words."""
    firsts = {match.start() for match in _WORD_BEGINS.finditer(passage.text, 0, passage.offsets[-1][1])}
    return [int(not firsts.isdisjoint(range(start, end))) for start, end in passage.offsets]
