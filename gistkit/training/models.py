"""The model that a recipe starts from."""

import dataclasses
import inspect
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import (
    CONFIG_MAPPING,
    MODEL_MAPPING,
    PROCESSOR_MAPPING,
    AutoConfig,
    AutoProcessor,
    GenerationConfig,
)

from gistkit.modeling.damage import naming_damage
from gistkit.modeling.loading import DEFAULT_MODEL, DEFAULT_SEARCH, default_folder
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.registry import build
from gistkit.starters import load_starter, starter_folder

from .checking import check_keys, read_value
from .recipe import ModelSettings, Recipe


def check_model(recipe: Recipe) -> ModelSettings:
    """The model's settings, with its type known and its keys checked. No weights are read."""
    settings = recipe.model
    model_type = settings.type if settings.path is None else _type_at(settings.path, settings.revision)
    config_class = CONFIG_MAPPING[model_type]
    fields = {field.name: field.type for field in dataclasses.fields(config_class)}
    check_keys(settings.config, fields, "model.config.")
    config = {
        key: value if value is None else read_value(fields[key], value, f"model.config.{key}")
        for key, value in settings.config.items()
    }
    if (
        settings.path is not None and model_type == "guided_moe"
    ):  # The news ranking does not suit new weights.
        config = {name: getattr(config_class, name) for name in DEFAULT_SEARCH} | config
    parameters = inspect.signature(PROCESSOR_MAPPING[config_class].__init__).parameters
    check_keys(settings.processor, set(parameters) - {"self", "tokenizer"}, "model.processor.")
    check_keys(settings.generation, GenerationConfig().to_dict(), "model.generation.")

    # The trainer's own smoothing would replace the model's loss, and so drop the experts' balance term.
    if (smoothing := recipe.training.get("label_smoothing_factor")) is not None:
        if "label_smoothing" in fields:
            config["label_smoothing"] = smoothing
        elif smoothing:
            raise ValueError(f"A {model_type} model has no label smoothing: drop label_smoothing_factor.")
    return dataclasses.replace(settings, type=model_type, config=config)


def _type_at(path: str, revision: str | None) -> str:
    if path == DEFAULT_MODEL:
        return "guided_moe"
    if not starter_folder(path) and not Path(path).is_dir() and (path.count("/") != 1 or path[0] in "./"):
        raise FileNotFoundError(f"model.path is {path}, which is no folder, starter or Hub id.")
    model_type = AutoConfig.from_pretrained(
        starter_folder(path) or path, revision=revision, trust_remote_code=False
    ).model_type
    if model_type not in MODEL_TYPES:
        raise ValueError(f"{path} is a {model_type} model, not one of gistkit's: give it as model.base.")
    return model_type


def make_model(settings: ModelSettings, records: Dataset) -> tuple[Any, Any]:
    """The model in float32, and its processor."""
    if settings.path is None:
        with naming_damage(settings.base, settings.revision) if settings.base else nullcontext():
            model, processor = build(
                str(settings.type),
                settings.base,
                settings.revision,
                settings.config,
                settings.processor,
                records,
            )
    elif starter_folder(settings.path):
        model, processor = load_starter(settings.path, config=settings.config, processor=settings.processor)
    else:
        path = str(default_folder()) if settings.path == DEFAULT_MODEL else settings.path
        with naming_damage(path, settings.revision):
            model, processor = _load(path, settings)
    if settings.generation:
        model.generation_config.update(**settings.generation)
    return model.float(), processor


def _load(path: str, settings: ModelSettings) -> tuple[Any, Any]:
    where = {"revision": settings.revision} if settings.revision and not Path(path).is_dir() else {}
    config = AutoConfig.from_pretrained(path, trust_remote_code=False, **where, **settings.config)
    model, report = MODEL_MAPPING[type(config)].from_pretrained(
        path, config=config, output_loading_info=True, ignore_mismatched_sizes=True, **where
    )
    if any(report[kind] for kind in ("missing_keys", "unexpected_keys", "mismatched_keys")):
        raise ValueError(
            f"The weights in {path} do not fit the model that model.config describes. "
            "To change the architecture, start from model.type and model.base."
        )
    return model, AutoProcessor.from_pretrained(path, trust_remote_code=False, **where, **settings.processor)
