"""Tells a broad query, such as "What was decided?", from a question that one sentence could answer.

A reranker finds no sentence for a broad query even in a text that answers it.
"""

from collections.abc import Callable
from importlib.resources import files

import torch
import yaml
from torch import Tensor
from torch.nn import functional as F

_TOPICS_EACH = 4
_RIDGE = 1.0


def example_queries() -> dict[str, list[str]]:
    """The "broad" and the "narrow" queries of queries.yaml, with their topics filled in."""
    listed = yaml.safe_load((files(__package__) / "queries.yaml").read_text("utf-8"))
    topics = listed.pop("topics")
    return {
        kind: [
            text.format(topics[(_TOPICS_EACH * number + turn) % len(topics)])
            for number, text in enumerate(texts)
            for turn in range(_TOPICS_EACH if "{}" in text else 1)
        ]
        for kind, texts in listed.items()
    }


def fit_breadth(meanings_of: Callable[[list[str]], Tensor]) -> Tensor:
    """[hidden + 1]: the weights and bias that take a unit vector to 1 if broad, and -1 if narrow."""
    examples = example_queries()
    vectors = F.pad(F.normalize(meanings_of(examples["broad"] + examples["narrow"])), (0, 1), value=1.0)
    targets = torch.tensor([1.0] * len(examples["broad"]) + [-1.0] * len(examples["narrow"]))
    return torch.linalg.solve(vectors.T @ vectors + _RIDGE * torch.eye(vectors.shape[1]), vectors.T @ targets)
