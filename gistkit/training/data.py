"""A recipe's records: read, given guidance, and encoded in parallel into the `datasets` cache."""

import hashlib
import json
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import datasets
from datasets import Dataset

from gistkit.reading import load_dataset
from gistkit.records import parse_record
from gistkit.tokenization.oracle import greedy_oracle

from .recipe import DataSettings

_ROWS_A_WORKER = 500
_MOST_WORKERS = 8


def read_data(data: DataSettings, seed: int, require: tuple[str, ...] = ()) -> tuple[Dataset, Dataset | None]:
    """The training and validation records. A missing file or column is refused here."""
    train = _read(data, data.train, data.train_split, data.train_limit, require)
    if data.validation:
        return train, _read(data, data.validation, data.validation_split, data.validation_limit, require)
    if not data.hold_out:
        return train, None
    size = min(max(1, round(data.hold_out * len(train))), data.validation_limit or len(train))
    if size >= len(train):
        raise ValueError("There are too few rows to hold any out for validation: set data.hold_out=null.")
    parts = train.train_test_split(test_size=size, seed=seed)
    return parts["train"], parts["test"]


def _read(
    data: DataSettings, sources: list[str], split: str, limit: int | None, require: tuple[str, ...]
) -> Dataset:
    parts = []
    for source in sources:
        path = os.path.expanduser(Path(data.folder, source) if data.folder else source)  # noqa: PTH111
        try:
            part = load_dataset(
                path,
                columns=data.columns,
                split=split,
                name=data.subset,
                limit=limit,
                require=("summary", *require),
            )
        except FileNotFoundError as error:
            hint = (
                "" if data.folder or Path(path).is_absolute() else " Say where it is with data.folder=FOLDER."
            )
            raise FileNotFoundError(f"{error}{hint}") from None
        except ValueError as error:
            raise ValueError(str(error).replace("--column ", "data.columns.")) from None
        parts.append(part)
    return parts[0] if len(parts) == 1 else datasets.concatenate_datasets(parts)


def add_guidance(
    records: Dataset, guidance: str | None, data: DataSettings, device: Any, *, training: bool
) -> Dataset:
    """Records whose `guidance` is their own (None), `none`, the `oracle`'s, or an extractor's."""
    if guidance is not None:
        records = _choose(records, guidance, data, device, training=training)
    if not data.guidance_only:
        return records
    return records.map(
        _guidance_as_text, features=records.features, new_fingerprint=_fingerprint(records, "only")
    )


def _guidance_as_text(row: dict[str, Any]) -> dict[str, Any]:
    if not row["guidance"]:
        raise ValueError(
            f"The record {row['id']!r} has no guidance for data.guidance_only to read: "
            "set data.guidance and data.validation_guidance."
        )
    return {
        "documents": [{"text": "\n\n".join(row["guidance"]), "date": None, "title": None}],
        "guidance": [],
    }


def _choose(records: Dataset, guidance: str, data: DataSettings, device: Any, *, training: bool) -> Dataset:
    choose: Callable[[dict[str, Any]], dict[str, Any]]
    workers = _workers(records, data)
    if guidance == "none" or (guidance == "oracle" and training and not data.guidance_only):
        # The processor computes the oracle of a record without guidance, for training mode only.
        choose, key = _no_guidance, "none"
    elif guidance == "oracle":
        choose, key = partial(_oracle_guidance, data.guidance_sentences), "oracle"
    else:
        from gistkit.selection import load_extractor

        selector = load_extractor(guidance, device=device)
        choose, key = partial(_selected_guidance, selector, data.guidance_sentences), _weights_key(guidance)
        workers = None  # a model uses the cores itself
    fingerprint = _fingerprint(records, key, data.guidance_sentences)
    return records.map(
        choose, features=records.features, num_proc=workers, new_fingerprint=fingerprint, desc="Guidance"
    )


def _no_guidance(row: dict[str, Any]) -> dict[str, Any]:
    return {"guidance": []}


def _oracle_guidance(limit: int, row: dict[str, Any]) -> dict[str, Any]:
    record = parse_record(row)
    texts = [sentence.text for sentence in record.sentences]
    chosen = greedy_oracle(texts, record.references[0], limit) or [0]  # no sentence shares a word with it
    return {"guidance": [texts[index] for index in chosen]}


def _selected_guidance(selector: Any, limit: int, row: dict[str, Any]) -> dict[str, Any]:
    record = parse_record({"documents": row["documents"], "query": row["query"]})  # it never sees a reference
    chosen = selector(record, sentences=limit).chosen
    return {"guidance": [record.sentences[index].text for index in sorted(chosen)]}


def encode(
    records: Dataset, processor: Any, data: DataSettings, *, oracle: bool = True, training: bool = False
) -> Dataset:
    """The model's inputs and labels, a row for each record; without `oracle`, less the oracle's guidance."""
    tokenizer = processor.tokenizer
    pieces = tokenizer.backend_tokenizer.to_str() if tokenizer.is_fast else json.dumps(tokenizer.get_vocab())
    rules = {key: value for key, value in json.loads(pieces).items() if key not in ("truncation", "padding")}
    encoded = records.map(
        partial(_encode, processor.encode_for_loss if training else processor.encode_record),
        remove_columns=records.column_names,
        num_proc=_workers(records, data),
        new_fingerprint=_fingerprint(records, processor.to_json_string(), rules, training),
        desc="Encoding",
    )
    if oracle:
        return encoded
    return encoded.remove_columns([name for name in encoded.column_names if name.startswith("oracle_")])


def _encode(encode_record: Any, row: dict[str, Any]) -> Any:
    try:
        return encode_record(dict(row))
    except ValueError as error:
        raise ValueError(f"The record {row['id']!r} cannot be used: {error}") from None


def _workers(records: Dataset, data: DataSettings) -> int | None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(data.workers, len(records)) if data.workers else len(records) // _ROWS_A_WORKER
    count = min(count, data.workers or min(cores, _MOST_WORKERS))
    return count if count > 1 else None


def _fingerprint(records: Dataset, *settings: Any) -> str:
    key = json.dumps([records._fingerprint, _code_digest(), *settings], sort_keys=True)
    return hashlib.sha256(key.encode()).hexdigest()[:32]


@cache
def _code_digest() -> str:
    """Changes with the code that makes labels, so that an upgrade never meets a stale cache."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _weights_key(extractor: str) -> str:
    """Changes when an extractor is trained again."""
    from gistkit.starters import starter_folder

    digest = hashlib.sha256(extractor.encode())
    for file in sorted((starter_folder(extractor) or Path(extractor)).glob("*")):
        if file.is_file():
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
