"""Records as a `datasets.Dataset` with one schema, whatever their source."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gistkit import records
from gistkit.tokenization import dates

from .rows import strict_records
from .sources import content_digest

if TYPE_CHECKING:
    from datasets import Dataset


def load_dataset(
    source: str | os.PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    split: str | None = None,
    name: str | None = None,
    limit: int | None = None,
    require: Sequence[str] = (),
    dayfirst: bool | None = None,
) -> "Dataset":
    """`read_records` as a memory-mapped set of `id`, `documents`, `query`, `guidance` and `references`.

    Its fingerprint follows the source's content and these arguments, so `.map` results are cached.
    """
    from datasets import Dataset, Features, Value
    from datasets.exceptions import DatasetGenerationError

    options: dict[str, Any] = {
        "columns": dict(columns or {}),
        "split": split,
        "name": name,
        "limit": limit,
        "require": list(require),
        "dayfirst": dayfirst,
    }
    key = json.dumps(
        [content_digest(os.fspath(source), split, name, limit), options, _code_digest()], sort_keys=True
    )
    text = Value("string")
    schema = {
        "id": text,
        "documents": [{"text": text, "date": text, "title": text}],
        "query": text,
        "guidance": [text],
        "references": [text],
    }

    labels = {"needs": [[Value("float32")]]} if "needs" in options["columns"] else {}

    def generate() -> Iterator[dict[str, Any]]:
        for record in strict_records(source, **options):
            yield _uniform(record) | {name: record.get(name, []) for name in labels}

    try:
        return Dataset.from_generator(
            generate,
            features=Features(schema | labels),
            fingerprint=hashlib.sha256(key.encode()).hexdigest()[:32],
        )
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, ValueError | OSError):
            raise error.__cause__ from None
        raise


def _code_digest() -> str:
    """Changes with the code that reads rows, so that an upgrade never meets a stale cache."""
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(records.__file__), Path(dates.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _uniform(record: dict[str, Any]) -> dict[str, Any]:
    documents = record.get("documents") or [{**record, "text": record["document"]}]
    return {
        "id": str(record["id"]),
        "documents": [
            {key: document.get(key) for key in ("text", "date", "title")} for document in documents
        ],
        "query": record.get("query"),
        "guidance": record.get("guidance", []),
        "references": record.get("references") or ([record["summary"]] if "summary" in record else []),
    }
