"""Summarization that you can steer and check, native to Hugging Face.

Importing the package registers its models and processors with transformers' Auto classes, which loads torch.
With GISTKIT_LAZY_IMPORT=1 in the environment, that waits until a model is first needed.
"""

import os
from importlib import import_module
from typing import Any

from .modeling.model_types import MODEL_TYPES

__version__ = "0.1.0"
__all__ = ["pipeline", *(name for kind in MODEL_TYPES.values() for name in kind.classes.values())]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gistkit' has no attribute {name!r}")
    return getattr(import_module("gistkit.api" if name == "pipeline" else "gistkit.modeling.registry"), name)


if os.environ.get("GISTKIT_LAZY_IMPORT") != "1":
    import_module("gistkit.api")
