"""A judge, by its name."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import metadata_load, try_to_load_from_cache
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)
from transformers.utils import cached_file
from yaml import YAMLError

from gistkit.modeling.damage import naming_damage

from .head import Head
from .judges import AskedModel, Classifier, Judge, entailment_label

logger = logging.getLogger("gistkit")

#: The default model, and the head that scripts/experiments/measure_checker.py fits for it.
DEFAULT_FILE = Path(__file__).with_name("default_checker.json")
DEFAULT = json.loads(DEFAULT_FILE.read_text())
DEFAULT_CHECKER, DEFAULT_REVISION = DEFAULT["model"], DEFAULT["revision"]
ENDPOINT = "endpoint"  # As a checker's name, the chat server that was given.


def load_judge(name: str | None, device: Any = "cpu") -> Judge:
    """Raises OSError for a model that cannot be fetched, and ValueError for one that cannot judge."""
    if name == ENDPOINT:
        raise ValueError("The endpoint cannot be the checker until it is named, as with --endpoint URL.")
    try:
        if name is None or name == DEFAULT_CHECKER:
            return load_default(device)
        with naming_damage(name):
            judge = _load(name, device)
    except (OSError, SafetensorError) as error:
        reason = " ".join(str(error).split())
        raise OSError(f"The checker {name or DEFAULT_CHECKER} could not be loaded: {reason}") from error
    except ValueError as error:
        raise ValueError(
            f"{name} cannot be the checker: {str(error).splitlines()[0].rstrip('.')}."
        ) from error
    judge.languages = _card_languages(name)
    return judge


def load_default(device: Any) -> Judge:
    if not try_to_load_from_cache(DEFAULT_CHECKER, "model.safetensors", revision=DEFAULT_REVISION):
        logger.warning(f"Fetching the checker, {DEFAULT_CHECKER} (370 MB). This happens once.")
    with naming_damage(DEFAULT_CHECKER, DEFAULT_REVISION):
        options = {"revision": DEFAULT_REVISION, "trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(DEFAULT_CHECKER, **options)
        model = AutoModelForSequenceClassification.from_pretrained(DEFAULT_CHECKER, **options).to(device)
    judge = Classifier(widened(model) if model.device.type == "cpu" else model, tokenizer)
    judge.head = Head(**DEFAULT["head"])
    return judge


def widened(model: Any) -> Any:
    """The model in float32, but for its large table of words, of which a text reads a few rows."""
    table = model.get_input_embeddings()
    for parameter in model.parameters():
        if parameter is not table.weight:
            parameter.data = parameter.data.float()
    table.register_forward_hook(_to_float32)
    return model


def _to_float32(module: Any, inputs: Any, rows: torch.Tensor) -> torch.Tensor:
    return rows.float()


def _load(name: str, device: Any) -> Judge:
    if not Path(name).is_dir() and name.startswith((".", "/", "~")):
        raise ValueError("there is no such folder")
    options: dict[str, Any] = {"trust_remote_code": False}
    config = AutoConfig.from_pretrained(name, **options)
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    options["dtype"] = torch.float32 if torch.device(device).type == "cpu" else "auto"
    if any(kind.endswith("ForSequenceClassification") for kind in config.architectures or ()):
        entailment_label(config.id2label)  # refused before the weights are fetched
        model = AutoModelForSequenceClassification.from_pretrained(name, **options)
        return Classifier(model.to(device), tokenizer)
    if not (config.is_encoder_decoder or tokenizer.chat_template):
        raise ValueError("it is no entailment model, sequence-to-sequence model or chat model")
    kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    return AskedModel(kind.from_pretrained(name, **options).to(device), tokenizer)


def _card_languages(name: str) -> Sequence[str] | None:
    """The languages that the model's card lists. A model that lists none is taken to read English."""
    try:
        listed = (metadata_load(cached_file(name, "README.md")) or {}).get("language") or "en"
    except (OSError, ValueError, YAMLError):
        listed = "en"
    codes = [str(code) for code in (listed if isinstance(listed, list) else [listed])]
    return [code for code in codes if code != "multilingual"] or None
