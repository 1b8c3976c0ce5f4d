"""Writing a model as a starter."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import AutoTokenizer

from gistkit.modeling.unpacking import (
    DOWN,
    MANIFEST_FILE,
    UP,
    WEIGHTS_FILE,
    base_weights,
    locate_base,
    reranker_weights,
)


def find_sources(model: Any, base: str, revision: str | None) -> dict[str, str]:
    """For each tensor that a newly built model took from its base, that tensor's name in the base.

    They are matched by value, so this holds for any builder. A constant, such as a bias of zeros,
    could be equal by chance, and must have the base's name too.
    """
    by_start: dict[Any, list[tuple[str, torch.Tensor]]] = {}
    for source, tensor in base_weights(locate_base(base, revision)).items():
        by_start.setdefault(_start(tensor), []).append((source, tensor))
    sources = {}
    for name, tensor in model.state_dict().items():
        equal = [source for source, other in by_start.get(_start(tensor), ()) if torch.equal(tensor, other)]
        named = [source for source in equal if f".{name}".endswith(f".{source}")]
        if named or (equal and tensor.min() < tensor.max()):
            sources[name] = (named or equal)[0]
    return sources


def _start(tensor: torch.Tensor) -> tuple[Any, ...]:
    return tuple(tensor.shape), tensor.dtype, *tensor.flatten()[:8].tolist()


def pack_starter(
    folder: Path,
    model: Any,
    processor: Any,
    base: str | None = None,
    revision: str | None = None,
    sources: Mapping[str, str] | None = None,
    factors: Mapping[str, tuple[torch.Tensor, torch.Tensor]] | None = None,
) -> None:
    """Write what `load_starter` needs, beside the base, to make `model` again to float16 precision.

    `sources` come from `find_sources`, before training. `factors` are the LoRA matrices (up, down) that
    were merged into a weight. A tensor that neither explains is stored whole.
    """
    reranker = reranker_weights(model.config)
    sources, factors = {**(sources or {}), **{name: name for name in reranker}}, factors or {}
    location = locate_base(base, revision) if base else None
    original = (base_weights(location) if location else {}) | reranker
    buffers = {name for name, _ in model.named_buffers()}
    stored, from_base, tied = {}, {}, {}
    owners: dict[Any, str] = {}
    for name, tensor in model.state_dict().items():
        owner = owners.setdefault((tensor.data_ptr(), tensor.shape), name)
        before = original.get(sources.get(name, ""))
        if owner != name:
            tied[name] = owner
        elif before is not None and torch.equal(tensor, before):
            from_base[name] = sources[name]
        elif before is not None and name in factors and _explains(before, *factors[name], tensor):
            from_base[name] = sources[name]
            stored[name + UP], stored[name + DOWN] = map(_half, factors[name])
        else:
            stored[name] = tensor.clone() if name in buffers else _half(tensor)

    folder.mkdir(parents=True, exist_ok=True)
    save_file(stored, folder / WEIGHTS_FILE)
    model.config.save_pretrained(folder)
    if getattr(model, "generation_config", None) is not None:
        model.generation_config.save_pretrained(folder)
    own = (
        not location
        or AutoTokenizer.from_pretrained(**location).get_vocab() != processor.tokenizer.get_vocab()
    )
    if own:
        processor.save_pretrained(folder)
    else:
        processor.to_json_file(folder / "processor_config.json")
    for code in folder.glob("*.py"):  # a starter is read by gistkit alone
        code.unlink()
    manifest = {
        "base": base,
        "revision": revision,
        "own_tokenizer": own,
        "tied": tied,
        "from_base": from_base,
    }
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n")


def _explains(before: torch.Tensor, up: torch.Tensor, down: torch.Tensor, after: torch.Tensor) -> bool:
    return torch.allclose(before.addmm(up, down), after, atol=1e-5)


def _half(tensor: torch.Tensor) -> torch.Tensor:
    """In float16, unless that would overflow."""
    half = tensor.detach().half().contiguous()
    return half if half.isfinite().all() else tensor.detach().clone().contiguous()
