"""New models, from a pretrained base or from nothing, each with its processor."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

MODEL_TYPES = ("guided_moe", "bert_ext", "match_sum", "hier_gru", "seq_copy")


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
    import_module("gistkit.registry")
    builder = import_module(f"{__name__}.{model_type}")
    return builder.build(base, revision, dict(config or {}), dict(processor or {}), records)
