"""Sentences as vectors, so that a paraphrase lies near its source."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer

from gistkit.modeling.batches import by_length
from gistkit.modeling.catalog import ENCODER
from gistkit.modeling.pretrained import fetch

logger = logging.getLogger("gistkit")

BATCH = 16
MOST_TOKENS = 256


class Encoder:
    """Gives texts their unit vectors, or None if the model cannot be had. The first call loads it."""

    def __init__(self, device: Any = "cpu", name: str = ENCODER.name) -> None:
        self.device, self.name = device, name

    def __call__(self, texts: Sequence[str]) -> np.ndarray | None:
        if self._parts is None:
            return None
        tokenizer, model = self._parts
        vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
        for numbers, batch in by_length(texts, tokenizer, BATCH, MOST_TOKENS, self.device):
            with torch.no_grad():
                states = model(**batch).last_hidden_state * batch["attention_mask"][..., None]
            vectors[numbers] = F.normalize(states.sum(1), dim=1).cpu().numpy()
        return vectors

    @cached_property
    def _parts(self) -> tuple[Any, Any] | None:
        try:
            return load_encoder(self.device, self.name)
        except OSError as error:
            logger.warning(f"Evidence is found by words alone. {error}")
            return None


def load_encoder(device: Any, name: str) -> tuple[Any, Any]:
    model = fetch(AutoModel, name, dtype=torch.float32)
    return fetch(AutoTokenizer, name), model.to(device)
