"""Models that are not gistkit's own, each with its tokenizer."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedConfig,
)
from transformers.models.auto import modeling_auto
from transformers.utils import find_adapter_config_file

from .damage import naming_damage
from .kernels.packed_products import is_supported
from .kernels.tuning import tune
from .model_types import MODEL_TYPES
from .placement import is_placed
from .progress import report

logger = logging.getLogger("gistkit")

#: The models that gistkit chooses by itself, each with the revision that was measured and its size.
CHOSEN = {
    "google/flan-t5-base": ("7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", "990 MB"),
    "nlptown/bert-base-multilingual-uncased-sentiment": (
        "8f6f4e3a8f70be4b65d3a4a8762b6d781cda240d",
        "670 MB",
    ),
}


def is_foreign(name: str | os.PathLike[str], **where: Any) -> bool:
    """Whether this folder or Hub id holds a model that gistkit neither made nor converts, as it does BART."""
    source = os.fspath(name)
    if source in CHOSEN:
        return True
    if not Path(source).is_dir() and (source.count("/") != 1 or source[0] in "./~"):
        return False
    with _named(source, where.get("revision")):
        if find_adapter_config_file(source, **where):
            return False
        return PreTrainedConfig.get_config_dict(source, **where)[0].get("model_type") not in (
            *MODEL_TYPES,
            "bart",
            None,
        )


def load_writer(name: str | os.PathLike[str], **where: Any) -> tuple[Any, Any]:
    """A sequence-to-sequence model or a chat model. Any other is refused before its weights are fetched."""
    source = os.fspath(name)
    report(f"Loading {source}")
    options = _options(source) | where
    with _named(source, options["revision"]):
        config = AutoConfig.from_pretrained(source, **options)
        sequences = config.model_type in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
        chats = config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        tokenizer = AutoTokenizer.from_pretrained(source, **options) if sequences or chats else None
        check_writes(source, config, tokenizer)
        kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        return kind.from_pretrained(source, **options), tokenizer


def tokenizer_of(model: Any, token: str | bool | None = None) -> Any:
    with _named(model.name_or_path, None):
        return AutoTokenizer.from_pretrained(model.name_or_path, token=token, trust_remote_code=False)


def set_precision(model: Any, precision: str) -> None:
    if is_placed(model):
        raise ValueError(f"A model with a device map or a quantizer keeps its dtype: load it in {precision}.")
    packed = model.device.type == "cpu" and is_supported(precision)
    model.to(torch.float32 if packed or precision == "int8" else getattr(torch, precision))
    if packed:
        tune(model, precision)
    elif precision == "int8":
        logger.warning("This CPU has no fast int8 arithmetic, so the model runs in float32.")


def check_writes(name: str, config: Any, tokenizer: Any) -> None:
    if tokenizer is None or not (config.is_encoder_decoder or getattr(tokenizer, "chat_template", None)):
        raise ValueError(
            f"{name} is a {config.model_type} model that cannot summarize. Give a gistkit model, a "
            "sequence-to-sequence model, or a chat model whose tokenizer has a chat template."
        )


def load_classifier(name: str, device: Any) -> tuple[Any, Any]:
    options = _options(name)
    with _named(name, options["revision"]):
        model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32, **options)
        return model.to(device), AutoTokenizer.from_pretrained(name, **options)


def _options(name: str) -> dict[str, Any]:
    revision, size = CHOSEN.get(name, (None, None))
    if size and not try_to_load_from_cache(name, "model.safetensors", revision=revision):
        logger.warning(f"Fetching {name} ({size}). This happens once.")
    return {"revision": revision, "trust_remote_code": False}


@contextmanager
def _named(name: str, revision: str | None) -> Iterator[None]:
    with naming_damage(name, revision):
        try:
            yield
        except (OSError, SafetensorError) as error:
            raise OSError(f"The model {name} could not be loaded: {' '.join(str(error).split())}") from error
