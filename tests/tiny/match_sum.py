from gistkit.modeling.registry import build
from tiny.bases import base_folder


def tiny_match_sum(**config):
    config = {"pooling": "mean"} | config
    return build("match_sum", base_folder("bert"), config=config, processor={"window": 48})
