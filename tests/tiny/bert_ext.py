import torch

from gistkit.modeling.registry import build
from tiny.bases import base_folder


def tiny_bert_ext(**config):
    base = base_folder("bert")
    torch.manual_seed(0)
    sizes = {"sentence_size": 16, "sentence_heads": 2, "sentence_ffn_size": 32, "initializer_range": 0.2}
    config = sizes | {"pooling": "mean", "use_features": True} | config
    return build("bert_ext", base, config=config, processor={"window": 32})
