"""A query scorer's encodings of sentences, made once in bfloat16 and kept on disk, and prepared meetings."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from fit_kinds import rows
from query_cases import round_encoders
from safetensors.torch import load_file, save_file

from gistkit.records import Record, parse_record
from gistkit.structure.sentences import structured

ROLES = ("Project Manager", "Marketing", "User Interface", "Industrial Designer")
NAMES = ("Ann", "Omar", "Li Wei", "Sara Holm", "Tom", "Priya", "Speaker 1", "Speaker 2", "Chair", "Jo", "Ben")


class Vectors:
    """The encoder and the word GRU are never trained again, so one folder serves every later scorer."""

    def __init__(self, model: Any, processor: Any, folder: Path) -> None:
        round_encoders(model)
        folder.mkdir(parents=True, exist_ok=True)
        self.model, self.processor, self.folder = model, processor, folder

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        file = self.folder / hashlib.sha256("\n".join(texts).encode()).hexdigest()[:32]
        if not file.exists():
            places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
            cut = {"truncation": True, "max_length": self.processor.max_sentence_tokens}
            batch = self.processor.tokenizer([*places], padding=True, return_tensors="pt", **cut)
            vectors = self.model.encode_sentences(batch["input_ids"], batch["attention_mask"])
            save_file({"vectors": vectors[[places[text] for text in texts]].half()}, file)
        return load_file(file)["vectors"].float()


def meetings(data: Path, split: str) -> Iterator[tuple[Record, list[dict[str, Any]], list[int]]]:
    """Each meeting, its points, and the line of each of its sentences.

    In every second training meeting the speakers get names, since real ones are not called by their roles.
    """
    rng = random.Random(0)
    for number, row in enumerate(rows(data, "meetings", split)):
        text = row["document"]
        if split == "train" and number % 2:
            for role, name in zip(ROLES, rng.sample(NAMES, len(ROLES)), strict=True):
                text = text.replace(f"{role}:", f"{name}:")
        record = replace(structured(parse_record(text)), id=row["id"], kind="conversation")
        yield record, row["points"], [text.count("\n", 0, one.start) for one in record.sentences]
