"""Models that are not gistkit's own, each with its tokenizer."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.models.auto import modeling_auto
from transformers.utils import find_adapter_config_file

from .catalog import BART, announce_download, default_model
from .damage import naming_damage
from .kernels.packed_products import is_supported
from .kernels.tuning import tune
from .model_types import MODEL_TYPES
from .placement import is_placed
from .progress import report

logger = logging.getLogger("gistkit")

Pretrained = tuple[PreTrainedModel, PreTrainedTokenizerBase]


def fetch(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained`, with no remote code. A default model is announced and pinned."""
    if (default := default_model(name)) and not options.get("revision"):
        announce_download(name)
        options["revision"] = default.revision
    with naming_failure(name, options.get("revision")):
        return kind.from_pretrained(name, trust_remote_code=False, **options)


@contextmanager
def naming_failure(name: str, revision: str | None = None, cure: str = "") -> Iterator[None]:
    """Turn a failure to load a model into an OSError that names it, on one line."""
    with naming_damage(name, revision, cure):
        try:
            yield
        except (OSError, SafetensorError) as error:
            raise OSError(f"The model {name} could not be loaded: {' '.join(str(error).split())}") from error


def is_folder_or_hub_id(name: str) -> bool:
    return Path(name).is_dir() or (name.count("/") == 1 and name[0] not in "./~")


def is_foreign(name: str | os.PathLike[str], **where: Any) -> bool:
    """Whether this folder or Hub id holds a model that gistkit neither made nor converts, as it does BART."""
    source = os.fspath(name)
    if not is_folder_or_hub_id(source):
        return False
    if default := default_model(source):
        return default is not BART
    with naming_failure(source, where.get("revision")):
        if find_adapter_config_file(source, **where):
            return False
        kind = PreTrainedConfig.get_config_dict(source, **where)[0].get("model_type")
    return kind not in (*MODEL_TYPES, "bart", None)


def load_writer(name: str | os.PathLike[str], **where: Any) -> Pretrained:
    """A sequence-to-sequence model or a chat model. Any other is refused before its weights are fetched."""
    source = os.fspath(name)
    report(f"Loading {source}")
    config = fetch(AutoConfig, source, **where)
    sequences = config.model_type in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
    chats = config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    tokenizer = fetch(AutoTokenizer, source, **where) if sequences or chats else None
    check_writes(source, config, tokenizer)
    kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    return fetch(kind, source, **where), tokenizer


def set_precision(model: PreTrainedModel, precision: str) -> None:
    if is_placed(model):
        raise ValueError(f"A model with a device map or a quantizer keeps its dtype: load it in {precision}.")
    packed = model.device.type == "cpu" and is_supported(precision)
    model.to(torch.float32 if packed or precision == "int8" else getattr(torch, precision))
    if packed:
        tune(model, precision)
    elif precision == "int8":
        logger.warning("This CPU has no fast int8 arithmetic, so the model runs in float32.")


def check_writes(name: str, config: PreTrainedConfig, tokenizer: PreTrainedTokenizerBase | None) -> None:
    if tokenizer is None or not (config.is_encoder_decoder or getattr(tokenizer, "chat_template", None)):
        raise ValueError(
            f"{name} is a {config.model_type} model that cannot summarize. Give a gistkit model, a "
            "sequence-to-sequence model, or a chat model whose tokenizer has a chat template."
        )
