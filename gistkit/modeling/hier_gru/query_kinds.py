"""Tells three kinds of query apart: a broad request, a question about a fact, and the name of a subject.

A reranker finds no sentence for a broad one, such as "What was decided?", even in a text that answers it.
The sentences that fit a subject best say the same thing, and make a poor summary of it.
"""

from collections.abc import Callable
from importlib.resources import files

import torch
import yaml
from torch import Tensor
from torch.nn import functional as F

_TOPICS_EACH = 4


def example_queries() -> dict[str, list[str]]:
    """The queries of queries.yaml by their kind, with their topics filled in."""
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


def fit_probes(meanings_of: Callable[[list[str]], Tensor]) -> Tensor:
    """[2, hidden + 1]: weights and a bias for a query's unit vector.

    The first row gives 1 for a broad query and -1 for any other. The second gives 1 for a question
    and -1 for a subject.
    """
    examples = example_queries()
    examples["unmarked"] = [text.rstrip("?") for text in examples["question"]]  # as people often type them
    broad, question, subject, unmarked = (
        F.pad(F.normalize(meanings_of(examples[kind])), (0, 1), value=1.0)
        for kind in ("broad", "question", "subject", "unmarked")
    )
    return torch.stack(
        [_ridge(broad, torch.cat([question, subject])), _ridge(torch.cat([question, unmarked]), subject)]
    )


def _ridge(positives: Tensor, negatives: Tensor) -> Tensor:
    vectors = torch.cat([positives, negatives])
    targets = torch.cat([torch.ones(len(positives)), -torch.ones(len(negatives))])
    return torch.linalg.solve(vectors.T @ vectors + torch.eye(vectors.shape[1]), vectors.T @ targets)
