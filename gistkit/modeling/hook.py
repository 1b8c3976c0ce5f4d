"""The one hook by which a model, a processor or a pipeline reaches a later stage of gistkit.

The package fills it as it is imported. Where the code runs without gistkit, it stays empty.
"""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

_offered: dict[str, str] = {}
_UPLOAD_OPTIONS = ("repo_id", "token", "private", "revision", "create_pr", "commit_message")


def offer(**functions: str) -> None:
    """Name functions, each as "module:name". They are imported when they are first used."""
    _offered.update(functions)


class Offered:
    """A class attribute that is the offered function of the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type) -> Any:
        if self.name not in _offered:
            raise AttributeError(f"{self.name} needs gistkit to be installed.")
        return resolve_name(_offered[self.name])


class Publishable:
    """Goes before a transformers class, so that an upload has its code and card wherever gistkit is there."""

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Upload this with its code and, unless it is a processor, a card. The options are transformers'."""
        if "push" not in _offered:
            return super().push_to_hub(repo_id, **options)  # type: ignore[misc]
        return resolve_name(_offered["push"])(self, repo_id, **options)

    def save_pretrained(
        self, save_directory: str | os.PathLike[str], *args: Any, push_to_hub: bool = False, **options: Any
    ) -> Any:
        upload = {name: options.pop(name) for name in _UPLOAD_OPTIONS if name in options}
        saved = self._save(save_directory, *args, **options)
        if push_to_hub:
            self.push_to_hub(**{"repo_id": Path(save_directory).resolve().name, **upload})
        return saved

    def _save(self, folder: str | os.PathLike[str], *args: Any, **options: Any) -> Any:
        return super().save_pretrained(folder, *args, **options)  # type: ignore[misc]
