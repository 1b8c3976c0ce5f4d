"""A recipe's `training` section as `Seq2SeqTrainingArguments`, with gistkit's defaults."""

import dataclasses
import logging
from pathlib import Path
from typing import Any

import torch
from pydantic import PositiveFloat
from transformers import Seq2SeqTrainingArguments

from .checking import check_keys, read_value
from .recipe import Recipe
from .scoring import metric_names

logger = logging.getLogger("gistkit")

_GPU_ONLY = ("bf16", "fp16", "bf16_full_eval", "fp16_full_eval", "tf32")
_POSITIVE = (
    "per_device_train_batch_size",
    "per_device_eval_batch_size",
    "gradient_accumulation_steps",
    "num_train_epochs",
)


def make_arguments(recipe: Recipe, checkpoints: Path, generates: bool = True) -> Seq2SeqTrainingArguments:
    """The trainer's arguments. Smoothing is left to the model, and uploading to the end of the run."""
    given = _checked(recipe.training) | ({} if generates else {"predict_with_generate": False})
    values = _defaults(recipe, given) | given
    values |= {"output_dir": str(checkpoints), "label_smoothing_factor": 0.0, "push_to_hub": False}
    values.pop("hub_token", None)  # every checkpoint would hold it
    if not torch.accelerator.is_available():
        values["use_cpu"] = True  # without it, several processes would each train alone
    if values.get("use_cpu"):
        asked = [key for key in _GPU_ONLY if values.pop(key, None)]
        if recipe.cpu_bf16:  # only on request, since a CPU without its instructions is far slower in it
            values["bf16"] = True
        elif asked:
            logger.warning("Training on the CPU in float32: %s is for a GPU (see cpu_bf16).", asked[0])
    elif values.get("bf16") and torch.cuda.is_available() and not torch.cuda.is_bf16_supported(False):
        logger.warning("This GPU has no bfloat16: training in float16.")
        values |= {"bf16": False, "fp16": True}
    _check_together(recipe, given, values)
    arguments = Seq2SeqTrainingArguments(**values)
    if arguments.n_gpu > 1:
        # The Trainer would use DataParallel. That multiplies the recipe's batch size, and its copies of
        # the model lose the experts' load and the encoder's cache.
        logger.warning(
            "Training on one of %d GPUs. For all, run `accelerate launch --multi_gpu -m gistkit_cli train`.",
            arguments.n_gpu,
        )
        arguments._n_gpu = 1
    return arguments


def _checked(training: dict[str, Any]) -> dict[str, Any]:
    fields = {field.name: field for field in dataclasses.fields(Seq2SeqTrainingArguments) if field.init}
    check_keys(training, fields, "training.")
    given = {}
    for key, value in training.items():
        if value is False and key.endswith("_strategy"):
            value = "no"  # YAML reads a bare no as false
        if value is not None:  # null returns a setting to its default
            given[key] = read_value(fields[key].type, value, f"training.{key}")
            if key in _POSITIVE:
                read_value(PositiveFloat, value, f"training.{key}")
    return given


def _defaults(recipe: Recipe, given: dict[str, Any]) -> dict[str, Any]:
    """Evaluate and save together, by steps if the recipe counts them, and keep the best."""
    steps = given.get("eval_steps") or given.get("save_steps")
    rhythm = "steps" if steps else "epoch"
    evaluation = given.get("eval_strategy", rhythm if recipe.data.validates else "no")
    saving = given.get("save_strategy", rhythm if evaluation == "no" else evaluation)
    defaults: dict[str, Any] = {
        "eval_strategy": evaluation,
        "eval_on_start": recipe.data.validates,
        "save_strategy": saving,
        "save_total_limit": 2,
        "logging_steps": 50,
        "predict_with_generate": True,
        "remove_unused_columns": False,  # the processor's collate decides
        "report_to": "none",
        "ddp_timeout": 24 * 3600,  # the others wait while the first process labels the data
    }
    if steps:
        defaults |= {"eval_steps": steps, "save_steps": steps}
    elif evaluation == "steps":
        defaults |= {"eval_steps": 500, "save_steps": 500}
    if evaluation != "no":
        defaults["metric_for_best_model"] = _metrics(recipe, given)[0]
        defaults["load_best_model_at_end"] = saving in (evaluation, "best")
    return defaults


def _metrics(recipe: Recipe, given: dict[str, Any]) -> list[str]:
    generates = given.get("predict_with_generate", True) and not given.get("prediction_loss_only")
    return [*(metric_names(recipe.data.validation_guidance == "oracle") if generates else ()), "loss"]


def _check_together(recipe: Recipe, given: dict[str, Any], values: dict[str, Any]) -> None:
    if values["eval_strategy"] != "no" and not recipe.data.validates:
        raise ValueError("training.eval_strategy needs data.validation or data.hold_out.")
    if values["eval_on_start"] and not recipe.data.validates:
        raise ValueError("training.eval_on_start needs data.validation or data.hold_out.")
    best, metrics = values.get("metric_for_best_model"), _metrics(recipe, given)
    if best is not None and best.removeprefix("eval_") not in metrics:
        raise ValueError(f"training.metric_for_best_model is {best!r}; choose one of {', '.join(metrics)}.")
    if given.get("push_to_hub") and not given.get("hub_model_id"):
        raise ValueError("training.push_to_hub needs training.hub_model_id, such as name/model.")
    if recipe.schedule == "noam":
        if "lr_scheduler_type" in given:
            raise ValueError("The recipe has both schedule: noam and training.lr_scheduler_type: keep one.")
        warmups = [rate.warmup_steps or given.get("warmup_steps") for rate in recipe.rates]
        if not all(warmups or [given.get("warmup_steps")]):
            raise ValueError("The Noam schedule needs warmup_steps above 0, in each rate or in training.")
