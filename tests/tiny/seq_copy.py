"""A tiny SeqCopySummarizer."""

import torch

from gistkit.modeling.registry import build
from tiny.bases import RECORDS, base_folder

SIZES = {
    "embedding_size": 16,
    "encoder_size": 12,
    "hidden_size": 20,
    "attention_size": 16,
    "pointer_size": 16,
}
# The starter's own settings.
DELETING = {
    "in_order": True,
    "max_budget": 12,
    "max_span_length": 20,
    "read_copied": True,
    "end_reads_start": True,
    "keep_head": True,
    "dropout": 0.0,
    "initial_generation": {"num_beams": 4, "max_length": 40, "length_penalty": 0.0},
}


def tiny_seq_copy(pretrained=False, **config):
    torch.manual_seed(0)
    config = {**SIZES, "initial_generation": {"num_beams": 3, "max_length": 16}, **config}
    model, processor = build(
        "seq_copy", base_folder("bert") if pretrained else None, config=config, records=RECORDS
    )
    return model.eval(), processor
