"""What saving and uploading add to transformers' own: the model's code, and its card."""

import os
from pathlib import Path
from typing import Any

from .remote_code import code_files, not_exported

_UPLOAD_OPTIONS = ("repo_id", "token", "private", "revision", "create_pr", "commit_message")


class _CopiesCode:
    model_type: str

    def save_code(self, folder: str | os.PathLike[str]) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, text in self._code_files().items():
            Path(folder, name).write_text(text, encoding="utf-8")

    def _code_files(self) -> dict[str, str]:
        """Without gistkit, the code to save is the code that is running."""
        return {file.name: file.read_text("utf-8") for file in Path(__file__).parent.glob("[a-z]*.py")}


class CarriesCode(_CopiesCode):
    """A config or processor that saves its model's code beside itself."""

    @not_exported
    def _code_files(self) -> dict[str, str]:
        return code_files(self.model_type)


class Publishable:
    """Goes before a transformers class, so that gistkit makes its uploads."""

    @not_exported
    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Upload this with its code and, unless it is a processor, a card. The options are transformers'."""
        from gistkit.publishing.objects import push_object

        return push_object(self, repo_id, **options)

    @not_exported
    def save_pretrained(
        self, save_directory: str | os.PathLike[str], *args: Any, push_to_hub: bool = False, **options: Any
    ) -> Any:
        upload = {name: options.pop(name) for name in _UPLOAD_OPTIONS if name in options}
        saved = super().save_pretrained(save_directory, *args, **options)  # type: ignore[misc]
        if push_to_hub:
            self.push_to_hub(**{"repo_id": Path(save_directory).resolve().name, **upload})
        return saved
