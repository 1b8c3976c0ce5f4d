import torch

from gistkit.modeling.registry import build
from tiny.bases import RECORDS, base_folder

TEXTS = [record["document"] for record in RECORDS]
TARGETS = [record["summary"] for record in RECORDS]
GUIDANCE = [
    ["Repairs will cost 4 million pounds."],
    [],
    ["Schools stay shut.", "Nobody was hurt."],
    ["cider"],
]


def tiny_guided_moe(**config):
    settings = {"num_experts": 4, "guidance_attention": True, "dropout": 0.0} | config
    return build("guided_moe", base_folder("bart"), config=settings)


def shaken(**config):
    """A tiny model in which the experts differ and the guidance attention has an effect."""
    model, processor = tiny_guided_moe(**config)
    torch.manual_seed(1)
    for name, parameter in model.named_parameters():
        if "experts" in name or "guidance" in name:
            parameter.data += 0.2 * torch.randn_like(parameter)
    return model, processor


def batch_of(processor, rows=slice(None)):
    return processor(TEXTS[rows], guidance=GUIDANCE[rows], text_target=TARGETS[rows], return_tensors="pt")
