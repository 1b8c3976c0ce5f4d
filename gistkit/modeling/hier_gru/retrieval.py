"""Dense retrieval: what the encoder's sentence vectors say about each sentence, in any language."""

import torch
from torch import Tensor
from torch.nn import functional as F

from .layers import masked_mean, masked_softmax, weighted_sum

_WIDTHS = (2, 8)  # A neighbour's weight falls by a factor of e over this many sentences.
_SHARPNESS = 15.0


def dense_features(meanings: Tensor, query: Tensor, mask: Tensor) -> Tensor:
    """[batch, sentences, NUM_DENSE], from `meanings` [batch, sentences, hidden] and `query` [batch, hidden].

    They tell how near the query a sentence and its passage are, and how typical the sentence is of its
    passage, of the whole text, and of the sentences that are nearest to the query.
    """
    unit, query = F.normalize(meanings, dim=-1) * mask[..., None], F.normalize(query, dim=-1)
    centroid = masked_mean(unit, mask)
    centred = F.normalize(unit - centroid[:, None], dim=-1) * mask[..., None]
    match = _cosines(unit, query)
    nearest = masked_softmax(_SHARPNESS * match, mask)
    columns = [match, _cosines(unit, centroid), _cosines(centred, query - centroid)]
    columns += [
        _cosines(unit, weighted_sum(nearest, unit)),
        _cosines(centred, weighted_sum(nearest, centred)),
    ]
    for width in _WIDTHS:
        passage = _neighbours(unit, width)
        columns += [_cosines(passage, query), F.cosine_similarity(unit, passage, dim=-1)]
    columns += [meanings.norm(dim=-1).clamp(min=1e-6).log() / 2]
    plain = torch.stack(columns, dim=-1)
    best = match.masked_fill(~mask, -1).amax(1, keepdim=True)
    wholes = [2 * match, 2 * best.expand_as(match), (_SHARPNESS * (match - best)).exp()]
    wholes += [2 * _cosines(query[:, None], centroid).expand_as(match)]
    features = torch.cat([5 * (plain - masked_mean(plain, mask)[:, None]), torch.stack(wholes, -1)], dim=-1)
    return features.masked_fill(~mask[..., None], 0)


def _cosines(vectors: Tensor, one: Tensor) -> Tensor:
    return (F.normalize(vectors, dim=-1) @ F.normalize(one, dim=-1)[..., None]).squeeze(-1)


def _neighbours(vectors: Tensor, width: int) -> Tensor:
    """The weighted sum of the vectors around each one, without itself."""
    total = torch.zeros_like(vectors)
    for distance in range(1, min(2 * width + 1, vectors.shape[1])):
        weight = 0.368 ** (distance / width)
        total[:, distance:].add_(vectors[:, :-distance], alpha=weight)
        total[:, :-distance].add_(vectors[:, distance:], alpha=weight)
    return total
