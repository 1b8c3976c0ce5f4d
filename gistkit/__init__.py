"""Summarization that you can steer and check, native to Hugging Face.

Importing the package registers its models and processors with transformers' Auto classes, which loads torch.
With GISTKIT_LAZY_IMPORT=1 in the environment, that waits until a model is first needed.
"""

import os
import sys
from importlib import import_module
from typing import Any

from .modeling import hook
from .modeling.model_types import MODEL_TYPES
from .moved import MOVED, MovedModules

__version__ = "0.1.0"
__all__ = ["pipeline", *(name for kind in MODEL_TYPES.values() for name in kind.classes.values())]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(
            import_module("gistkit.api" if name == "pipeline" else "gistkit.modeling.registry"), name
        )
    if name in MOVED:
        return import_module(f"gistkit.{name}")
    raise AttributeError(f"module 'gistkit' has no attribute {name!r}")


sys.meta_path.append(MovedModules())
hook.offer(
    push="gistkit.publishing.objects:push_object",
    tracer="gistkit.grounding.tracing:tracer",
    with_files_read="gistkit.reading:with_files_read",
    with_origin="gistkit.reading:with_origin",
    select_by_tfidf="gistkit.selection.simple:select_by_tfidf",
)
if os.environ.get("GISTKIT_LAZY_IMPORT") != "1":
    import_module("gistkit.api")
