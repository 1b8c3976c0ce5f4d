"""Which words of a source need which others, and what it costs a line to break those needs.

"of" needs its noun, a verb its subject and its "not", and a modifier the word that it modifies. A decoder
that runs out of budget forgets this, so the search charges it for each kept word that needs a dropped one.

Shapes: B inputs, K hypotheses of each, S source tokens, N spans.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

REACH = 8  # Greater distances between words count as this one.
PRIOR = -4.0  # the logit that the head starts from, as few pairs are needs


class NeedsHead(nn.Module):
    """A biaffine scorer, as in a dependency parser, plus a term for the distance between the words."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.hidden = nn.Linear(width, 2 * size)
        self.needer = nn.Linear(2 * size, size + 2 * REACH + 1)
        self.needed = nn.Linear(2 * size, size + 2 * REACH + 1)

    def forward(self, words: Tensor) -> Tensor:
        """The logit (B, S, S) that a line with word i needs word j."""
        hidden = F.gelu(self.hidden(words))
        places = torch.arange(words.shape[1], device=words.device)
        distances = ((places - places[:, None]).clamp(-REACH, REACH) + REACH).expand(len(words), -1, -1)
        needer, needed = self.needer(hidden), self.needed(hidden)
        pairs = needer[..., : self.size] @ needed[..., : self.size].mT / self.size**0.25
        near = [part[..., self.size :].gather(-1, distances) for part in (needer, needed)]
        return (pairs + near[0] + near[1].mT).float() + PRIOR


def needs_loss(logits: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    """`labels` (B, any, 3) are two positions and a strength in percent. A source with none is unlabelled."""
    rows = torch.arange(len(labels), device=labels.device)[:, None].expand(labels.shape[:2])
    needer, needed, percent = labels.unbind(-1)
    wanted = torch.zeros_like(logits).index_put_((rows, needer, needed), percent / 100, accumulate=True)
    counted = mask[:, :, None] & mask[:, None] & percent.any(-1)[:, None, None]
    return F.binary_cross_entropy_with_logits(logits, wanted.clamp(max=1), counted.float(), reduction="sum")


def broken_needs(
    needs: Tensor, positions: Tensor, cursor: Tensor, starts: Tensor, lengths: Tensor
) -> tuple[Tensor, Tensor]:
    """The needs (B, S, S) that each next span breaks (B, K, N), and those that ending breaks (B, K).

    `positions` (B, K, T) are the words kept so far, padded with -1, and `cursor` (B, K) is the place after
    them. A need is charged once, as soon as one word is kept and the other is passed over.
    """
    size = needs.shape[-1]
    ends = (starts + lengths).clamp(max=size)
    kept = (positions[..., None] == torch.arange(size, device=needs.device)).any(-2).to(needs.dtype)
    owed, met = sums_before(kept @ needs), sums_before(kept @ needs.mT)  # (B, K, S + 1)
    passed = owed.gather(-1, cursor[..., None])
    block = sums_before(sums_before(needs).mT).mT  # [i, j]: what the words before i need of those before j
    backward = block[:, ends, starts] - block[:, starts, starts]
    spans = owed[..., starts] - passed + backward[:, None] - (met[..., ends] - met[..., starts])
    return spans, (owed[..., -1:] - passed)[..., 0]


def sums_before(values: Tensor) -> Tensor:
    """Along the last axis, the sum before each place, and then the total."""
    return F.pad(values.cumsum(-1), (1, 0))
