"""Summarization that you can steer and check, native to Hugging Face.

Importing the package registers its models and processors with transformers' Auto classes.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# The command line checks its input before it pays for importing torch; loading a model registers later.
_main = getattr(sys.modules.get("__main__"), "main", None)
_in_command = getattr(_main, "__module__", "").startswith("gistkit_cli")

if TYPE_CHECKING or not _in_command:
    from .pipelining import pipeline as pipeline
    from .registry import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name == "pipeline":
            return import_module("gistkit.pipelining").pipeline
        if name[0].isupper():
            return getattr(import_module("gistkit.registry"), name)
        raise AttributeError(f"module 'gistkit' has no attribute {name!r}")
