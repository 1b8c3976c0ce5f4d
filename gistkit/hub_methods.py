"""The part of `push_to_hub` and `save_pretrained` that needs gistkit, and so cannot travel with a model.

Loaded as remote code, the same classes keep transformers' own methods.
"""

import os
from functools import wraps
from pathlib import Path
from typing import Any

from .modeling.remote_code import write_code
from .pipelines.pipeline_base import RecordPipeline


def push_to_hub(self: Any, repo_id: str, **options: Any) -> Any:
    """Upload this with its code and, unless it is a processor, a card. The options are transformers'."""
    from .publishing.objects import push_object

    return push_object(self, repo_id, **options)


def attach(cls: Any, model_type: str) -> None:
    """Give these methods to a model class or a processor class."""
    save = cls.save_pretrained

    @wraps(save)
    def save_pretrained(
        self: Any,
        save_directory: str | os.PathLike[str],
        *args: Any,
        push_to_hub: bool = False,
        **options: Any,
    ) -> Any:
        upload = {name: options.pop(name) for name in _UPLOAD_OPTIONS if name in options}
        saved = save(self, save_directory, *args, **options)
        if hasattr(self, "tokenizer"):
            # During training, the Trainer uploads only the config, the weights and what the processor saves.
            write_code(model_type, Path(save_directory))
        if push_to_hub:
            self.push_to_hub(**{"repo_id": Path(save_directory).resolve().name, **upload})
        return saved

    cls.save_pretrained, cls.push_to_hub = save_pretrained, push_to_hub


_UPLOAD_OPTIONS = ("repo_id", "token", "private", "revision", "create_pr", "commit_message")

RecordPipeline.push_to_hub = push_to_hub
