"""A chat model's 4-bit copy in the Hugging Face cache. The first load makes it, and later ones read it.

It is one safetensors file, named by its CRC-32. Its folder names the format's version and the revision.
"""

import hashlib
import json
import logging
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from transformers import GenerationConfig, PreTrainedModel, PreTrainedTokenizerBase

from .kernels.tiles import in_huge_pages
from .quantizing import assemble, quantize

logger = logging.getLogger("gistkit")

VERSION = 1  # Raise it when the layout or the meaning of the tensors changes.


def copy_folder(source: Path, on_hub: bool) -> Path:
    """Where the copy of the model in `source` belongs: a snapshot of the Hub's cache, or a user's folder."""
    if on_hub:
        name, revision = source.parents[1].name, source.name
    else:
        source = source.resolve()
        files = sorted(file for file in source.iterdir() if file.suffix in (".safetensors", ".bin", ".json"))
        name = f"{source.name}-{_digest(source)}"
        revision = _digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    return Path(constants.HF_ASSETS_CACHE, "gistkit", f"int4-{VERSION}", name, revision).expanduser()


def read_copy(folder: Path, empty: PreTrainedModel, brief: bool) -> PreTrainedModel | None:
    """The stored model, or None if there is no whole copy. `brief` maps the file, which starts sooner."""
    file = _whole_file(folder)
    if file is None:
        if any(folder.glob("*.safetensors")):
            logger.warning(f"The 4-bit copy in {folder} is damaged, so it is made again.")
        return None
    return _read(file, empty, brief)


def make_copy(
    folder: Path,
    empty: PreTrainedModel,
    source: Path,
    load: Callable[[], PreTrainedModel],
    tokenizer: PreTrainedTokenizerBase,
    brief: bool,
) -> PreTrainedModel:
    """Quantize the model that `load` gives, whose files are in `source`, and store it."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name("lock")).acquire()
    except OSError as error:
        logger.warning(
            f"The 4-bit copy cannot be stored in {folder} ({error.strerror or error}), so it is made at "
            "every start: set HF_ASSETS_CACHE to a folder that can be written."
        )
        original = load()
        model = assemble(empty, quantize(original, tokenizer, source))
        model.generation_config = original.generation_config
        return model
    with lock:
        if not (file := _whole_file(folder)):  # Another process may have made it meanwhile.
            # A user's folder has one revision, so its older copies are of no more use.
            for stale in [folder] if source.parent.name == "snapshots" else folder.parent.glob("*/"):
                shutil.rmtree(stale, ignore_errors=True)
            folder.mkdir()
            original, part = load(), folder / "part"
            logger.warning(f"Storing a 4-bit copy of {empty.name_or_path} for this CPU. This happens once.")
            generation = json.dumps(original.generation_config.to_diff_dict())
            save_file(quantize(original, tokenizer, source), part, {"generation": generation})
            del original
            part.chmod(folder.stat().st_mode & 0o666)
            file = part.rename(folder / f"{_checksum(part)}.safetensors")
        return _read(file, empty, brief)


def _read(file: Path, empty: PreTrainedModel, brief: bool) -> PreTrainedModel:
    tensors = load_file(file)
    names = [name for name in tensors if name.endswith(".codes") and not brief]
    sizes = [tensors[name].numel() for name in names]
    for name, part in zip(names, in_huge_pages(sum(sizes)).split(sizes), strict=True):
        with safe_open(file, "pt") as stored:  # A mapping of its own, whose pages are given back.
            tensors[name] = part.view_as(tensors[name]).copy_(stored.get_tensor(name))
    model = assemble(empty, tensors)
    with safe_open(file, "pt") as stored:
        model.generation_config = GenerationConfig.from_dict(json.loads(stored.metadata()["generation"]))
    return model


def _whole_file(folder: Path) -> Path | None:
    return next((file for file in folder.glob("*.safetensors") if _checksum(file) == file.stem), None)


def _checksum(file: Path) -> str:
    checksum = 0
    with file.open("rb") as stream:
        while piece := stream.read(2**20):
            checksum = zlib.crc32(piece, checksum)
    return f"{checksum:08x}"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
