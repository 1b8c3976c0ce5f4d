"""LoRA through peft, beside parameters that are trained in full."""

import dataclasses
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import Linear
from pydantic import PositiveFloat, PositiveInt
from safetensors.torch import save_file

from .checking import Many, Pattern, check_keys, read_value
from .optimizing import matching

_DEFAULTS = {"r": 16, "lora_alpha": 32, "target_modules": "all-linear"}
_TYPES = {"r": PositiveInt, "lora_alpha": PositiveFloat, "lora_dropout": float, "train": Many[Pattern]}
_ROUTER = "experts.router"
_EXPERTS = ("experts.up_proj", "experts.down_proj")


def check_lora(settings: Mapping[str, Any]) -> None:
    known = {field.name for field in dataclasses.fields(LoraConfig) if field.init}
    check_keys(settings, known - {"modules_to_save", "exclude_modules"} | {"train"}, "lora.")
    for key in _TYPES.keys() & settings.keys():
        read_value(_TYPES[key], settings[key], f"lora.{key}")


class Adapter:
    """Puts LoRA layers into `model`, and freezes all else but the parameters that are trained in full.

    Those are the matches of `settings["train"]`, or else routers and all that is not `pretrained`.
    The model itself goes to the trainer, not peft's wrapper, whose checkpoints would leave those out.
    """

    def __init__(self, model: Any, settings: Mapping[str, Any], pretrained: Collection[str]) -> None:
        options = _DEFAULTS | dict(settings)
        parameters = {name: p for name, p in model.named_parameters() if p.requires_grad}
        if (train := options.pop("train", None)) is None:
            self.full = {
                name: p for name, p in parameters.items() if name not in pretrained or name.endswith(_ROUTER)
            }
        else:
            self.full = matching(parameters, read_value(Many[str], train, "lora.train"), "lora.train")
        if options["target_modules"] == "all-linear":  # peft's all-linear leaves out fused experts
            experts = [name for name in parameters if name.endswith(_EXPERTS) and name not in self.full]
            options.setdefault("target_parameters", experts or None)
        if whole := [name.removesuffix(".weight") for name in self.full if name.endswith(".weight")]:
            options["exclude_modules"] = "|".join(map(re.escape, whole))

        self.model = model
        self.wrapper = get_peft_model(model, LoraConfig(**options))
        for parameter in self.full.values():
            parameter.requires_grad_(True)

    def save(self, folder: Path) -> None:
        """peft's adapter files, and `trained.safetensors` for the parameters that were trained in full."""
        self.wrapper.save_pretrained(folder, save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # peft's blank card
        if self.full:
            tensors = {name: p.detach().cpu().contiguous() for name, p in self.full.items()}
            save_file(tensors, folder / "trained.safetensors")

    def factors(self) -> dict[str, tuple[torch.Tensor, torch.Tensor]]:
        """For each adapted Linear's weight, the two matrices whose product is added to it."""
        return {
            f"{name}.weight": (
                module.lora_B["default"].weight.detach().cpu() * module.scaling["default"],
                module.lora_A["default"].weight.detach().cpu(),
            )
            for name, module in self.model.named_modules()
            if isinstance(module, Linear)
        }

    def merge(self) -> None:
        """Fold the LoRA layers into the model's weights, leaving a plain model."""
        self.wrapper.merge_and_unload()
