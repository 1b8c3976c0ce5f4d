"""Finding a starter, and making a whole model of it and its base."""

import json
import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from safetensors.torch import load_file
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    GenerationConfig,
    logging,
)

from .catalog import announce_download
from .damage import naming_damage
from .pretrained import naming_failure
from .registry import MODELS

MANIFEST_FILE = "starter.json"
WEIGHTS_FILE = "starter.safetensors"
#: A weight's low-rank change is stored under its name with these suffixes, and is their product.
UP, DOWN = ".lora_up", ".lora_down"

_BUNDLED = Path(__file__).parents[1] / "starters"
_BASE_FILES = ("config.json", "model.safetensors", "tokenizer.json")


def starter_names() -> list[str]:
    """The starters that come with gistkit."""
    return sorted(file.parent.name for file in _BUNDLED.glob(f"*/{MANIFEST_FILE}"))


def starter_folder(name_or_folder: str | os.PathLike[str]) -> Path | None:
    """The folder of a bundled starter or of a user's own; None for anything else."""
    if isinstance(name_or_folder, str) and name_or_folder in starter_names():
        return _BUNDLED / name_or_folder
    return Path(name_or_folder) if Path(name_or_folder, MANIFEST_FILE).is_file() else None


def load_starter(
    name_or_folder: str | os.PathLike[str],
    *,
    config: Mapping[str, Any] | None = None,
    processor: Mapping[str, Any] | None = None,
) -> tuple[Any, Any]:
    """A starter's model, in float32 and evaluation mode, and its processor, with any settings changed."""
    folder = starter_folder(name_or_folder)
    if folder is None:
        raise OSError(f"{name_or_folder} is not a starter's folder, nor one of {', '.join(starter_names())}.")

    with naming_damage(folder, cure="install gistkit again" if folder.parent == _BUNDLED else ""):
        manifest = json.loads((folder / MANIFEST_FILE).read_text())
        with naming_damage(manifest["base"], manifest["revision"]) if manifest["base"] else nullcontext():
            return _unpack(os.fspath(name_or_folder), folder, manifest, config, processor)


def _unpack(
    name: str,
    folder: Path,
    manifest: Mapping[str, Any],
    config: Mapping[str, Any] | None,
    processor: Mapping[str, Any] | None,
) -> tuple[Any, Any]:
    settings = AutoConfig.from_pretrained(folder, trust_remote_code=False, **config or {})
    settings.name_or_path = name
    base = locate_base(manifest["base"], manifest["revision"]) if manifest["base"] else None
    weights = _weights(folder, manifest, (base_weights(base) if base else {}) | reranker_weights(settings))
    generation = (folder / "generation_config.json").is_file()
    model_class, processor_class = MODELS[settings.model_type]
    model, report = model_class.from_pretrained(
        None,
        config=settings,
        state_dict=weights,
        dtype="float32",
        generation_config=GenerationConfig.from_pretrained(folder) if generation else None,
        output_loading_info=True,
        ignore_mismatched_sizes=True,
    )
    for kind in ("missing", "unexpected", "mismatched"):
        if keys := report[f"{kind}_keys"]:
            raise OSError(f"The starter {name} does not fit its config: {min(keys)} is {kind}.")

    if base is None or manifest["own_tokenizer"]:
        return model, processor_class.from_pretrained(folder, trust_remote_code=False, **processor or {})
    values = json.loads((folder / "processor_config.json").read_text())
    values = {key: value for key, value in values.items() if key not in ("auto_map", "processor_class")}
    return model, processor_class(AutoTokenizer.from_pretrained(**base), **values | dict(processor or {}))


def locate_base(base: str, revision: str | None) -> dict[str, Any]:
    """Arguments of `from_pretrained` for a base. They make no network call if its revision is cached."""
    if revision and not Path(base).is_dir():
        cached = [try_to_load_from_cache(base, name, revision=revision) for name in _BASE_FILES]
        if all(isinstance(file, str) for file in cached):
            return {"pretrained_model_name_or_path": str(Path(str(cached[0])).parent)}
    announce_download(base)
    return {"pretrained_model_name_or_path": base, "revision": revision or "main"}


def base_weights(location: Mapping[str, Any]) -> dict[str, torch.Tensor]:
    """The tensors that a base checkpoint really holds, under the names that `AutoModel` gives them."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # a pretraining head is left out on purpose
    try:
        with naming_failure(location["pretrained_model_name_or_path"]):
            model, report = AutoModel.from_pretrained(**location, dtype="float32", output_loading_info=True)
    finally:
        logging.set_verbosity(verbosity)
    return {name: tensor for name, tensor in model.state_dict().items() if name not in report["missing_keys"]}


def reranker_weights(config: Any) -> dict[str, torch.Tensor]:
    """The tensors of a model's reranker, if it has one. It is a second base, which training never changes."""
    if not (name := getattr(config, "reranker", None)):
        return {}
    with naming_failure(name, config.reranker_revision):
        location = locate_base(name, config.reranker_revision)
        model = AutoModelForSequenceClassification.from_pretrained(**location, dtype="float32")
    return model.state_dict(prefix="reranker.")


def _weights(
    folder: Path, manifest: Mapping[str, Any], base: Mapping[str, torch.Tensor]
) -> dict[str, torch.Tensor]:
    stored = load_file(folder / WEIGHTS_FILE)
    weights = {name: value.float() if value.is_floating_point() else value for name, value in stored.items()}
    used = set()
    for name, source in manifest["from_base"].items():
        if source not in base:
            raise OSError(f"The base model {manifest['base']} has no {source}, which the starter needs.")
        if name + UP in weights:
            weights[name] = base[source].addmm(weights.pop(name + UP), weights.pop(name + DOWN))
        else:
            # Two parameters that began as copies of one tensor must not share its memory.
            weights[name] = base[source].clone() if source in used else base[source]
            used.add(source)
    return weights | {name: weights[other] for name, other in manifest["tied"].items()}
