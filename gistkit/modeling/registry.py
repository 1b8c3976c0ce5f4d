"""The classes of each model type, registered with transformers' Auto classes, and new models of them."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoProcessor

from .model_types import MODEL_TYPES


def _register(model_type: str) -> tuple[Any, Any]:
    kind = MODEL_TYPES[model_type]
    classes = {
        name: getattr(import_module(f"gistkit.modeling.{model_type}.{module}"), name)
        for module, name in kind.classes.items()
    }
    globals().update(classes)
    config, model, processor = classes.values()
    AutoConfig.register(model_type, config, exist_ok=True)
    AutoModel.register(config, model, exist_ok=True)
    AutoProcessor.register(config, processor, exist_ok=True)
    if kind.writes:
        AutoModelForSeq2SeqLM.register(config, model, exist_ok=True)
    return model, processor


#: Each model type's model class and processor class.
MODELS = {model_type: _register(model_type) for model_type in MODEL_TYPES}


def build(
    model_type: str,
    base: str | None = None,
    revision: str | None = None,
    config: Mapping[str, Any] | None = None,
    processor: Mapping[str, Any] | None = None,
    records: Iterable[Mapping[str, Any]] | None = None,
) -> tuple[Any, Any]:
    """A model and its processor, with the given settings. `records` are what a vocabulary is learnt from."""
    if model_type not in MODEL_TYPES:
        raise ValueError(f"Unknown model type {model_type!r}: choose one of {', '.join(MODEL_TYPES)}.")
    builder = import_module(f"gistkit.modeling.{model_type}.building")
    return builder.build(base, revision, dict(config or {}), dict(processor or {}), records)
