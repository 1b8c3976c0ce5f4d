"""The record of how a model was made, in the form that may be shared."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from gistkit.modeling.loading import DEFAULT_BASE, DEFAULT_MODEL, DEFAULT_REVISION
from gistkit.starters import starter_folder

RUN_FILE = "run.json"
#: What a card says of each starter, beyond what a run records.
NOTES: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("card_notes.yaml").read_text("utf-8"))


def read_json(file: Path) -> dict[str, Any]:
    """The object in a file, which is empty if there is no such file."""
    if not file.is_file():
        return {}
    try:
        return dict(json.loads(file.read_text("utf-8-sig")))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{file} is damaged: {error}.") from error


def starter_run(name_or_folder: str) -> dict[str, Any]:
    """A starter's run, with the notes on it if it is a bundled one."""
    notes = NOTES["starters"].get(name_or_folder)
    notes = {"starter": name_or_folder, **notes} if notes else {}
    if name_or_folder == DEFAULT_MODEL:
        return {"base_model": DEFAULT_BASE, "base_revision": DEFAULT_REVISION, "converted": "bart", **notes}
    return read_json(Path(starter_folder(name_or_folder) or name_or_folder, RUN_FILE)) | notes


def shareable(values: Any) -> Any:
    """The values with each absolute path cut to its last part, since a path names its owner's folders."""
    if isinstance(values, dict):
        return {key: shareable(value) for key, value in values.items()}
    if isinstance(values, list):
        return [*map(shareable, values)]
    if isinstance(values, str) and (Path(values).is_absolute() or values.startswith("~/")):
        return Path(values).name
    return values


def is_hub_id(name: str | None, *, bare: bool = False) -> bool:
    """Whether this is `owner/name`, or with `bare` also a name alone, and is not a path here."""
    pattern = r"(\w[\w.-]*/)?\w[\w.-]*" if bare else r"\w[\w.-]*/\w[\w.-]*"
    return bool(name and re.fullmatch(pattern, name, re.ASCII) and not Path(name).exists())
