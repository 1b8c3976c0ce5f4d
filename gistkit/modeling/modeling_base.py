"""What every gistkit model shares: a format version, and how it is saved."""

from typing import Any

from transformers import PreTrainedConfig, PreTrainedModel

FORMAT_VERSION = 1


class GistConfig(PreTrainedConfig):
    """A config that records the format of its folder, and refuses a format that it does not know."""

    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model is stored in format {self.format_version}, and this version of gistkit reads "
                f"formats up to {FORMAT_VERSION}: upgrade gistkit."
            )
        super().__post_init__(**kwargs)


class GistPreTrainedModel(PreTrainedModel):
    """The base class of all gistkit models."""
