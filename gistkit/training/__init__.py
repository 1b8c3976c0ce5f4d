"""Training by recipe: a YAML file over `Seq2SeqTrainingArguments`."""

import os
from collections.abc import Sequence
from pathlib import Path

from .recipe import load_recipe


def train(recipe: str | os.PathLike[str], overrides: Sequence[str] = ()) -> Path:
    """Run a recipe, given by name or file, and return the folder of the trained model.

    `overrides` are like `training.max_steps=100`. An unfinished run of the same recipe is resumed.
    """
    plan = load_recipe(recipe, overrides)
    from .run import run  # after the first checks, which need no torch

    return run(plan)
