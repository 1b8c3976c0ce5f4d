"""What every processor shares: reading records, and the text functions that pipelines need."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from transformers import BatchFeature, ProcessorMixin

from .languages import can_read, detect_language, language_name
from .records import Record, parse_record
from .sentences import ends_sentence, split_sentences, with_stop
from .tracing import Tracer
from .words import count_words, join_sentences, truncate_words

IGNORED = -100  # What pads labels, and the rows of sentence numbers that an extractor predicts.

RecordLike = str | Mapping[str, Any] | Record


class RecordProcessor(ProcessorMixin):
    """Turns records into a model's tensors. `languages` lists what the model reads; None means any.

    A subclass provides `__call__`, `encode_record`, `collate` and `decode_prediction`.
    """

    _auto_class = "AutoProcessor"  # save_pretrained then writes the code, and names it for AutoProcessor

    read = staticmethod(parse_record)
    count_words = staticmethod(count_words)
    truncate_words = staticmethod(truncate_words)
    join_sentences = staticmethod(join_sentences)
    split_sentences = staticmethod(split_sentences)
    ends_sentence = staticmethod(ends_sentence)
    with_stop = staticmethod(with_stop)

    def __init__(self, tokenizer: Any, languages: Sequence[str] | None = None) -> None:
        super().__init__(tokenizer)
        self.languages = None if languages is None else list(languages)

    def read_batch(self, inputs: RecordLike | Iterable[RecordLike]) -> list[Record]:
        """One text or record, or several, as a list of records."""
        if isinstance(inputs, str | Mapping | Record):
            return [parse_record(inputs)]
        return [parse_record(one) for one in inputs]

    def encode_for_loss(self, record: RecordLike) -> Any:
        """`encode_record` for a row that is only trained on, which may lack what only `generate` reads."""
        return self.encode_record(record)

    def can_read(self, record: Record) -> bool:
        """Whether the record is in one of the model's languages."""
        return can_read(self.languages, record.text, record.language)

    def language_of(self, record: Record) -> str:
        """The English name of the record's language."""
        return language_name(record.language or detect_language(record.text))

    def check_language(self, record: Record) -> None:
        """Refuse a record that the model cannot read."""
        if not self.can_read(record):
            known = " and ".join(map(language_name, self.languages or ()))
            raise ValueError(
                f"This model reads only {known}, and cannot read this text, which is in "
                f"{self.language_of(record)}. The extractive method with query-scorer can; if the language "
                "is wrong, name it with the language option."
            )

    @staticmethod
    def tracer(record: Record) -> Tracer:
        """Finds the sources of summary sentences in the record."""
        return Tracer(record.sentences)

    @staticmethod
    def select_by_tfidf(record: Record, *, max_words: int | None = None, sentences: int | None = None) -> Any:
        """The selector of a pipeline that has no second model."""
        from .tfidf import select_by_tfidf

        return select_by_tfidf(record, max_words=max_words, sentences=sentences)


def as_features(batch: Mapping[str, Any], return_tensors: str | None) -> BatchFeature:
    """Collated tensors as `__call__` returns them: lists, unless `return_tensors` names a kind."""
    data = dict(batch) if return_tensors == "pt" else {name: rows.tolist() for name, rows in batch.items()}
    return BatchFeature(data, tensor_type=return_tensors)
