"""How the query scorer learns: what it sees of a record, and its two losses."""

import torch
from torch import Tensor
from torch.nn import functional as F

from .features import TERM_FEATURES


def sample_windows(mask: Tensor, positive: Tensor, relevance: Tensor, limit: int, window: int) -> Tensor:
    """[batch, sentences]: runs of `window` sentences, at most `limit` a record, one of them with a positive.

    Runs that match the query are drawn more often, as they hold the negatives that are hard to tell.
    """
    window = min(window, limit)
    offset = torch.randint(window, (len(mask), 1), device=mask.device)
    run = (torch.arange(mask.shape[1], device=mask.device) + offset) // window  # [batch, sentences]

    def best(values: Tensor) -> Tensor:
        runs = torch.zeros(len(mask), mask.shape[1] // window + 2, device=mask.device)
        return runs.scatter_reduce(1, run, values.float() * mask, "amax")

    priority = best(0.3 + relevance + positive) / best(mask).exponential_()  # [batch, runs]
    priority.scatter_(1, (priority * best(positive)).argmax(1, keepdim=True), torch.inf)
    drawn = priority.argsort(1, descending=True).argsort(1) < limit // window
    return mask & (drawn.gather(1, run) | (mask.sum(1, keepdim=True) <= limit))


def hide_terms(features: Tensor, asked: Tensor, share: float) -> Tensor:
    """`features` [batch, sentences, width], in `share` of the `asked` records as if no word had matched."""
    columns = torch.arange(features.shape[-1], device=features.device)
    hidden = asked & (torch.rand(asked.shape, device=asked.device) < share)  # [batch, 1]
    return features.masked_fill(hidden[..., None] & torch.isin(columns, columns.new_tensor(TERM_FEATURES)), 0)


def hinge_loss(scores: Tensor, positive: Tensor, mask: Tensor, margin: float, sample: bool) -> Tensor:
    """[batch]: the mean of max(0, margin - s+ + s-) over each positive and a random negative.

    Without `sample` it is the mean over all pairs, so that evaluation is repeatable.
    """
    losses = []
    for row, good, bad in zip(scores, positive & mask, ~positive & mask, strict=True):
        positives, negatives = row[good][:, None], row[bad][None]
        if sample and negatives.numel():
            negatives = negatives[0, torch.randint(negatives.numel(), positives.shape, device=row.device)]
        pairs = F.relu(margin - positives + negatives)
        losses.append(pairs.sum() / max(1, pairs.numel()))
    return torch.stack(losses)


def listwise_loss(logits: Tensor, gains: Tensor, mask: Tensor, power: float) -> Tensor:
    """[batch]: the divergence of a softmax over the sentences from their shares of gain ** power."""
    target = F.normalize(gains.float() ** power * mask, p=1, dim=1)
    predicted = logits.masked_fill(~mask, -1e4).log_softmax(1)
    return F.kl_div(predicted, target, reduction="none").sum(1)
