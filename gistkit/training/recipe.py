"""What a recipe may say, and how it is read and overridden."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import PositiveFloat, PositiveInt, with_config

from gistkit.modeling.model_types import DEFAULT_MODEL, MODEL_TYPES

from .checking import CLOSED, Many, Options, Pattern, parse_yaml, read_value

RECIPE_FOLDER = Path(__file__).parents[1] / "recipes"


@with_config(CLOSED)
@dataclass
class ModelSettings:
    """A new model of a `type`, perhaps from a pretrained `base`; or the model at `path`."""

    type: str | None = None
    base: str | None = None
    revision: str | None = None
    path: str | None = None
    config: Options[Any] = field(default_factory=dict)
    processor: Options[Any] = field(default_factory=dict)
    generation: Options[Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.path is None and self.type not in MODEL_TYPES:
            raise ValueError(
                f"model.type must be one of {', '.join(MODEL_TYPES)}, not {self.type!r}; "
                "or give model.path, a model to train further."
            )
        if self.base and self.path == DEFAULT_MODEL:  # A bundled recipe is given another model to train.
            self.path, self.base = self.base, None
        if self.path is not None and self.base is not None:
            raise ValueError("The recipe has both model.path and model.base: set one of them to null.")


@with_config(CLOSED)
@dataclass
class DataSettings:
    """Sources are files (inside `folder`, if there is one), folders of splits, or Hub data sets."""

    folder: str | None = None
    train: Many[str] = field(default_factory=list)
    validation: Many[str] = field(default_factory=list)
    subset: str | None = None
    train_split: str = "train"
    validation_split: str = "validation"
    columns: Options[str] = field(default_factory=dict)
    train_limit: PositiveInt | None = None
    validation_limit: PositiveInt | None = None
    hold_out: PositiveFloat | None = None
    guidance: str | None = None
    validation_guidance: str | None = None
    guidance_sentences: PositiveInt = 3
    guidance_only: bool = False
    extractor: str | None = None
    workers: PositiveInt | None = None
    name: str | None = None
    licence: str | None = None

    def __post_init__(self) -> None:
        if not self.train:
            raise ValueError("The recipe has no training data: add data.train=FILE.")
        if self.hold_out is not None and self.hold_out >= 1:
            raise ValueError(f"data.hold_out is a share of the training rows, below 1, not {self.hold_out}.")

    @property
    def validates(self) -> bool:
        return bool(self.validation or self.hold_out)


@with_config(CLOSED)
@dataclass
class TeacherSettings:
    """The chat model that writes the summaries to learn from, and what it is asked for."""

    model: str | None = None
    endpoint: str | None = None
    template: str | None = None
    instruction: str | None = None
    max_words: PositiveInt | None = None


@with_config(CLOSED)
@dataclass
class Rate:
    """The learning rate of the parameters in whose names `match` is found."""

    match: Pattern
    learning_rate: PositiveFloat
    warmup_steps: int | None = None


@with_config(CLOSED)
@dataclass
class Recipe:
    model: ModelSettings
    data: DataSettings
    teacher: TeacherSettings | None = None
    lora: dict[str, Any] | None = None
    freeze: Many[Pattern] = field(default_factory=list)
    rates: Many[Rate] = field(default_factory=list)
    schedule: str | None = None
    cpu_bf16: bool | None = None
    starter: bool = False
    compare: PositiveInt | None = None
    max_minutes: PositiveFloat | None = None
    overwrite: bool = False
    training: Options[Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.schedule not in (None, "noam"):
            raise ValueError(
                f"schedule must be noam or null, not {self.schedule!r}; "
                "the others are chosen with training.lr_scheduler_type."
            )
        base = self.model.base
        if self.starter and base and not self.model.revision and not Path(base).is_dir():
            raise ValueError("A starter needs its base pinned: give model.revision, the base's commit hash.")


def recipe_names() -> list[str]:
    """The recipes that come with gistkit."""
    return sorted(file.stem for file in RECIPE_FOLDER.glob("*.yaml"))


def load_recipe(recipe: str | os.PathLike[str], overrides: Sequence[str] = ()) -> Recipe:
    """The recipe in a file or of a name, with `dotted.key=value` overrides applied."""
    file = Path(recipe)
    if not file.is_file():
        if file.name.removesuffix(".yaml") not in recipe_names() or len(file.parts) > 1:
            raise FileNotFoundError(f"{recipe} is neither a file nor a recipe: {', '.join(recipe_names())}.")
        file = RECIPE_FOLDER / f"{file.name.removesuffix('.yaml')}.yaml"
    values = parse_yaml(file.read_bytes(), str(recipe))
    if not isinstance(values, dict):
        raise ValueError(f"{recipe} is not a recipe: it must be a mapping with the keys model and data.")
    for override in overrides:
        _apply(override, values)
    plan = read_value(Recipe, values)
    output = plan.training.get("output_dir") or str(Path("runs", file.stem))
    plan.training["output_dir"] = read_value(str, output, "training.output_dir")
    return plan


def _apply(override: str, values: dict[str, Any]) -> None:
    path, equals, text = override.lstrip("-").partition("=")
    if not equals or not all(keys := path.strip().split(".")):
        raise ValueError(f"An override looks like training.max_steps=100, not {override!r}.")
    node: Any = values
    for depth, name in enumerate(keys, 1):
        key: str | int = name
        if isinstance(node, list) and name.isdecimal() and int(name) < len(node):
            key = int(name)
        elif isinstance(node, dict):
            node.setdefault(name, None)
        else:
            raise ValueError(f"Cannot set {path}: {'.'.join(keys[: depth - 1])} has no part {name!r}.")
        if depth == len(keys):
            node[key] = text if _is_text(keys, text) else parse_yaml(text, f"The value of {path}")
        elif node[key] is None:
            node[key] = {}
        node = node[key]


def _is_text(keys: list[str], text: str) -> bool:
    """Whether a value is a name or a path, such as 2024 or "notes #2.csv", which YAML would misread."""
    hint: Any = Recipe
    for key in keys:
        hint = TeacherSettings if hint == TeacherSettings | None else hint
        hint = get_type_hints(hint).get(key) if is_dataclass(hint) else None
    takes_text = hint in (str | None, list[str]) or keys == ["training", "output_dir"]
    return takes_text and text not in ("", "null") and text[0] not in "['\""
