"""Data sets that the `datasets` library opens: on the Hub, or in a folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any


def open_dataset(source: str, split: str | None, name: str | None, limit: int | None) -> Any:
    """The split, in the `datasets` cache. With a `limit`, only that many rows are fetched from the Hub."""
    import datasets

    streams = bool(limit) and _can_stream(source, split, name)
    with _explained(source):
        if any((Path(source) / marker).is_file() for marker in ("state.json", "dataset_dict.json")):
            data = datasets.load_from_disk(source)
        else:
            data = datasets.load_dataset(
                source, name, split=split, **({"streaming": True} if streams else {})
            )
    if isinstance(data, dict):
        if split not in data and (split is not None or len(data) > 1):
            raise ValueError(f"{source} has the splits {', '.join(data)}: choose one with --split.")
        data = data[split or next(iter(data))]
    if not isinstance(data, datasets.IterableDataset):
        return data
    # Rows are read several times, so they are kept. The stream's addresses name the set's commit, and so
    # the cache's key changes when the set does.
    with _explained(source):
        return datasets.Dataset.from_generator(
            _first_rows, features=data.features, gen_kwargs={"stream": data, "limit": limit}
        )


def _can_stream(source: str, split: str | None, name: str | None) -> bool:
    """Not a set that is on this disk already, nor a slice such as `test[:10%]`, which no stream has."""
    from datasets import config, naming

    if Path(source).exists() or config.HF_HUB_OFFLINE or not re.fullmatch(r"[\w.]*", split or ""):
        return False
    *owner, title = source.split("/")
    folder = Path(config.HF_DATASETS_CACHE, "___".join([*owner, naming.camelcase_to_snakecase(title)]))
    return not any(folder.glob(f"{name or '*'}/*/*/{config.DATASET_INFO_FILENAME}"))


def _first_rows(stream: Any, limit: int) -> Iterator[dict[str, Any]]:
    return islice(stream, limit)


@contextmanager
def _explained(source: str) -> Iterator[None]:
    from datasets.exceptions import DatasetGenerationError

    try:
        yield
    except Exception as error:  # network, Hub and Arrow failures have no common base
        cause = error.__cause__ if isinstance(error, DatasetGenerationError) else None
        reason = " ".join(str(cause or error).split())
        raise OSError(f"{source} is not a file, and could not be loaded as a data set: {reason}") from error
