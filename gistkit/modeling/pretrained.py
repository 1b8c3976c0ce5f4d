"""Models that are not gistkit's own, each with its tokenizer."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants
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
from transformers.utils import cached_file, find_adapter_config_file

from .catalog import BART, announce_download, default_model, is_downloaded
from .damage import naming_damage
from .kernels.cpu import can_compile
from .kernels.packed_products import is_supported
from .kernels.tuning import tune
from .model_types import MODEL_TYPES
from .placement import is_placed
from .progress import report
from .room import as_size, check_disk, check_memory, fits_memory, skeleton

logger = logging.getLogger("gistkit")

Pretrained = tuple[PreTrainedModel, PreTrainedTokenizerBase]

CPU = torch.device("cpu")
FEWEST_FOR_INT4 = 10**9  # parameters. A smaller model is quick enough, and loses more by it.
INT4_BYTES = 0.54  # for each parameter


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


def load_writer(
    name: str | os.PathLike[str],
    device: torch.device = CPU,
    precision: str = "auto",
    brief: bool = False,
    **where: Any,
) -> Pretrained:
    """A sequence-to-sequence model or a chat model, ready to generate. `brief` starts sooner.

    Any other is refused before its weights are fetched, as is one that would not fit the disk or memory.
    """
    source = os.fspath(name)
    report(f"Loading {source}")
    if default := default_model(source):  # With a revision, `fetch` announces no download.
        where["revision"] = where.get("revision") or default.revision
    config = fetch(AutoConfig, source, **where)
    sequences = config.model_type in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
    chats = config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    tokenizer = fetch(AutoTokenizer, source, **where) if sequences or chats else None
    check_writes(source, config, tokenizer)
    kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    empty = skeleton(config, kind)
    parameters, own = empty.num_parameters(), config.dtype or torch.float32

    if getattr(config, "quantization_config", None):
        if precision != "auto":
            logger.warning(f"{source} is already quantized, so it runs as it is, not in {precision}.")
        _prepare_download(source, where, parameters * INT4_BYTES, at_least=True)
        try:
            return fetch(kind, source, dtype="auto", device_map=device, **where), tokenizer
        except ImportError as error:  # It names the quantizer's package.
            raise OSError(f"{source} is quantized. {' '.join(str(error).split())}") from error

    large = parameters >= FEWEST_FOR_INT4 and not config.is_encoder_decoder
    on_cpu = device == CPU or not fits_memory(parameters * own.itemsize, device)
    if on_cpu and (precision == "int4" or (precision == "auto" and large)):
        if model := _load_int4(source, config, tokenizer, empty, brief, where):
            if device != CPU:
                logger.warning(f"{source} is too large for the {device.type} device, so it runs on the CPU.")
            return model, tokenizer
        logger.warning(
            f"{source} cannot run in 4 bits here: that takes a chat model with plain linear layers, "
            "torch 2.10 or later, and a CPU with AVX2 or Arm's dot products."
        )
    if precision in ("auto", "int4"):
        precision = str(own if device != CPU or large else torch.float32).removeprefix("torch.")
    dtype = _dtype_for(precision, device, large)
    check_memory(source, parameters * dtype.itemsize, device)
    _prepare_download(source, where, parameters * own.itemsize)
    model = fetch(kind, source, dtype=dtype, **where).to(device)
    _tune(model, precision)
    return model, tokenizer


def _load_int4(
    source: str,
    config: PreTrainedConfig,
    tokenizer: PreTrainedTokenizerBase,
    empty: PreTrainedModel,
    brief: bool,
    where: dict[str, Any],
) -> PreTrainedModel | None:
    from .quantizing import can_quantize
    from .stored_int4 import copy_folder, make_copy, read_copy

    if config.is_encoder_decoder or not can_compile() or not can_quantize(empty):
        return None
    parameters, itemsize = empty.num_parameters(), (config.dtype or torch.float32).itemsize
    check_memory(source, parameters * INT4_BYTES, CPU)
    files = Path(cached_file(source, "config.json", **where)).parent
    folder = copy_folder(files, on_hub=not Path(source).is_dir())
    load = partial(fetch, AutoModelForCausalLM, source, dtype="auto", **where)
    if not (model := read_copy(folder, empty, brief)):
        tables = {empty.get_input_embeddings().weight, empty.get_output_embeddings().weight}
        copy = parameters * INT4_BYTES + itemsize * sum(table.numel() for table in tables)
        _prepare_download(source, where, parameters * itemsize, {folder: copy})
        model = make_copy(folder, empty, files, load, tokenizer, brief)
    # Only gistkit could read the copy, so the original is what gets saved.
    model.save_pretrained = lambda *arguments, **options: load().save_pretrained(*arguments, **options)
    return model


def _prepare_download(
    source: str,
    where: dict[str, Any],
    size: float,
    besides: dict[Path, float] | None = None,
    at_least: bool = False,
) -> None:
    """Check that the disk has room for the weights, and for what is made of them, and say their size."""
    missing = not Path(source).is_dir() and not is_downloaded(source, where.get("revision"))
    check_disk(source, {Path(constants.HF_HUB_CACHE): size * missing, **(besides or {})})
    if default_model(source):
        announce_download(source)
    elif missing:
        logger.warning(
            f"Fetching {source} ({'at least' if at_least else 'about'} {as_size(size)}). This happens once."
        )


def set_precision(model: PreTrainedModel, precision: str) -> None:
    """For a model that the user loaded. What transformers keeps in float32 on_cpu so, such as T5's `wo`."""
    if is_placed(model):
        raise ValueError(f"A model with a device map or a quantizer keeps its dtype: load it in {precision}.")
    if precision == "int4":
        raise ValueError("A model that is already loaded cannot run in int4: give its name or folder.")
    dtype = _dtype_for(precision, model.device, large=False)
    kept = {*(model._keep_in_fp32_modules or ())} if dtype == torch.float16 else set()
    kept |= {*(model._keep_in_fp32_modules_strict or ())}
    for name, parameter in model.named_parameters():  # and no buffer, such as the rotary frequencies
        parameter.data = parameter.data.to(torch.float32 if kept & {*name.split(".")} else dtype)
    _tune(model, precision)


def _dtype_for(precision: str, device: torch.device, large: bool) -> torch.dtype:
    """Packed products are a copy beside float32 parameters, which a large model in bfloat16 cannot afford."""
    packed = device == CPU and is_supported(precision) and not large
    return torch.float32 if packed or precision == "int8" else getattr(torch, precision)


def _tune(model: PreTrainedModel, precision: str) -> None:
    if model.device == CPU and model.dtype == torch.float32 and is_supported(precision):
        tune(model, precision)
    elif precision == "int8":
        logger.warning("This CPU has no fast int8 arithmetic, so the model runs in float32.")


def check_writes(name: str, config: PreTrainedConfig, tokenizer: PreTrainedTokenizerBase | None) -> None:
    if tokenizer is None or not (config.is_encoder_decoder or getattr(tokenizer, "chat_template", None)):
        raise ValueError(
            f"{name} is a {config.model_type} model that cannot summarize. Give a gistkit model, a "
            "sequence-to-sequence model, or a chat model whose tokenizer has a chat template."
        )
