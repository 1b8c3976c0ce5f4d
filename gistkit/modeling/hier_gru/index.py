"""Documents' encodings, kept so that a further question does not encode them again.

They are kept in memory and, given a folder, in one safetensors file a document. A file is named after the
document's tokens, so a document that changes gets a new one, whatever its name or date.
"""

import hashlib
import logging
import tempfile
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from tqdm.auto import tqdm

logger = logging.getLogger("gistkit")

INDEX_FORMAT = "1"
REMEMBERED_SENTENCES = 50_000  # Kept besides those of the last record, at 2 kB each with the starter.
_SENTENCES_AT_ONCE = 1000  # What an interrupted command loses, unless one document has more.

#: A document, as its sentences' token ids.
Tokens = Sequence[Sequence[int]]


class DocumentIndex:
    """The encodings that one model has made.

    `probe` is the model's encoding of a fixed text, and serves as a fingerprint of its weights.
    """

    def __init__(self, probe: Tensor) -> None:
        self.probe = probe
        self._held: dict[str, Tensor] = {}  # from the least recently used

    def is_of(self, probe: Tensor) -> bool:
        """Whether the same weights made both probes. Another CPU may round differently."""
        return probe.shape == self.probe.shape and torch.allclose(probe, self.probe, atol=1e-4, rtol=0)

    def read(
        self, documents: Sequence[Tokens], encode: Callable[[Tokens], Tensor], folder: Path | None = None
    ) -> Tensor:
        """[sentences, size]: the encodings of all the documents. `encode` gets only those that are new."""
        keys = [*map(_key, documents)]
        wanted = dict(zip(keys, documents, strict=True))
        found = {key: self._held.pop(key) for key in wanted if key in self._held}
        if folder is not None:
            found |= self._sync(folder, wanted, found)

        missing = {key: len(document) for key, document in wanted.items() if key not in found}
        total = sum(missing.values())
        with tqdm(total=total, desc="Encoding", unit=" sentences", delay=2, leave=False, disable=None) as bar:
            for group in _groups(missing):
                encodings = encode([*chain.from_iterable(wanted[key] for key in group)])
                for key, part in zip(group, encodings.split([missing[key] for key in group]), strict=True):
                    found[key] = part.clone()
                    if folder is not None:
                        self._store(_file(folder, key), found[key])
                bar.update(len(encodings))

        excess = sum(map(len, self._held.values())) - REMEMBERED_SENTENCES
        while excess > 0:
            excess -= len(self._held.pop(next(iter(self._held))))
        self._held |= found
        return torch.cat([found[key] for key in keys])

    def _sync(self, folder: Path, wanted: Collection[str], held: dict[str, Tensor]) -> dict[str, Tensor]:
        """Load the wanted documents that the folder has, and write to it those that only memory has."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = "it is a file" if folder.is_file() else error.strerror
            raise OSError(f"The index {folder} cannot be a folder: {cause}.") from error
        loaded, unusable = {}, 0
        for key in wanted:
            file = _file(folder, key)
            if (encodings := self._load(file)) is not None:
                loaded[key] = held.get(key, encodings)
                continue
            unusable += file.exists()
            if key in held:
                self._store(file, held[key])
        if unusable:
            logger.warning(
                f"The index {folder} is rebuilt for {unusable:,} of {len(wanted):,} documents, whose files "
                "are damaged, or come from another model or version."
            )
        return loaded

    def _load(self, file: Path) -> Tensor | None:
        """A file's encodings, if it is whole and this model made it."""
        try:
            with safe_open(file, "pt") as stored:
                notes = stored.metadata()
                probe, encodings = (stored.get_tensor(name).clone() for name in ("probe", "encodings"))
        except (OSError, SafetensorError):
            return None
        if probe.dtype != torch.float32 or encodings.dtype != torch.float32:
            return None
        return encodings if notes == _notes(file, probe, encodings) and self.is_of(probe) else None

    def _store(self, file: Path, encodings: Tensor) -> None:
        """Write the file under another name first, so that no other command reads half of it."""
        data = save({"probe": self.probe, "encodings": encodings}, _notes(file, self.probe, encodings))
        try:
            with tempfile.TemporaryDirectory(dir=file.parent, prefix=".writing-") as scratch:
                Path(scratch, file.name).write_bytes(data)
                Path(scratch, file.name).replace(file)
        except OSError as error:
            raise OSError(f"The index {file.parent} cannot be written: {error.strerror}.") from error


def _key(document: Tokens) -> str:
    numbers = [len(document), *map(len, document), *chain.from_iterable(document)]
    return hashlib.sha256(np.array(numbers, "<i4").tobytes()).hexdigest()[:32]


def _file(folder: Path, key: str) -> Path:
    return folder / f"{key}.safetensors"


def _notes(file: Path, probe: Tensor, encodings: Tensor) -> dict[str, str]:
    """A file's metadata. The checksum covers its name, as a copy of another document's file is wrong too."""
    checksum = hashlib.sha256(f"{file.stem} {list(encodings.shape)}".encode())
    for tensor in (probe, encodings):
        checksum.update(tensor.numpy().tobytes())
    return {"gistkit_index": INDEX_FORMAT, "sha256": checksum.hexdigest()}


def _groups(sizes: dict[str, int]) -> list[list[str]]:
    """Runs of documents that are encoded together, which wastes less on padding."""
    groups: dict[int, list[str]] = {}
    for key, before in zip(sizes, np.cumsum([0, *sizes.values()]), strict=False):
        groups.setdefault(before // _SENTENCES_AT_ONCE, []).append(key)
    return list(groups.values())
