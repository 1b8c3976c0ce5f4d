"""Tells praise from complaint, with a model that gives a review its stars."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from gistkit.modeling.batches import by_length
from gistkit.modeling.catalog import SENTIMENT
from gistkit.modeling.pretrained import fetch

logger = logging.getLogger("gistkit")

BATCH = 8
MOST_TOKENS = 256


class Sentiment:
    """Gives each text's tone, from 0 for one star to 1 for five, or None if the model cannot be had."""

    def __init__(self, device: Any = "cpu") -> None:
        self.device = device

    def __call__(self, texts: Sequence[str]) -> np.ndarray | None:
        if self._parts is None:
            return None
        model, tokenizer = self._parts
        chances = np.zeros(len(texts))
        for numbers, batch in by_length(texts, tokenizer, BATCH, MOST_TOKENS, self.device):
            with torch.no_grad():
                logits = model(**batch).logits
            chances[numbers] = logits.softmax(-1).cpu().numpy() @ np.linspace(0, 1, logits.shape[-1])
        return chances

    @cached_property
    def _parts(self) -> tuple[Any, Any] | None:
        try:
            model = fetch(AutoModelForSequenceClassification, SENTIMENT.name, dtype=torch.float32)
            return model.to(self.device), fetch(AutoTokenizer, SENTIMENT.name)
        except OSError:
            logger.warning(
                f"{SENTIMENT.name} could not be fetched, so praise and complaints are not told apart."
            )
            return None
