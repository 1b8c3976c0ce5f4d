"""What a recipe may say, and how it is read and overridden."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gistkit.building import MODEL_TYPES

from .checking import check_pattern, check_positive, parse_yaml, read_section

RECIPE_FOLDER = Path(__file__).parents[1] / "recipes"


@dataclass
class ModelSettings:
    """A new model of a `type`, perhaps from a pretrained `base`; or the model at `path`."""

    type: str | None = None
    base: str | None = None
    revision: str | None = None
    path: str | None = None
    config: dict[str, Any] = field(default_factory=dict)
    processor: dict[str, Any] = field(default_factory=dict)
    generation: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.path is None and self.type not in MODEL_TYPES:
            raise ValueError(
                f"model.type must be one of {', '.join(MODEL_TYPES)}, not {self.type!r}; "
                "or give model.path, a model to train further."
            )
        if self.path is not None and self.base is not None:
            raise ValueError("The recipe has both model.path and model.base: set one of them to null.")


@dataclass
class DataSettings:
    """Sources are files (inside `folder`, if there is one), folders of splits, or Hub data sets."""

    folder: str | None = None
    train: list[str] = field(default_factory=list)
    validation: list[str] = field(default_factory=list)
    subset: str | None = None
    train_split: str = "train"
    validation_split: str = "validation"
    columns: dict[str, str] = field(default_factory=dict)
    train_limit: int | None = None
    validation_limit: int | None = None
    hold_out: float | None = None
    guidance: str | None = None
    validation_guidance: str | None = None
    guidance_sentences: int = 3
    guidance_only: bool = False
    workers: int | None = None
    name: str | None = None
    licence: str | None = None

    def __post_init__(self) -> None:
        if not self.train:
            raise ValueError("The recipe has no training data: add data.train=FILE.")
        check_positive(
            self, "data.", "train_limit", "validation_limit", "hold_out", "guidance_sentences", "workers"
        )
        if self.hold_out is not None and self.hold_out >= 1:
            raise ValueError(f"data.hold_out is a share of the training rows, below 1, not {self.hold_out}.")

    @property
    def validates(self) -> bool:
        return bool(self.validation or self.hold_out)


@dataclass
class Rate:
    """The learning rate of the parameters in whose names `match` is found."""

    match: str
    learning_rate: float
    warmup_steps: int | None = None

    def __post_init__(self) -> None:
        check_pattern(self.match, "The match of a rate")
        check_positive(self, "In rates, ", "learning_rate")


@dataclass
class Recipe:
    model: ModelSettings
    data: DataSettings
    lora: dict[str, Any] | None = None
    freeze: list[str] = field(default_factory=list)
    rates: list[Rate] = field(default_factory=list)
    schedule: str | None = None
    starter: bool = False
    max_minutes: float | None = None
    overwrite: bool = False
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_positive(self, "", "max_minutes")
        for pattern in self.freeze:
            check_pattern(pattern, "freeze")
        if self.schedule not in (None, "noam"):
            raise ValueError(
                f"schedule must be noam or null, not {self.schedule!r}; "
                "the others are chosen with training.lr_scheduler_type."
            )
        if (
            self.starter
            and self.model.base
            and not self.model.revision
            and not Path(self.model.base).is_dir()
        ):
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
    values = parse_yaml(file.read_text(encoding="utf-8-sig", errors="replace"), str(recipe))
    if not isinstance(values, dict):
        raise ValueError(f"{recipe} is not a recipe: it must be a mapping with the keys model and data.")
    for override in overrides:
        _apply(override, values)
    plan = read_section(Recipe, values)
    plan.training["output_dir"] = str(plan.training.get("output_dir") or Path("runs", file.stem))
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
            node[key] = parse_yaml(text, f"The value of {path}")
        elif node[key] is None:
            node[key] = {}
        node = node[key]
