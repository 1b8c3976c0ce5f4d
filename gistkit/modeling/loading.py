"""A model and its processor, by starter name, folder or Hub id, on a device and at a precision."""

import logging
import os
import tempfile
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from safetensors import SafetensorError, safe_open
from transformers import AutoModel, AutoProcessor, PreTrainedConfig
from transformers.utils import find_adapter_config_file

from .registry import MODELS, build
from .unpacking import load_starter, starter_folder

logger = logging.getLogger("gistkit")

DEFAULT_MODEL = "guided-bart"
DEFAULT_BASE = "facebook/bart-large-cnn"
DEFAULT_REVISION = "37f520fa929c961707657b28798b30c003dd100b"
#: Chosen on news, for these weights: see docs/figures.md. A model that is trained from them goes without.
DEFAULT_SEARCH = {"rank_beams": True, "unaided_min_length": 40}
CONVERSION = "0.1.0"  # The release that last changed how the default model is converted.
STARTERS = (DEFAULT_MODEL, "key-sentences", "query-scorer", "headline")
PRECISIONS = ("float32", "int8", "bfloat16", "float16")


def load(name_or_folder: str | os.PathLike[str], device: Any = None) -> tuple[Any, Any]:
    """The model, in evaluation mode, and its processor. `device` None is a GPU, if there is one."""
    place = choose_device(device)
    source = os.fspath(name_or_folder)
    if source == DEFAULT_MODEL:
        model, processor = _load_saved(str(default_folder()))
        model.config.update(DEFAULT_SEARCH)
    elif starter_folder(name_or_folder):
        model, processor = load_starter(name_or_folder)
    elif Path(source).is_dir() or (source.count("/") == 1 and source[0] not in "./~"):
        model, processor = _load_saved(source)
    else:
        raise OSError(
            f"Unknown model {source!r}: give a model folder, a Hub id such as owner/name, "
            f"or one of {', '.join(STARTERS)}."
        )
    return model.to(place).eval(), processor


def default_folder() -> Path:
    """The default model's folder in the Hugging Face cache. The first call converts it."""
    folder = cached_assets_path("gistkit", DEFAULT_MODEL, CONVERSION) / DEFAULT_REVISION
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            logger.warning(f"Preparing {DEFAULT_MODEL} from {DEFAULT_BASE} (1.6 GB). This happens once.")
            try:
                parts = build("guided_moe", DEFAULT_BASE, DEFAULT_REVISION)
            except OSError as error:
                raise OSError(f"{DEFAULT_BASE} could not be downloaded: {_one_line(error)}") from error
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                for part in parts:
                    part.save_pretrained(Path(scratch, "model"))
                Path(scratch, "model").rename(folder)
    return folder


def _load_saved(source: str) -> tuple[Any, Any]:
    try:
        if not find_adapter_config_file(source):
            kind = PreTrainedConfig.get_config_dict(source)[0].get("model_type")
            if kind == "bart":
                return build("guided_moe", source)
            if kind not in MODELS:
                found = f"is a {kind} model" if kind else "has no config.json of a model"
                raise ValueError(f"{source} {found}. Give a gistkit model, or a BART checkpoint.")
        model = AutoModel.from_pretrained(source, trust_remote_code=False)
        return model, AutoProcessor.from_pretrained(source, trust_remote_code=False)
    except (OSError, SafetensorError) as error:
        raise OSError(f"The model {source} could not be loaded: {_one_line(error)}") from error


def choose_device(device: Any = None, precision: str = "float32") -> torch.device:
    """The device of this name, checked; for None, a GPU if there is one and the precision runs on it."""
    if precision not in PRECISIONS:
        raise ValueError(f"Unknown precision {precision!r}: choose one of {', '.join(PRECISIONS)}.")
    if device is None:
        device = "cuda" if torch.cuda.is_available() and precision != "int8" else "cpu"
    try:
        place = torch.empty(0, device="cpu" if device == -1 else device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"The device {device!r} cannot be used: {_one_line(error)[:200]}") from None
    if precision == ("float16" if place.type == "cpu" else "int8"):
        raise ValueError(f"The precision {precision} does not run on {place.type}: use bfloat16 or float32.")
    return place


def set_precision(model: Any, precision: str, *, as_saved: bool = False, brief: bool = False) -> None:
    """Make the model generate at this precision. `as_saved` says that it is unchanged since it was loaded."""
    if not hasattr(model, "tune"):
        if precision != "float32":
            logger.warning(f"Only the abstractive model runs in {precision}; this one stays in float32.")
    elif model.device.type != "cpu":
        model.to(getattr(torch, precision))
    else:
        file = Path(model.name_or_path, "model.safetensors")

        def read(name: str) -> torch.Tensor:
            # Through a mapping of its own, so that the pages are given back once the weight is packed.
            with safe_open(file, "pt") as stored:
                return stored.get_tensor(name) if name in stored.keys() else model.get_parameter(name)  # noqa: SIM118

        model.float().tune(precision, read if as_saved and file.is_file() else None, brief)


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())
