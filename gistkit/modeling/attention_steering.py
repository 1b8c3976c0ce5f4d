"""Steering without training: a bias on the attention to guided tokens, which fades once they are covered."""

from collections.abc import Sequence

import torch
from torch import Tensor


class Steering:
    """The guided tokens of a batch of documents.

    `groups` [inputs, source] numbers each guided sentence from 1, and is 0 elsewhere. The bias depends on
    the summary so far and on nothing else, so search, with or without a cache, and training all agree.
    """

    COVERED = 0.3
    AFTER = 0.0
    TOKEN_FADE = 1.0
    IN_TURN = True
    SMOOTH = False
    DELAY = 0
    START = 0.0

    def __init__(self, input_ids: Tensor, groups: Tensor, strength: float, end_ids: Sequence[int]) -> None:
        guided = groups > 0
        # [inputs, guided]: the places of the guided tokens, then of others, which belong to no sentence
        self.places = guided.int().argsort(dim=1, descending=True, stable=True)[:, : int(guided.sum(1).max())]
        self.ids = input_ids.gather(1, self.places)
        self.previous_ids = input_ids.gather(1, (self.places - 1).clamp_min(0))
        numbers = torch.arange(1, int(groups.max()) + 1, device=groups.device)
        self.member = (groups.gather(1, self.places)[..., None] == numbers).float()  # [.., guided, sentences]
        self.end_ids = torch.tensor(end_ids, dtype=torch.long, device=groups.device)
        self.strength = strength
        self.source_length = input_ids.shape[1]

    def bias(self, summary_ids: Tensor, last_only: bool = False) -> Tensor:
        """For `summary_ids` [inputs x beams, length], the bias [inputs, 1, beams x length, source]."""
        summary = summary_ids.unflatten(0, (len(self.ids), -1))  # [inputs, beams, length]
        same = summary[..., None] == self.ids[:, None, None]  # [inputs, beams, length, guided]
        follows = summary.roll(1, -1)[..., None] == self.previous_ids[:, None, None]
        said = ((same & follows).cumsum(2) > 0).float()  # the token has been written, after its neighbour

        member = self.member[:, None]
        size = member.sum(2, keepdim=True)
        coverage = said @ member / size.clamp_min(1)  # [inputs, beams, length, sentences]
        ended = (summary[..., None] == self.end_ids).any(-1, keepdim=True)
        done = ((coverage * ended).cummax(2).values >= self.COVERED) | (size == 0)
        pending = ~done
        if self.IN_TURN:
            pending = pending & (pending.cumsum(-1) == 1)
        weight = pending.float() + self.AFTER * done
        if self.SMOOTH:
            weight = weight * torch.where(pending, (1 - coverage / self.SMOOTH).clamp_min(0), 1)
        if self.DELAY:
            weight = weight * (ended.cumsum(2) >= self.DELAY)
        if self.START:
            recent = ended | ended.roll(1, 2) | ended.roll(2, 2)
            recent[:, :, :4] = True
            weight = weight * (1 + self.START * recent)
        if last_only:
            weight, said = weight[:, :, -1:], said[:, :, -1:]

        weight = weight @ member.mT
        guided = (
            self.strength * torch.where(weight > 0, weight * (1 - self.TOKEN_FADE * said), weight)
        ).flatten(1, 2)
        bias = guided.new_zeros(*guided.shape[:2], self.source_length)
        return bias.scatter_(2, self.places[:, None].expand_as(guided), guided.float())[:, None]
