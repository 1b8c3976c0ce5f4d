"""Steering without training: a bias on the attention to guided tokens, which fades once they are covered."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

COVERED = 0.3  # At a sentence's end, a guided sentence with this share of its tokens written is let go.
FADE = 0.5  # What a guided token loses of its bias once it has been written.


class Steering:
    """The guided tokens of a batch of documents.

    `groups` [inputs, source] numbers each guided sentence from 1, and is 0 elsewhere. `delay` [inputs, 1] is
    how many sentences are written unsteered first. The bias depends on the summary so far and on nothing
    else, so search, with or without a cache, and training all agree.
    """

    def __init__(
        self, input_ids: Tensor, groups: Tensor, delay: Tensor | None, strength: float, end_ids: Sequence[int]
    ) -> None:
        guided = groups > 0
        # [inputs, guided]: the places of the guided tokens, then of others, which belong to no sentence
        self.places = guided.int().argsort(dim=1, descending=True, stable=True)[:, : int(guided.sum(1).max())]
        self.ids = input_ids.gather(1, self.places)
        self.previous_ids = input_ids.gather(1, (self.places - 1).clamp_min(0))
        numbers = torch.arange(1, int(groups.max()) + 1, device=groups.device)
        self.member = (groups.gather(1, self.places)[..., None] == numbers).float()  # [.., guided, sentences]
        self.end_ids = torch.tensor(end_ids, dtype=torch.long, device=groups.device)
        self.delay = 0 if delay is None or not end_ids else delay.view(-1, 1, 1, 1)
        self.strength = strength
        self.source_length = input_ids.shape[1]

    def bias(self, summary_ids: Tensor, last_only: bool = False) -> Tensor:
        """For `summary_ids` [inputs x beams, length], the bias [inputs, 1, beams x length, source]."""
        summary = summary_ids.unflatten(0, (len(self.ids), -1))  # [inputs, beams, length]
        same = summary[..., None] == self.ids[:, None, None]  # [inputs, beams, length, guided]
        follows = F.pad(summary[..., :-1], (1, 0), value=-1)[..., None] == self.previous_ids[:, None, None]
        said = ((same & follows).cumsum(2) > 0).float()  # the token has been written, after its neighbour

        member = self.member[:, None]
        coverage = said @ member / member.sum(2, keepdim=True).clamp_min(1)  # [.., length, sentences]
        ended = (summary[..., None] == self.end_ids).any(-1, keepdim=True)
        pending = ((coverage * ended).cummax(2).values < COVERED) & (ended.cumsum(2) >= self.delay)
        if last_only:
            pending, said = pending[:, :, -1:], said[:, :, -1:]

        guided = (self.strength * (pending.float() @ member.mT) * (1 - FADE * said)).flatten(1, 2).float()
        bias = guided.new_zeros(*guided.shape[:2], self.source_length)
        return bias.scatter_(2, self.places[:, None].expand_as(guided), guided)[:, None]
