"""A tiny SeqCopySummarizer."""

import torch

from gistkit.modeling.registry import build
from tiny.bases import RECORDS

SIZES = {
    "embedding_size": 16,
    "encoder_size": 12,
    "hidden_size": 20,
    "attention_size": 16,
    "pointer_size": 16,
}


def tiny_seq_copy(**config):
    torch.manual_seed(0)
    config = {**SIZES, "initial_generation": {"num_beams": 3, "max_length": 16}, **config}
    model, processor = build("seq_copy", config=config, records=RECORDS)
    return model.eval(), processor
