"""A model and its processor, by starter name, folder or Hub id, on a device and at a precision."""

import logging
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from huggingface_hub import constants, snapshot_download, try_to_load_from_cache
from safetensors import safe_open
from transformers import AutoModel, AutoProcessor, AutoTokenizer, PreTrainedConfig
from transformers.utils import find_adapter_config_file

from .catalog import BART, announce_download
from .damage import naming_damage
from .model_types import DEFAULT_MODEL
from .placement import input_device, is_placed
from .pretrained import fetch, is_folder_or_hub_id, naming_failure
from .progress import report
from .registry import MODELS, build
from .unpacking import load_starter, starter_folder

logger = logging.getLogger("gistkit")

DEFAULT_BASE, DEFAULT_REVISION = BART.name, BART.revision
#: Chosen on news, for these weights: see docs/figures.md. A model that is trained from them goes without.
DEFAULT_SEARCH = {"rank_beams": True, "unaided_min_length": 40}
CONVERSION = "0.1.0"  # The release that last changed how the default model is converted.
STARTERS = (DEFAULT_MODEL, "key-sentences", "query-scorer", "headline")
PRECISIONS = ("auto", "float32", "int4", "int8", "bfloat16", "float16")
_CHECKPOINT_FILES = ["*.json", "*.txt", "*.safetensors"]


class ReadOnlyCacheError(OSError):
    """The default model is not in the cache, and cannot be put there."""


def load(
    name_or_folder: str | os.PathLike[str],
    device: Any = None,
    *,
    revision: str | None = None,
    token: str | bool | None = None,
) -> tuple[Any, Any]:
    """The model, in evaluation mode, and its processor. `device` None is a GPU, if there is one.

    `revision` and `token` are for a Hub id.
    """
    device = choose_device(device)
    source = os.fspath(name_or_folder)
    if revision and (source in STARTERS or Path(source).is_dir()):
        raise ValueError(f"{source} is not on the Hub, so it has no revision {revision!r}.")
    report(f"Loading {source}")
    if source == DEFAULT_MODEL:
        model, processor = _load_default()
        model.config.update(DEFAULT_SEARCH)
    elif starter_folder(name_or_folder):
        model, processor = load_starter(name_or_folder)
    elif is_folder_or_hub_id(source):
        with naming_failure(source, revision):
            model, processor = _load_saved(source, revision, token)
    else:
        raise OSError(
            f"Unknown model {source!r}: give a model folder, a Hub id such as owner/name, "
            f"or one of {', '.join(STARTERS)}."
        )
    return place(model, device), processor


def place(model: Any, device: torch.device) -> Any:
    """The model on the device, in evaluation mode. One that accelerate or a quantizer placed stays put."""
    if not is_placed(model):
        return model.to(device).eval()
    if device != input_device(model):
        raise ValueError(f"A model with a device map or a quantizer cannot move to {device}: give no device.")
    return model.eval()


def processor_of(model: Any, token: str | bool | None = None) -> Any:
    """The processor that lay beside a loaded model's weights, at the same revision."""
    if starter_folder(model.name_or_path):
        return load_starter(model.name_or_path)[1]
    if model.config.model_type not in MODELS:
        return fetch(AutoTokenizer, model.name_or_path, token=token)
    where = whence(model, token)
    with naming_damage(model.name_or_path, where.get("revision")):
        return AutoProcessor.from_pretrained(model.name_or_path, trust_remote_code=False, **where)


def whence(model: Any, token: str | bool | None = None) -> dict[str, Any]:
    """The arguments of `from_pretrained` that reach a model's source. `token` serves if it had none."""
    return {"token": token} | {name: v for name, v in getattr(model, "whence", {}).items() if v is not None}


def default_folder() -> Path:
    """The default model's folder in the Hugging Face cache. The first call converts it; the rest read."""
    folder = Path(constants.HF_ASSETS_CACHE, "gistkit", DEFAULT_MODEL, CONVERSION, DEFAULT_REVISION)
    folder = folder.expanduser().resolve()
    if folder.is_dir():  # It appears whole, by a rename.
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock").acquire()
    except OSError as error:
        raise ReadOnlyCacheError(
            f"{DEFAULT_MODEL} cannot be stored in {folder.parent} ({error.strerror or error}): "
            "set HF_ASSETS_CACHE to a folder that can be written."
        ) from error
    with lock:
        if not folder.is_dir():
            download = Path(f"{folder}.download")  # It outlasts an interruption, and no success.
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                for part in _convert_default(download):
                    part.save_pretrained(Path(scratch, "model"))
                Path(scratch, "model").rename(folder)
            shutil.rmtree(download, ignore_errors=True)
    return folder


def _convert_default(download: Path | None = None) -> tuple[Any, Any]:
    """Weights that the Hub cache lacks are fetched into `download`, so that they need not be kept."""
    source = DEFAULT_BASE
    announce_download(source)
    pinned: dict[str, Any] = {"revision": DEFAULT_REVISION}
    on_hub = not Path(source).is_absolute()
    if download and on_hub and not try_to_load_from_cache(source, "model.safetensors", **pinned):
        with naming_failure(source):
            source = snapshot_download(source, allow_patterns=_CHECKPOINT_FILES, local_dir=download, **pinned)
    with naming_failure(source, DEFAULT_REVISION, cure="delete its folder"):
        return build("guided_moe", source, DEFAULT_REVISION)


def _load_default() -> tuple[Any, Any]:
    try:
        folder = default_folder()
    except ReadOnlyCacheError as error:
        logger.warning(f"{error} Until then, it is converted at every start.")
        return _convert_default()
    with naming_failure(str(folder), cure="delete its folder, which is then made again"):
        return _load_saved(str(folder))


def _load_saved(source: str, revision: str | None = None, token: str | bool | None = None) -> tuple[Any, Any]:
    where: dict[str, Any] = {
        name: value for name, value in {"revision": revision, "token": token}.items() if value is not None
    }
    if not find_adapter_config_file(source, **where):
        kind = PreTrainedConfig.get_config_dict(source, **where)[0].get("model_type")
        if kind == "bart":
            if not revision:
                announce_download(source)
            if token and not Path(source).is_dir():  # A builder takes no token, so it gets the files.
                source = snapshot_download(source, allow_patterns=_CHECKPOINT_FILES, **where)
            return build("guided_moe", source, revision)
        if kind not in MODELS:
            found = f"is a {kind} model" if kind else "has no config.json of a model"
            raise ValueError(f"{source} {found}. Give a gistkit model, or a BART checkpoint.")
    model = AutoModel.from_pretrained(source, trust_remote_code=False, **where)
    return model, AutoProcessor.from_pretrained(source, trust_remote_code=False, **where)


def choose_device(device: Any = None, precision: str = "auto") -> torch.device:
    """The device of this name, checked; for None, a GPU if there is one and the precision runs on it."""
    if precision not in PRECISIONS:
        raise ValueError(f"Unknown precision {precision!r}: choose one of {', '.join(PRECISIONS)}.")
    if device is None:
        # NVIDIA's and AMD's are "cuda" to torch, Apple's "mps" and Intel's "xpu".
        usable = torch.accelerator.is_available() and precision not in ("int4", "int8")
        device = torch.accelerator.current_accelerator() if usable else "cpu"
    try:
        found = torch.empty(0, device="cpu" if device == -1 else device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(
            f"The device {device!r} cannot be used: {str(error).splitlines()[0][:200]}"
        ) from None
    if precision in (("float16",) if found.type == "cpu" else ("int4", "int8")):
        raise ValueError(f"The precision {precision} does not run on {found.type}: use bfloat16 or float32.")
    return found


def set_precision(model: Any, precision: str, *, as_saved: bool = False, brief: bool = False) -> None:
    """Make the model generate at this precision. `as_saved` says that it is unchanged since it was loaded."""
    if precision == "auto" and model.device.type != "cpu":
        return  # It keeps its checkpoint's dtype.
    precision = "float32" if precision in ("auto", "int4") else precision  # int4 is for chat models.
    if is_placed(model):
        if precision != "float32":
            raise ValueError(
                f"A model with a device map or a quantizer keeps its dtype: load it in {precision}."
            )
    elif not hasattr(model, "tune"):
        if precision != "float32":
            logger.warning(f"Only the abstractive model runs in {precision}; this one stays in float32.")
    elif model.device.type != "cpu":
        model.to(getattr(torch, precision))
    else:
        file = Path(model.name_or_path, "model.safetensors")
        model.float()
        tied = dict(model.named_parameters(remove_duplicate=False))  # The file has one name for each.

        def read(name: str) -> torch.Tensor:
            # Through a mapping of its own, so that the pages are given back once the weight is packed.
            with safe_open(file, "pt") as stored:
                return stored.get_tensor(name) if name in stored.keys() else tied[name]  # noqa: SIM118

        model.tune(precision, read if as_saved and file.is_file() else None, brief)
