"""`push_to_hub` for a model, a processor or a pipeline in memory."""

import filecmp
import logging
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo
from transformers import ProcessorMixin
from transformers.utils import cached_file

from gistkit.modeling.loading import DEFAULT_BASE, DEFAULT_REVISION, processor_of, whence
from gistkit.starters import starter_folder

from .cards import CARD_FILE, read_card, with_tags
from .pushing import Repository
from .runs import RUN_FILE
from .staging import ADAPTER_FILE, PROCESSOR_FILE, WEIGHT_FILES, Upload, stage

logger = logging.getLogger("gistkit")


def push_object(
    thing: Any,
    repo_id: str,
    *,
    commit_message: str | None = None,
    commit_description: str | None = None,
    private: bool | None = None,
    token: bool | str | None = None,
    revision: str | None = None,
    create_pr: bool = False,
    max_shard_size: int | str = "50GB",
    tags: str | Sequence[str] | None = None,
) -> CommitInfo:
    """Save the thing, and upload it in one commit.

    A model brings the processor that it was loaded with, if the repository has none.
    """
    repository = Repository(repo_id, token, revision)
    repository.open(private, create_pr)
    commit: dict[str, Any] = {
        "commit_message": commit_message,
        "commit_description": commit_description,
        "create_pr": create_pr,
    }
    with tempfile.TemporaryDirectory() as temporary:
        scratch, folder = Path(temporary), Path(temporary, "saved")
        if isinstance(thing, ProcessorMixin):
            thing.save_pretrained(folder)
            return repository.commit(
                Upload(scratch, {file.name: file for file in folder.iterdir()}), **commit
            )

        model = thing.model if hasattr(thing, "processor") else thing
        model.save_pretrained(folder, max_shard_size=max_shard_size)
        if model is not thing:
            thing.processor.save_pretrained(folder)
        elif PROCESSOR_FILE not in repository.files and not (folder / ADAPTER_FILE).is_file():
            _save_processor(model, folder, repository.name, token)
        _keep_history(Path(model.name_or_path), folder)
        is_default = Path(model.name_or_path).name == DEFAULT_REVISION  # its folder in the cache
        base = DEFAULT_BASE if is_default else model.name_or_path
        upload = stage(folder, repository.name, scratch, base, token)
        card = read_card(upload.files[CARD_FILE])
        asked = [*(model.model_tags or ()), *([tags] if isinstance(tags, str) else tags or ())]
        upload.write(CARD_FILE, with_tags(card, asked))
        return repository.commit(upload, WEIGHT_FILES, **commit)


def _save_processor(model: Any, folder: Path, repo: str, token: bool | str | None) -> None:
    source, where = model.name_or_path, whence(model, token)
    if source and (
        starter_folder(source)
        or cached_file(source, PROCESSOR_FILE, _raise_exceptions_for_missing_entries=False, **where)
    ):
        processor_of(model, token).save_pretrained(folder)
    else:
        logger.warning(
            f"The model was not loaded with a processor: call processor.push_to_hub({repo!r}) too."
        )


def _keep_history(source: Path, folder: Path) -> None:
    """The run and the card of the folder that a model came from hold only while its weights are unchanged."""
    before, now = source / "model.safetensors", folder / "model.safetensors"
    if before.is_file() and now.is_file() and filecmp.cmp(before, now, shallow=False):
        for name in (RUN_FILE, CARD_FILE):
            if (source / name).is_file():
                shutil.copyfile(source / name, folder / name)
