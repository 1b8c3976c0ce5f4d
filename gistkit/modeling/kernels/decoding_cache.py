"""What the decoder keeps between the steps of a search. Nothing in it is copied when beams are reordered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

Project = Callable[[Tensor], tuple[Tensor, Tensor]]


@dataclass
class Memory:
    """An encoder's output, once an input. It is not a tensor, so search does not repeat it for each beam."""

    states: Tensor  # [inputs, source, width]
    mask: Tensor  # [inputs, source], true on real tokens
    ids: Tensor | None = None  # [inputs, source]

    @cached_property
    def bias(self) -> Tensor:
        """[inputs, 1, 1, source]: what hides the padding from attention."""
        return hide(~self.mask, self.states.dtype)[:, None, None]


def hide(hidden: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)


class DecodingCache:
    """Keys and values for one search, with each input's beams folded into the query axis.

    Beam b writes step t into slot t * beams + b of its input, and `ancestry` tells which slots each beam
    descends from, so a reorder moves only that mask. With `fixed` shapes, as a CUDA graph needs, every step
    sees all the slots and the padded sources. Otherwise it sees only what exists, and finished inputs leave.
    """

    is_compileable = False

    def __init__(self, max_steps: int, fixed: bool, stop_ids: Tensor | None = None) -> None:
        self.max_steps, self.fixed, self.stop_ids = max_steps, fixed, stop_ids
        self.steps = self.prompt_length = 0
        self.lookahead: Any = None  # what the model has scored beyond the search's last token
        self._own: dict[object, tuple[Tensor, Tensor]] = {}
        self._sources: dict[object, list[tuple[Tensor, Tensor]]] = {}

    def start(self, inputs: int, beams: int, like: Tensor) -> None:
        self.beams = beams
        self.inputs = torch.arange(inputs, device=like.device)  # those that are still searching
        self.position = torch.zeros(1, dtype=torch.long, device=like.device)
        self.ancestry = like.new_full((inputs, beams, self.max_steps * beams), -torch.inf)
        self._beam_numbers = torch.arange(beams, device=like.device)
        self._own_slot = hide(self._beam_numbers[:, None] != self._beam_numbers, like.dtype)

    def begin_step(self) -> None:
        self.position.fill_(self.steps)
        self.ancestry[:, :, self.steps * self.beams : (self.steps + 1) * self.beams] = self._own_slot
        self.steps += 1

    def run_step(self, step: Callable[..., Tensor], *arguments: Tensor) -> Tensor:
        """Run the decoder's layers for one step. A subclass may replay them as a CUDA graph."""
        return step(*arguments)

    def begin_run(self, start: int, end: int) -> None:
        """Begin these steps at once, and forget any from `start` on. For one beam, and shapes not fixed."""
        self.ancestry[:, :, start:end] = 0
        self.steps = end

    def attend_to_self(self, owner: object, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Store this step's key and value, and attend. All are [inputs, heads, beams, head width]."""
        if owner not in self._own:
            shape = (*key.shape[:2], self.max_steps * self.beams, key.shape[3])
            make = key.new_zeros if self.fixed else key.new_empty  # untouched pages cost no memory
            self._own[owner] = (make(shape), make(shape))
        keys, values = self._own[owner]
        bias = self.ancestry[:, None].to(query.device)  # A device map may spread the layers over devices.
        if self.fixed:
            slots = (self.position * self.beams + self._beam_numbers).to(query.device)
            keys.index_copy_(2, slots, key)
            values.index_copy_(2, slots, value)
        else:
            end = self.steps * self.beams
            keys, values, bias = keys[:, :, :end], values[:, :, :end], bias[..., :end]
            new = key.shape[2]
            keys[:, :, -new:], values[:, :, -new:] = key, value
            if new > self.beams:  # a run, whose tokens see none after themselves
                bias = bias.new_full((new, end), -torch.inf).triu_(end - new + 1)
        return F.scaled_dot_product_attention(query, keys, values, bias.to(query.dtype))

    def attend_to_source(
        self, owner: object, query: Tensor, states: Tensor, bias: Tensor, project: Project
    ) -> Tensor:
        """Attend to an encoder's states, which are projected on the first step only."""
        if owner not in self._sources:
            pieces = [states] if self.fixed else _without_padding(states, bias)
            self._sources[owner] = [(k.contiguous(), v.contiguous()) for k, v in map(project, pieces)]
        bias = bias.to(query.dtype)
        if self.fixed:
            return F.scaled_dot_product_attention(query, *self._sources[owner][0], bias)
        rows = zip(query.split(1), self._sources[owner], bias.split(1), strict=True)
        return torch.cat(
            [F.scaled_dot_product_attention(q, k, v, b[..., : k.shape[2]]) for q, (k, v), b in rows]
        )

    def release(self, finished: Tensor) -> None:
        """Let the inputs that are marked in `finished` [all inputs] leave the batch."""
        if self.fixed:
            return
        stay = ~finished[self.inputs]
        if stay.all() or not stay.any():
            return
        self.inputs, self.ancestry = self.inputs[stay], self.ancestry[stay]
        kept, end = stay.nonzero().flatten().tolist(), self.steps * self.beams
        for owner, pair in self._own.items():
            for tensor in pair:
                tensor[: len(kept), :, :end] = tensor[kept, :, :end]
            self._own[owner] = (pair[0][: len(kept)], pair[1][: len(kept)])
        for owner, sources in self._sources.items():
            self._sources[owner] = [sources[i] for i in kept]

    def reorder_cache(self, beam_idx: Tensor) -> None:
        parents = beam_idx.view(-1, self.beams)[self.inputs].long() % self.beams
        self.ancestry.copy_(self.ancestry.gather(1, parents[..., None].expand_as(self.ancestry)))

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self.steps


def _without_padding(states: Tensor, bias: Tensor) -> list[Tensor]:
    ends = [int(row.isfinite().nonzero().max()) + 1 for row in bias[:, 0, 0]]
    return [row[None, :end] for row, end in zip(states, ends, strict=True)]
