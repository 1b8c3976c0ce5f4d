"""Which of a model's files is damaged, and what cures it. The libraries' own errors name no file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from safetensors import SafetensorError, safe_open


@contextmanager
def naming_damage(
    source: str | os.PathLike[str], revision: str | None = None, cure: str = ""
) -> Iterator[None]:
    """Around the loading of a folder or Hub id: if that fails and a file is damaged, an OSError names it."""
    try:
        yield
    except Exception as error:  # tokenizers raises a bare Exception
        is_folder = Path(source).is_dir()
        folder = Path(source) if is_folder else _snapshot(os.fspath(source), revision)
        file = next(filter(_is_damaged, sorted(folder.iterdir())), None) if folder else None
        if file is None:
            raise
        if not is_folder:
            cure = f"run `hf download {source} {file.name} --revision {file.parent.name} --force-download`"
        cure = cure or "save or copy the model again"
        raise OSError(f"{file} is damaged or cut short: {cure}.") from error


def _snapshot(repo: str, revision: str | None) -> Path | None:
    """The repository's folder in the Hugging Face cache."""
    try:
        found = (
            try_to_load_from_cache(repo, name, revision=revision)
            for name in ("config.json", "adapter_config.json")
        )
        return next((Path(file).parent for file in found if isinstance(file, str)), None)
    except HFValidationError:
        return None


def _is_damaged(file: Path) -> bool:
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors":
            with safe_open(file, "pt"):
                pass
    except (ValueError, SafetensorError):
        return True
    except OSError:  # It cannot be read, and the error of loading says so.
        pass
    return False
