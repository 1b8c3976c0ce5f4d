"""What every gistkit model shares: a format version, and how it is saved."""

import os
from typing import Any

import torch
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.utils import find_adapter_config_file, is_peft_available

from .model_types import MODEL_TYPES
from .placement import input_device, one_device
from .publishable import CarriesCode, Publishable

FORMAT_VERSION = 3  # The newest. A model is stored in the lowest format that holds it.
IGNORED = -100  # What pads labels, and the rows of sentence numbers that an extractor predicts.

_WHERE = ("cache_dir", "local_files_only", "revision", "subfolder", "token")


class Whence(dict[str, Any]):
    """The revision, token and cache that a model was loaded with. The token is never pickled or shown."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Whence, ({name: value for name, value in self.items() if name != "token"},)

    def __repr__(self) -> str:
        return repr(self.__reduce__()[1][0])


class GistConfig(CarriesCode, PreTrainedConfig):
    """A config that records the format of its folder, and refuses a format that it does not know.

    Saving it saves the code of its model and pipeline.
    """

    format_version: int = 1

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"This model is stored in format {self.format_version}, and this version of gistkit reads "
                f"formats up to {FORMAT_VERSION}: upgrade gistkit."
            )
        super().__post_init__(**kwargs)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        if kind := MODEL_TYPES.get(self.model_type):
            self.save_code(save_directory)
            names = kind.exported_classes(self.model_type).values()
            config, model, _, pipeline = (f"auto_{self.model_type}.{name}" for name in names)
            self.auto_map = {"AutoConfig": config, "AutoModel": model}
            self.auto_map |= {"AutoModelForSeq2SeqLM": model} if kind.writes else {}
            self.custom_pipelines = {"summarization": {"impl": pipeline, "pt": ["AutoModel"]}}
        super().save_pretrained(save_directory, *args, **kwargs)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoConfig") -> None:
        # AutoConfig calls this on remote code, and the map that is then saved would skip the entry module.
        if cls.model_type not in MODEL_TYPES:
            super().register_for_auto_class(auto_class)


class GistPreTrainedModel(Publishable, PreTrainedModel):
    """The base class of all gistkit models. `whence` finds the processor that lay beside its weights."""

    whence = Whence()
    #: Whether accelerate may spread it. It cannot serve weights that are read outside their module's call.
    divisible = True

    def __init__(self, config: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(config, *args, **kwargs)
        self.add_model_tags(["gistkit", "summarization"])  # for the cards that transformers and peft write

    @property
    def device(self) -> torch.device:
        return input_device(self)

    @classmethod
    def can_generate(cls) -> bool:
        # AutoModel adds GenerationMixin to any remote class with a `generate`, even one that picks sentences.
        kind = MODEL_TYPES.get(getattr(cls.config_class, "model_type", ""))
        return kind.writes if kind else super().can_generate()

    @classmethod
    def from_pretrained(
        cls,
        pretrained_model_name_or_path: Any,
        *args: Any,
        use_safetensors: bool | None = True,
        **kwargs: Any,
    ) -> Any:
        """Load weights from safetensors, never from a pickle, and never without the adapter beside them."""
        source = pretrained_model_name_or_path
        where = {name: kwargs[name] for name in _WHERE if name in kwargs}
        if not is_peft_available() and find_adapter_config_file(source, **where):
            raise ImportError(f"{source} holds a LoRA adapter, which needs peft: pip install peft.")
        if not cls.divisible and kwargs.get("device_map") is not None:
            kwargs["device_map"] = one_device(kwargs["device_map"])
        loaded = super().from_pretrained(source, *args, use_safetensors=use_safetensors, **kwargs)
        (loaded[0] if isinstance(loaded, tuple) else loaded).whence = Whence(where)
        return loaded
