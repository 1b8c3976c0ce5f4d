import torch

from gistkit.modeling.registry import build
from tiny.bases import base_folder

#: What the bundled starter adds to the paper's model.
STARTER_STYLE = {"num_features": 41, "direct_head": True, "objective": "listwise"}


def tiny_hier_gru(**config):
    base = base_folder("bert")
    torch.manual_seed(0)
    return build("hier_gru", base, config={"gru_size": 8, "context_size": 8, "dropout": 0.1} | config)
