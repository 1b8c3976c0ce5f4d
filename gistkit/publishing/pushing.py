"""One commit to the Hub, and what is said when it fails."""

import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import (
    CommitInfo,
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    get_token,
)
from huggingface_hub.errors import HfHubHTTPError, HTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import validate_repo_id

from gistkit.modeling.loading import STARTERS
from gistkit.modeling.model_types import MODEL_TYPES

from .cards import CARD_FILE, is_replaceable, read_card
from .converting import convert
from .staging import PROCESSOR_FILE, WEIGHT_FILES, Upload, stage

logger = logging.getLogger("gistkit")


def push(
    folder: str | os.PathLike[str],
    repo: str,
    *,
    private: bool | None = False,
    revision: str | None = None,
    token: str | None = None,
) -> str:
    """Upload a model's or an adapter's folder, or a starter, in one commit, and return that commit's address.

    The repository, and the branch `revision`, are made if they do not exist. The folder is only read.
    """
    source = Path(folder).expanduser()
    is_starter = (source / "starter.json").is_file() or (not source.is_dir() and str(folder) in STARTERS)
    if not (is_starter or source.is_dir()):
        raise OSError(f"{folder} is not a folder, nor a starter ({', '.join(STARTERS)}).")
    repository = Repository(repo, token, revision)
    with tempfile.TemporaryDirectory() as scratch:
        if is_starter:
            source = convert(folder, Path(scratch, "starter", repository.name.partition("/")[2]))
        upload = stage(source, repository.name, Path(scratch), token=token)
        if PROCESSOR_FILE not in upload.files and upload.read("config.json").get("model_type") in MODEL_TYPES:
            raise ValueError(f"{folder} has no processor: save it there with processor.save_pretrained.")
        repository.open(private)
        return repository.commit(upload, WEIGHT_FILES).commit_url


class Repository:
    """A branch of a repository on the Hub. Each of its failures is an OSError that names the cause."""

    def __init__(self, name: str, token: str | bool | None, revision: str | None) -> None:
        if not isinstance(token, str):
            token = None if token is False else get_token()
        if not token:
            raise OSError(
                "There is no token for the Hub: run `hf auth login`, or set HF_TOKEN to a write token."
            )
        self.api, self.name, self.revision = HfApi(token=token, library_name="gistkit"), name, revision
        self.files: list[str] = []
        try:
            validate_repo_id(name)
        except ValueError:
            raise ValueError(f"{name!r} is not the name of a repository, such as owner/name.") from None
        if "/" not in name:
            with self._explaining():
                self.name = f"{self.api.whoami()['name']}/{name}"

    def open(self, private: bool | None, create_pr: bool = False) -> None:
        """Make the repository and the branch if need be, and list their files."""
        with self._explaining():
            self.api.create_repo(self.name, private=private or None, exist_ok=True)
            if private and not self.api.repo_info(self.name).private:
                raise ValueError(
                    f"{self.name} exists and is public, so nothing was uploaded: "
                    "make it private in its settings, or name a new repository."
                )
            if self.revision and not create_pr and not self.revision.startswith("refs/pr/"):
                self.api.create_branch(self.name, branch=self.revision, exist_ok=True)
            self.files = self.api.list_repo_files(self.name, revision=self.revision)

    def commit(self, upload: Upload, replaces: Sequence[str] = (), **options: Any) -> CommitInfo:
        """Add the upload, and delete the other files that match `replaces`."""
        files = dict(upload.files)
        with self._explaining():
            if upload.card_is_generated and CARD_FILE in self.files:
                card = self.api.hf_hub_download(self.name, CARD_FILE, revision=self.revision)
                if not is_replaceable(read_card(Path(card))):
                    logger.warning(f"The card of {self.name} was edited, so it is kept: check its scores.")
                    del files[CARD_FILE]
            stale = [old for old in self.files if old not in files and any(fnmatch(old, p) for p in replaces)]
            operations: list[CommitOperation] = [
                *(CommitOperationAdd(name, file) for name, file in sorted(files.items())),
                *map(CommitOperationDelete, stale),
            ]
            options["commit_message"] = options.get("commit_message") or "Upload with gistkit"
            return self.api.create_commit(self.name, operations, revision=self.revision, **options)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (HTTPError, ConnectionError, RuntimeError) as error:
            # The client reports a large file's failure as a RuntimeError.
            cause = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error
            raise OSError(f"The push to {self.name} failed. {self._reason(cause)}") from error

    def _reason(self, error: BaseException) -> str:
        if isinstance(error, OfflineModeIsEnabled):
            return "Offline mode is on: unset HF_HUB_OFFLINE."
        if not isinstance(error, HfHubHTTPError):
            detail = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            return f"The connection to {self.api.endpoint} failed ({detail}): push again when it works."
        status = error.response.status_code
        said = " ".join((error.server_message or error.response.reason_phrase).split()).rstrip(".")
        advice = {
            401: "does not accept the token ({}): run `hf auth login` with a new one",
            403: "refused ({}): the token needs write access to this repository",
        }
        return f"The Hub {advice.get(status, 'answered with an error ({})').format(f'{status}: {said}')}."
