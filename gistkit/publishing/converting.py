"""A complete model folder from a BART or BERT checkpoint, or from a starter."""

import os
import tempfile
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError
from transformers import PreTrainedConfig

from gistkit.modeling.damage import naming_damage
from gistkit.modeling.loading import DEFAULT_BASE, DEFAULT_MODEL, DEFAULT_REVISION, STARTERS, load
from gistkit.modeling.registry import build
from gistkit.starters import starter_folder

from .cards import write_card
from .runs import is_hub_id, starter_run


def convert(source: str | os.PathLike[str], out: str | os.PathLike[str], experts: int | None = None) -> Path:
    """Write the model, its processor, code and card to `out`, which must be new or empty.

    `experts` adds guidance attention, and that many experts to each decoder layer.
    """
    out = Path(out).expanduser()
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise ValueError(f"{out} exists and is not an empty folder: name another, or remove it first.")
    target = out.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".convert-", dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        model, processor, run = _make(os.fspath(source), experts)
        try:
            model.save_pretrained(draft)
        except SafetensorError as error:  # a full disk
            raise OSError(f"{out} could not be written: {error}.") from error
        processor.save_pretrained(draft)
        write_card(draft, run)
        if target.exists():  # it may be the working directory, which must not be replaced
            for file in draft.iterdir():
                file.rename(target / file.name)
        else:
            draft.rename(target)
    return out


def _make(source: str, experts: int | None) -> tuple[Any, Any, dict[str, Any]]:
    """The model, its processor, and what its card says of its origin."""
    if source == DEFAULT_MODEL and experts is not None:
        return _from_checkpoint(DEFAULT_BASE, DEFAULT_REVISION, experts)
    if source in STARTERS or starter_folder(source):
        if experts is not None:
            raise ValueError(f"{source} cannot take experts: only a BART or BERT checkpoint can.")
        return *load(source, "cpu"), starter_run(source)
    if not (Path(source).is_dir() or is_hub_id(source, bare=True)):
        raise OSError(f"{source} is not a folder, a Hub id or a starter ({', '.join(STARTERS)}).")
    return _from_checkpoint(source, None, experts)


def _from_checkpoint(base: str, revision: str | None, experts: int | None) -> tuple[Any, Any, dict[str, Any]]:
    config = {} if experts is None else {"num_experts": experts, "guidance_attention": True}
    local = Path(base).is_dir()
    if local and not Path(base, "config.json").is_file():
        raise OSError(f"{base} has no config.json, so it is not a checkpoint.")
    with naming_damage(base, revision):
        try:
            model, processor = build("guided_moe", base, revision, config)
        except OSError as error:
            hint = "" if local else f" The starters are {', '.join(STARTERS)}."
            raise OSError(f"{base} could not be loaded: {' '.join(str(error).split())}{hint}") from error
    if not local and isinstance(file := try_to_load_from_cache(base, "config.json", revision=revision), str):
        revision = Path(file).parent.name
    kind = PreTrainedConfig.get_config_dict(base, revision=revision)[0]["model_type"]
    return model, processor, {"base_model": base, "base_revision": revision, "converted": kind}
