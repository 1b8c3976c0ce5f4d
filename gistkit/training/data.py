"""A recipe's records: read, given guidance, and encoded in parallel into the `datasets` cache."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import datasets
import torch
from datasets import Dataset, Features, Value
from datasets.exceptions import DatasetGenerationError

from gistkit.reading.rows import read_rows, valid_records
from gistkit.reading.sources import content_digest
from gistkit.records import Selector, parse_record
from gistkit.selection import load_extractor
from gistkit.starters import starter_folder
from gistkit.tokenization.oracle import greedy_oracle

from .recipe import DataSettings

_ROWS_A_WORKER = 500
_MOST_WORKERS = 8
_TEXT = Value("string")
_SCHEMA = {
    "id": _TEXT,
    "documents": [{"text": _TEXT, "date": _TEXT, "title": _TEXT}],
    "query": _TEXT,
    "guidance": [_TEXT],
    "references": [_TEXT],
}

Row = dict[str, Any]


def read_data(data: DataSettings, seed: int, labelled: bool = True) -> tuple[Dataset, Dataset | None]:
    """The training and validation records. A missing file or column is refused here."""
    train = _read(data, data.train, data.train_split, data.train_limit, labelled)
    if data.validation:
        return train, _read(data, data.validation, data.validation_split, data.validation_limit, labelled)
    if not data.hold_out:
        return train, None
    size = min(max(1, round(data.hold_out * len(train))), data.validation_limit or len(train))
    if size >= len(train):
        raise ValueError("There are too few rows to hold any out for validation: set data.hold_out=null.")
    parts = train.train_test_split(test_size=size, seed=seed)
    return parts["train"], parts["test"]


def _read(data: DataSettings, sources: list[str], split: str, limit: int | None, labelled: bool) -> Dataset:
    parts = []
    for source in sources:
        path = os.path.expanduser(Path(data.folder, source) if data.folder else source)  # noqa: PTH111
        try:
            parts.append(_cached_records(path, data, split, limit, labelled))
        except FileNotFoundError as error:
            if data.folder or Path(path).is_absolute():
                raise
            raise FileNotFoundError(f"{error} Say where it is with data.folder=FOLDER.") from None
        except ValueError as error:
            raise ValueError(str(error).replace("--column ", "data.columns.")) from None
    return parts[0] if len(parts) == 1 else datasets.concatenate_datasets(parts)


def _cached_records(
    source: str, data: DataSettings, split: str, limit: int | None, labelled: bool
) -> Dataset:
    """The records in one schema, whatever their source. They are read again only if its content changes."""
    options: dict[str, Any] = {"columns": data.columns, "split": split, "name": data.subset, "limit": limit}
    options["require"] = ["summary"] if labelled else []
    labels = {"needs": [[Value("float32")]]} if "needs" in data.columns else {}

    def generate() -> Iterator[Row]:
        for record in valid_records(source, read_rows(source, **options)):
            documents = record.get("documents") or [{**record, "text": record["document"]}]
            yield {
                "id": str(record["id"]),
                "documents": [{key: one.get(key) for key in ("text", "date", "title")} for one in documents],
                "query": record.get("query"),
                "guidance": record.get("guidance", []),
                "references": record.get("references") or [*filter(None, [record.get("summary")])],
                **{name: record.get(name, []) for name in labels},
            }

    fingerprint = cache_key(content_digest(source, split, data.subset, limit), options)
    try:
        return Dataset.from_generator(generate, features=Features(_SCHEMA | labels), fingerprint=fingerprint)
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, ValueError | OSError):
            raise error.__cause__ from None
        raise


def unlabelled_row(row: Row) -> Row:
    """What a model may be given of a row when it summarizes: never its references."""
    return {name: row[name] for name in ("documents", "query", "guidance")}


def add_guidance(
    records: Dataset, guidance: str | None, data: DataSettings, device: torch.device, *, training: bool
) -> Dataset:
    """Records whose `guidance` is their own (None), `none`, the `oracle`'s, or an extractor's."""
    if guidance is not None:
        records = _with_chosen_guidance(records, guidance, data, device, training=training)
    if not data.guidance_only:
        return records
    fingerprint = cache_key(records._fingerprint, "only")
    return records.map(_guidance_as_text, features=records.features, new_fingerprint=fingerprint)


def _guidance_as_text(row: Row) -> Row:
    if not row["guidance"]:
        raise ValueError(
            f"The record {row['id']!r} has no guidance for data.guidance_only to read: "
            "set data.guidance and data.validation_guidance."
        )
    return {
        "documents": [{"text": "\n\n".join(row["guidance"]), "date": None, "title": None}],
        "guidance": [],
    }


def _with_chosen_guidance(
    records: Dataset, guidance: str, data: DataSettings, device: torch.device, *, training: bool
) -> Dataset:
    choose: Callable[[Row], Row]
    workers = count_workers(records, data)
    if guidance == "none" or (guidance == "oracle" and training and not data.guidance_only):
        # The processor computes the oracle of a record without guidance, for training mode only.
        choose, key = _no_guidance, "none"
    elif guidance == "oracle":
        choose, key = partial(_oracle_guidance, data.guidance_sentences), "oracle"
    else:
        selector = load_extractor(guidance, device=device)
        choose, key = partial(_selected_guidance, selector, data.guidance_sentences), weights_key(guidance)
        workers = None  # a model uses the cores itself
    fingerprint = cache_key(records._fingerprint, key, data.guidance_sentences)
    return records.map(
        choose, features=records.features, num_proc=workers, new_fingerprint=fingerprint, desc="Guidance"
    )


def _no_guidance(row: Row) -> Row:
    return {"guidance": []}


def _oracle_guidance(limit: int, row: Row) -> Row:
    record = parse_record(row)
    texts = [sentence.text for sentence in record.sentences]
    chosen = greedy_oracle(texts, record.references[0], limit) or [0]  # no sentence shares a word with it
    return {"guidance": [texts[index] for index in chosen]}


def _selected_guidance(selector: Selector, limit: int, row: Row) -> Row:
    record = parse_record({"documents": row["documents"], "query": row["query"]})  # it never sees a reference
    chosen = selector(record, sentences=limit).chosen
    return {"guidance": [record.sentences[index].text for index in sorted(chosen)]}


def encode(
    records: Dataset, processor: Any, data: DataSettings, *, oracle: bool = True, training: bool = False
) -> Dataset:
    """The model's inputs and labels, a row for each record. `oracle=False` drops the oracle's guidance."""
    tokenizer = processor.tokenizer
    pieces = tokenizer.backend_tokenizer.to_str() if tokenizer.is_fast else json.dumps(tokenizer.get_vocab())
    rules = {key: value for key, value in json.loads(pieces).items() if key not in ("truncation", "padding")}
    encoded = records.map(
        partial(_encode, processor.encode_for_loss if training else processor.encode_record),
        remove_columns=records.column_names,
        num_proc=count_workers(records, data),
        new_fingerprint=cache_key(records._fingerprint, processor.to_json_string(), rules, training),
        desc="Encoding",
    )
    if oracle:
        return encoded
    return encoded.remove_columns([name for name in encoded.column_names if name.startswith("oracle_")])


def _encode(encode_record: Callable[[Row], Row], row: Row) -> Row:
    try:
        return encode_record(dict(row))
    except ValueError as error:
        raise ValueError(f"The record {row['id']!r} cannot be used: {error}") from None


def count_workers(records: Dataset, data: DataSettings) -> int | None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(data.workers, len(records)) if data.workers else len(records) // _ROWS_A_WORKER
    count = min(count, data.workers or min(cores, _MOST_WORKERS))
    return count if count > 1 else None


def cache_key(*inputs: Any) -> str:
    """The key of a step's result in the `datasets` cache."""
    key = json.dumps([_code_digest(), *inputs], sort_keys=True)
    return hashlib.sha256(key.encode()).hexdigest()[:32]


@cache
def _code_digest() -> str:
    """Changes with gistkit's code, so that an upgrade never meets a stale cache."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def weights_key(extractor: str) -> str:
    """Changes when an extractor is trained again."""
    digest = hashlib.sha256(extractor.encode())
    for file in sorted((starter_folder(extractor) or Path(extractor)).glob("*")):
        if file.is_file():
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
