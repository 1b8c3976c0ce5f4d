"""A judge, by its name."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import metadata_load
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import cached_file
from yaml import YAMLError

from gistkit.modeling.catalog import CHECKER
from gistkit.modeling.placement import is_placed
from gistkit.modeling.pretrained import Pretrained, fetch, load_writer

from .deberta import can_speed_up
from .judges import AskedModel, Classifier, Judge, entailment_label
from .panel import Panel

ENDPOINT = "endpoint"  # As a checker's name, the chat server that was given.
CHANGES = Path(__file__).with_name("checker.safetensors")  # made by scripts/experiments/fit_checker.py


def load_judge(
    name: str | None, device: Any = "cpu", load_chat: Callable[[str], Pretrained] = load_writer
) -> Judge:
    """Raises OSError for a model that cannot be fetched, and ValueError for one that cannot judge."""
    if name == ENDPOINT:
        raise ValueError("The endpoint cannot be the checker until it is named, as with --endpoint URL.")
    if name is None or name == CHECKER.name:
        return load_default(device)
    try:
        judge = _load(name, device, load_chat)
    except ValueError as error:
        raise ValueError(
            f"{name} cannot be the checker: {str(error).splitlines()[0].rstrip('.')}."
        ) from error
    judge.languages = _card_languages(name)
    return judge


def load_default(device: Any) -> Judge:
    return Panel(partial(load_classifier, device=device))


def load_classifier(name: str, device: Any = "cpu") -> Judge:
    """One of the default models."""
    model = fetch(AutoModelForSequenceClassification, name)
    if name == CHECKER.name:
        add_changes(model, load_file(CHANGES))
    model.to(device)
    return Classifier(in_float32(model) if model.device.type == "cpu" else model, fetch(AutoTokenizer, name))


def add_changes(model: Any, factors: Mapping[str, torch.Tensor]) -> None:
    """Merge a LoRA's factors into the model's weights."""
    for name in (key.removesuffix(".lora_A") for key in factors if key.endswith(".lora_A")):
        weight = model.get_submodule(name).weight
        up, down = factors[f"{name}.lora_B"].float(), factors[f"{name}.lora_A"].float()
        weight.data = weight.data.float().addmm_(up, down).to(weight.dtype)


def in_float32(model: Any) -> Any:
    """The model in float32, but for its table of words and for the weights that `FastDeberta` packs."""
    table = model.get_input_embeddings()
    layers = model.deberta.encoder.layer.parameters() if can_speed_up(model) else ()
    as_stored = {table.weight, *(parameter for parameter in layers if parameter.ndim == 2)}
    for parameter in model.parameters():
        if parameter not in as_stored:
            parameter.data = parameter.data.float()
    table.register_forward_hook(_to_float32)
    return model


def _to_float32(module: Any, inputs: Any, rows: torch.Tensor) -> torch.Tensor:
    return rows.float()


def _load(name: str, device: Any, load_chat: Callable[[str], Pretrained]) -> Judge:
    if not Path(name).is_dir() and name.startswith((".", "/", "~")):
        raise ValueError("there is no such folder")
    config, tokenizer = fetch(AutoConfig, name), fetch(AutoTokenizer, name)
    if any(kind.endswith("ForSequenceClassification") for kind in config.architectures or ()):
        entailment_label(config.id2label)  # refused before the weights are fetched
        dtype = torch.float32 if torch.device(device).type == "cpu" else "auto"
        return Classifier(fetch(AutoModelForSequenceClassification, name, dtype=dtype).to(device), tokenizer)
    if not (config.is_encoder_decoder or tokenizer.chat_template):
        raise ValueError("it is no entailment model, sequence-to-sequence model or chat model")
    model = load_chat(name)[0]
    return AskedModel(model if is_placed(model) else model.to(device), tokenizer)


def _card_languages(name: str) -> Sequence[str] | None:
    """The languages that the model's card lists. A model that lists none is taken to read English."""
    try:
        listed = (metadata_load(cached_file(name, "README.md")) or {}).get("language") or "en"
    except (OSError, ValueError, YAMLError):
        listed = "en"
    codes = [str(code) for code in (listed if isinstance(listed, list) else [listed])]
    return [code for code in codes if code != "multilingual"] or None
