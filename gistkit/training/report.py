"""run.json: what was trained, on what, and how it scored."""

import platform
import time
from pathlib import Path
from typing import Any

import torch
import transformers

import gistkit
from gistkit.modeling.loading import DEFAULT_BASE, DEFAULT_MODEL, DEFAULT_REVISION
from gistkit.publishing.runs import shareable

from .folders import recipe_values, step_of
from .recipe import ModelSettings, Recipe
from .scoring import metric_names
from .trainer import RecipeTrainer


def make_report(
    recipe: Recipe, settings: ModelSettings, trainer: RecipeTrainer, started: float
) -> dict[str, Any]:
    """What run.json holds. Its scores are those of the weights that are kept."""
    state, arguments, data = trainer.state, trainer.args, recipe.data
    best = state.best_model_checkpoint if arguments.load_best_model_at_end else None
    kept = step_of(best) if best else state.global_step
    validation = None
    if trainer.eval_dataset is not None:
        if kept not in trainer.reports:
            trainer.evaluate()
        validation = trainer.reports[kept if kept in trainer.reports else state.global_step] | {
            "guidance": data.validation_guidance,
            "oracle": data.validation_guidance == "oracle",
        }
    from_default = settings.path == DEFAULT_MODEL
    device = arguments.device.type
    hardware = torch.cuda.get_device_name() if device == "cuda" else f"{device} ({platform.machine()})"
    return {
        "model_type": settings.type,
        "base_model": DEFAULT_BASE if from_default else settings.base or settings.path,
        "base_revision": DEFAULT_REVISION if from_default else settings.revision,
        "data": {
            "name": data.name or ", ".join(Path(source).name for source in data.train),
            "licence": data.licence,
            "train_rows": len(trainer.train_dataset),
            "validation_rows": 0 if validation is None else len(trainer.eval_dataset),
        },
        "before_training": _logged(state.log_history, 0),
        "validation": validation,
        "steps": state.global_step,
        "planned_steps": state.max_steps,
        "kept_step": kept,
        "epochs": state.epoch,
        "seconds": round(time.monotonic() - started, 1),
        "hardware": hardware,
        "processes": arguments.world_size,
        "precision": "bfloat16" if arguments.bf16 else "float16" if arguments.fp16 else "float32",
        "versions": {module.__name__: str(module.__version__) for module in (gistkit, transformers, torch)},
        "recipe": recipe_values(recipe),
        "log": state.log_history,
    }


def _logged(log: list[dict[str, Any]], step: int) -> dict[str, float] | None:
    """The validation scores at a step, by the names that `metric_for_best_model` takes."""
    names = ["loss", *metric_names(oracle=False), *metric_names(oracle=True)]
    entries = (entry for entry in log if entry["step"] == step)
    found = ({name: entry[f"eval_{name}"] for name in names if f"eval_{name}" in entry} for entry in entries)
    return next(filter(None, found), None)


def describe_gain(report: dict[str, Any], metric: str | None) -> str:
    """What training changed, for the user: the score that chose the weights, and the loss."""
    if report["validation"] is None:
        return "The model was not scored. To see what training gains, set data.validation or data.hold_out."
    before, after = report["before_training"] or {}, report["validation"]
    chosen = (metric or "rougeLsum").removeprefix("eval_")
    changes = []
    for name in dict.fromkeys([chosen, "loss"]):
        if (value := after.get(name.removeprefix("oracle_"))) is not None:
            digits = 3 if name == "loss" else 2
            start = f"{before[name]:.{digits}f} before training and " if name in before else ""
            changes.append(f"{name} {start}{value:.{digits}f} after")
    return f"On {report['data']['validation_rows']:,} validation rows: {'; '.join(changes)}."


def for_sharing(report: dict[str, Any]) -> dict[str, Any]:
    """The report for a starter: without the log, and without the folders of the machine that trained it."""
    shared = shareable({key: value for key, value in report.items() if key != "log"})
    shared["recipe"]["data"]["folder"] = None
    del shared["recipe"]["training"]["output_dir"]
    return shared
