"""What every gistkit model shares: a format version, and how it is saved."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from transformers import PreTrainedConfig, PreTrainedModel

from .remote_code import EXPORTS, point_at_code, write_code

FORMAT_VERSION = 1


class GistConfig(PreTrainedConfig):
    """A config that records the format of its folder, and refuses a format that it does not know.

    Saving it saves the code of its model and pipeline.
    """

    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"This model is stored in format {self.format_version}, and this version of gistkit reads "
                f"formats up to {FORMAT_VERSION}: upgrade gistkit."
            )
        super().__post_init__(**kwargs)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        if self.model_type in EXPORTS:
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            write_code(self.model_type, Path(save_directory))
            point_at_code(self)
        super().save_pretrained(save_directory, *args, **kwargs)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoConfig") -> None:
        # AutoConfig calls this on remote code. transformers would then save a map that skips the entry module.
        if cls.model_type not in EXPORTS:
            super().register_for_auto_class(auto_class)


class GistPreTrainedModel(PreTrainedModel):
    """The base class of all gistkit models."""

    #: Replaces a blank card in a folder on its way to the named repository. None where gistkit is absent.
    fill_card: ClassVar[Callable[[Any, str], None] | None] = None

    @classmethod
    def from_pretrained(cls, *args: Any, use_safetensors: bool | None = True, **kwargs: Any) -> Any:
        """Load weights from safetensors, never from a pickle."""
        return super().from_pretrained(*args, use_safetensors=use_safetensors, **kwargs)

    def _upload_modified_files(self, working_dir: Any, repo_id: str, *args: Any, **kwargs: Any) -> Any:
        # push_to_hub writes its blank card after save_pretrained, and this is the only step that follows.
        if GistPreTrainedModel.fill_card:
            GistPreTrainedModel.fill_card(working_dir, repo_id)
        return super()._upload_modified_files(working_dir, repo_id, *args, **kwargs)
