from functools import cache
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from gistkit.modeling.registry import build
from tiny.bases import base_folder

#: What the released starter added to the paper's model.
STARTER_STYLE = {"num_features": 41, "direct_head": True, "objective": "listwise"}
#: What the bundled starter has, less its reranker.
DENSE_STYLE = STARTER_STYLE | {"num_features": 48, "dense_retrieval": True}


def save_tiny_reranker(folder, base):
    """A cross-encoder with the sizes and the tokens of `base`."""
    torch.manual_seed(1)
    config = AutoConfig.from_pretrained(base, num_labels=1, initializer_range=0.5)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(base).save_pretrained(folder)
    return str(folder)


@cache
def reranker_folder():
    return save_tiny_reranker(Path(base_folder("bert"), "reranker"), base_folder("bert"))


def tiny_answerer(**config):
    """A scorer like the bundled starter, for which no query is broad."""
    return tiny_hier_gru(**DENSE_STYLE | {"reranker": reranker_folder(), "breadth_threshold": 9.0} | config)


def tiny_hier_gru(**config):
    base = base_folder("bert")
    torch.manual_seed(0)
    return build("hier_gru", base, config={"gru_size": 8, "context_size": 8, "dropout": 0.1} | config)
