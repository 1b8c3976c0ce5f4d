"""Texts to SeqCopySummarizer's tensors, with span labels, and its ids back to text."""

import logging
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import regex
from transformers import BatchEncoding, BatchFeature, PreTrainedTokenizerBase

from gistkit.modeling.base import IGNORED
from gistkit.modeling.padding import one_each, pad_columns
from gistkit.modeling.processing import RecordLike, RecordProcessor, as_features
from gistkit.records import parse_needs, parse_record
from gistkit.tokenization.words import count_words

from .copying import Passage, Written, find_copies, is_minor, write_out
from .vocabulary import shape_of
from .word_pieces import find_in_order, piece_features, read_words, word_costs, write_line

logger = logging.getLogger("gistkit")

_WORD_BEGINS = regex.compile(r"\p{Han}|(?<=(?:^|[\s\p{Han}])[^\s\p{L}\p{N}]*)[\p{L}\p{N}]")
_SURROGATE = regex.compile(r"\p{Cs}")
_TARGETS = {"labels": IGNORED, "copy_positions": -1}  # with what pads each
_INPUTS = ("input_ids", "shape_ids", "word_begins", "piece_ids", "piece_words", "budgets", "needs")
_SLACK = 3  # A reference is learnt under a budget with up to this many words to spare.


class SeqCopyProcessor(RecordProcessor):
    """Reads a record's text from its beginning, up to `max_source_length` tokens.

    Args:
        reads_lead: The model learnt from leads of several sentences, so a pipeline picks no key sentence.
        word_pieces: The tokenizer is a pretrained encoder's, which reads the pieces of each word.
        in_order: The model only deletes. Labels are a reference's words that keep the source's order.
        budgeted: Train on every reference, each with a word budget that no longer reference fits.
        guarded: Ignored. Stored folders and recipes have this key.
    """

    model_type = "seq_copy"

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        languages: Sequence[str] | None = None,
        max_source_length: int = 128,
        max_target_length: int = 48,
        reads_lead: bool = False,
        word_pieces: bool = False,
        in_order: bool = False,
        budgeted: bool = False,
        guarded: bool = False,
    ) -> None:
        super().__init__(tokenizer, languages)
        self.max_source_length, self.max_target_length = max_source_length, max_target_length
        self.reads_lead = reads_lead
        self.word_pieces, self.in_order, self.budgeted = word_pieces, in_order, budgeted

    def __call__(
        self,
        text: RecordLike | Iterable[RecordLike],
        text_target: str | Sequence[str] | None = None,
        return_tensors: str | None = None,
    ) -> BatchFeature:
        """A padded batch for `generate` or, with `text_target`, for the forward pass."""
        passages = [self.read_passage(record.text) for record in self.read_batch(text)]
        if text_target is None:
            return as_features(self.encode_passages(passages), return_tensors)
        targets = one_each(text_target, len(passages), "text_target")
        return as_features(self.collate([*map(self._encode, passages, targets)]), return_tensors)

    def encode_record(self, record: RecordLike) -> dict[str, list[int]]:
        """One record's features, with labels for its first reference if it has any."""
        return self._encode(*self._read_pair(record))

    def encode_for_loss(self, record: RecordLike) -> dict[str, Any]:
        """`encode_record` with the row's `needs` and, if `budgeted`, a row of labels for each budget."""
        row = record if isinstance(record, Mapping) else {}
        record = parse_record(record)
        passage, target = self._read_pair(record)
        needs = {"needs": _needs(passage, row["needs"])} if "needs" in row else {}
        if not self.budgeted or target is None:
            return self._encode(passage, target) | needs
        lines = [self._labels(passage, reference) for reference in record.references]
        drawn = _draw_budgets([*map(count_words, record.references)], random.Random(passage.text))
        targets = {name: [lines[n][name] for n, _ in drawn] for name in _TARGETS}
        features = self._encode(passage)
        size = len(features.get("piece_ids", passage.ids))  # The Trainer groups rows by "length".
        return {**features, **targets, **needs, "budgets": [budget for _, budget in drawn], "length": size}

    def collate(self, features: Sequence[Mapping[str, Any]]) -> BatchEncoding:
        """Pad features into a batch."""
        fillers = dict.fromkeys(_INPUTS, 0) | _TARGETS
        return BatchEncoding(pad_columns(features, fillers, {"input_ids": "attention_mask"}))

    def read_passage(self, text: str) -> Passage:
        """Tokenize a source. Offsets are into the text as it is given."""
        if self.word_pieces:
            return read_words(self.tokenizer, text, self.max_source_length)
        ids, offsets, words = self._tokenize(text, self.max_source_length)
        unknown, size = self.tokenizer.unk_token_id, len(self.tokenizer)
        ids = [size + words.index(word) if i == unknown else i for i, word in zip(ids, words, strict=True)]
        return Passage(text, ids, offsets, words)

    def encode_passages(self, passages: Sequence[Passage]) -> BatchEncoding:
        """The tensors that `generate` takes."""
        costs = word_costs if self.word_pieces else _word_begins
        return self.collate([{**self._encode(one), "word_begins": costs(one)} for one in passages])

    def write(self, passage: Passage, ids: Iterable[int], positions: Sequence[int] | None = None) -> Written:
        """One row of `generate` as text. Without its `copy_positions`, they are found by matching."""
        ids, marks = [int(i) for i in ids], {IGNORED, *self.tokenizer.all_special_ids}
        kept = [step for step, i in enumerate(ids) if i not in marks]
        ids = [ids[step] for step in kept]
        if positions is not None:
            positions = [positions[step] for step in kept]
        else:
            positions = (find_in_order if self.in_order else find_copies)(passage.ids, ids)
        if self.in_order:
            return write_line(passage, positions)
        words = [self.tokenizer.backend_tokenizer.id_to_token(i) or "" for i in ids]
        return write_out(passage, words, positions)

    def decode_prediction(self, ids: Iterable[int], record: RecordLike) -> str:
        """One row of `generate` as text, with what it copies spelt as in the record."""
        return self.write(self.read_passage(parse_record(record).text), ids).text

    def batch_decode(
        self, sequences: Iterable[Any], text: RecordLike | Iterable[RecordLike] | None = None, **options: Any
    ) -> list[str]:
        """The output of `generate` as texts. `text`, its input, supplies case and unknown words."""
        if text is not None:
            rows, records = list(sequences), self.read_batch(text)
            each = len(rows) // len(records)
            return [self.decode_prediction(row, records[n // each]) for n, row in enumerate(rows)]
        rows = [[int(i) for i in row if i >= 0] for row in sequences]
        if any(i >= len(self.tokenizer) for row in rows for i in row):
            logger.warning("Copied unknown words are left out: decode with text=, the input, to keep them.")
        return self.tokenizer.batch_decode(rows, **options)

    def decode(self, ids: Iterable[int], text: RecordLike | None = None, **options: Any) -> str:
        """`batch_decode` for one row."""
        return self.batch_decode([ids], text, **options)[0]

    def _read_pair(self, record: RecordLike) -> tuple[Passage, str | None]:
        record = parse_record(record)
        return self.read_passage(record.text), next(iter(record.references), None)

    def _encode(self, passage: Passage, target: str | None = None) -> dict[str, list[int]]:
        shapes = [shape_of(word, passage.attached(n)) for n, word in enumerate(passage.words)]
        features = {"input_ids": passage.ids, "shape_ids": shapes}
        if self.word_pieces:
            features |= piece_features(self.tokenizer, passage)
        return features if target is None else features | self._labels(passage, target)

    def _labels(self, passage: Passage, target: str) -> dict[str, list[int]]:
        limit, unknown = self.max_target_length - 1, self.tokenizer.unk_token_id
        if self.word_pieces:
            read = self.read_passage(target)
            ids = [i if i < len(self.tokenizer) else unknown for i in read.ids[:limit]]
            words = read.words[:limit]
        else:
            ids, _, words = self._tokenize(target, limit)
        if self.in_order:
            positions = find_in_order(passage.words, words)
            ids = [passage.ids[position] for position in positions]
        else:
            own = dict(zip(passage.words, passage.ids, strict=True))
            ids = [own.get(word, i) if i == unknown else i for i, word in zip(ids, words, strict=True)]
            positions = find_copies(passage.ids, ids, [*map(is_minor, words)])
        end = self.tokenizer.sep_token_id if self.word_pieces else self.tokenizer.eos_token_id
        return {"labels": [*ids, end], "copy_positions": [*positions, -1]}

    def _tokenize(self, text: str, limit: int) -> tuple[list[int], list[tuple[int, int]], list[str]]:
        backend = self.tokenizer.backend_tokenizer
        backend.encode_special_tokens = True  # "</s>" in a text is text
        backend.no_padding()
        encoding = backend.encode(_SURROGATE.sub(" ", text), add_special_tokens=False)
        offsets = encoding.offsets[:limit]
        return encoding.ids[:limit], offsets, [text[start:end].lower() for start, end in offsets]


def _needs(passage: Passage, labels: Any) -> list[list[int]]:
    """The label `needs` as rows of two positions and a percentage. A row of zeros means it is never empty."""
    places = {at: n for n, (start, end) in enumerate(passage.offsets) for at in range(start, end)}
    found = ((places.get(int(a)), places.get(int(b)), sure) for a, b, sure in parse_needs(labels))
    known = [[a, b, round(100 * sure)] for a, b, sure in found if a is not None and b is not None]
    return [[0, 0, 0], *known]


def _draw_budgets(sizes: Sequence[int], chance: random.Random) -> list[tuple[int, int]]:
    """Pairs of a reference's number and a budget. The first also gets a wide budget, or none (0)."""
    longest = max(sizes)
    drawn = [(0, chance.choice([0, longest + chance.randint(_SLACK + 1, 4 * _SLACK)]))]
    for number, size in enumerate(sizes):
        above = min((other for other in sizes if other > size), default=size + _SLACK + 1)
        drawn.append((number, chance.randrange(size, min(above, size + _SLACK + 1))))
    return drawn


def _word_begins(passage: Passage) -> list[int]:
    """For each token, whether it holds the first letter of a word, as budgets count words."""
    firsts = {match.start() for match in _WORD_BEGINS.finditer(passage.text, 0, passage.offsets[-1][1])}
    return [int(not firsts.isdisjoint(range(start, end))) for start, end in passage.offsets]
