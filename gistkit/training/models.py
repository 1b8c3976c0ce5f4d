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
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoProcessor,
    AutoTokenizer,
    GenerationConfig,
)

from gistkit.modeling.damage import naming_damage
from gistkit.modeling.loading import DEFAULT_MODEL, DEFAULT_SEARCH, default_folder
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.pretrained import fetch
from gistkit.modeling.registry import build
from gistkit.starters import load_starter, starter_folder

from .checking import check_keys, read_value
from .recipe import ModelSettings, Recipe

LARGE = 10**9  # parameters. Another library's model of more keeps its checkpoint's dtype.
LONGEST_TARGET = 256  # tokens, of a summary by another library's model


def check_model(recipe: Recipe) -> ModelSettings:
    """The model's settings, with its keys checked, and its type if it is gistkit's. No weights are read."""
    settings = recipe.model
    model_type = settings.type if settings.path is None else _type_at(settings.path, settings.revision)
    if model_type == "bart":
        model_type = "guided_moe"
        settings = dataclasses.replace(settings, type=model_type, path=None, base=settings.path)
    if model_type not in MODEL_TYPES:
        return _check_foreign(recipe)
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
    source = starter_folder(path) or path
    return AutoConfig.from_pretrained(source, revision=revision, trust_remote_code=False).model_type


def _check_foreign(recipe: Recipe) -> ModelSettings:
    settings = recipe.model
    name, revision = str(settings.path), settings.revision
    config = fetch(AutoConfig, name, revision=revision)
    if not (config.is_encoder_decoder or fetch(AutoTokenizer, name, revision=revision).chat_template):
        raise ValueError(
            f"{name} is a {config.model_type} model, which writes no summaries. "
            "To build a model on it, give it as model.base, with a model.type."
        )
    # A model that takes no guidance has none to drop.
    if settings.config.keys() - {"guidance_dropout"} or settings.processor or recipe.starter:
        raise ValueError(
            f"{name} is not one of gistkit's models: it has no model.config, .processor or starter."
        )
    check_keys(settings.generation, GenerationConfig().to_dict(), "model.generation.")
    generation = {"max_length": LONGEST_TARGET} | settings.generation
    # A chat writer is greedy.
    return dataclasses.replace(
        settings, type=None, config={}, generation=generation if config.is_encoder_decoder else {}
    )


def make_model(settings: ModelSettings, records: Dataset) -> tuple[Any, Any]:
    """The model and its processor or, if it is not gistkit's, its tokenizer."""
    if settings.type is None:
        model, processor = _load_foreign(str(settings.path), settings.revision)
    elif settings.path is None:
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
    return model if model.num_parameters() > LARGE and not settings.type else model.float(), processor


def _load_foreign(name: str, revision: str | None) -> tuple[Any, Any]:
    config = fetch(AutoConfig, name, revision=revision)
    kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    return fetch(kind, name, revision=revision, dtype="auto"), fetch(AutoTokenizer, name, revision=revision)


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
