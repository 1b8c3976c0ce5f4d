"""What every processor shares: reading records, knowing its languages, and saving its code."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from transformers import BatchFeature, ProcessorMixin

from gistkit.records import Record, RecordLike, parse_record
from gistkit.tokenization.languages import can_read, detect_language, language_name

from .model_types import MODEL_TYPES
from .publishable import CarriesCode, Publishable


class RecordProcessor(CarriesCode, Publishable, ProcessorMixin):
    """Turns records into a model's tensors. `languages` lists what the model reads; None means any.

    A subclass provides `__call__`, `encode_record`, `collate` and `decode_prediction`.
    """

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

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **options: Any) -> Any:
        """With all of the model's code: a Trainer uploads only the config, the weights and these files."""
        self.save_code(save_directory)
        name = MODEL_TYPES[self.model_type].classes["processing"]
        self.auto_map = {"AutoProcessor": f"auto_{self.model_type}.{name}"}
        self.register_for_auto_class()
        return super().save_pretrained(save_directory, *args, **options)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoProcessor") -> None:
        """Only for a user's subclass, whose code transformers then saves and names itself."""
        if cls.__name__ != MODEL_TYPES[cls.model_type].classes["processing"]:
            super().register_for_auto_class(auto_class)


def as_features(batch: Mapping[str, Any], return_tensors: str | None) -> BatchFeature:
    """Collated tensors as `__call__` returns them: lists, unless `return_tensors` names a kind."""
    data = dict(batch) if return_tensors == "pt" else {name: rows.tolist() for name, rows in batch.items()}
    return BatchFeature(data, tensor_type=return_tensors)
