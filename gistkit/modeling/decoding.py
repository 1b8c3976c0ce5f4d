"""Greedy search for a chat model, which reads a prefix once, writes in batches and drafts from the prompt."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from time import monotonic

import torch
from torch import Tensor
from transformers import LogitsProcessor, PreTrainedModel

from .lookup import Drafter
from .progress import report
from .slots import bytes_a_slot, slots_for

POOL_BYTES = 2**30  # for keys and values, unless one prompt needs more
MOST_SLOTS = 16384
MOST_AT_ONCE = 16  # replies
READ_AT_ONCE = 256  # tokens
ROW_COST = 0.08  # What one more row adds to the time of a pass that has few.


@dataclass
class _Reply:
    """`slots` has room for the whole reply. All of `tokens` but the last have been read into it."""

    tokens: list[int]
    slots: Tensor
    drafter: Drafter
    written: list[int] = field(default_factory=list)


class Decoder:
    """Keeps the keys and values of recent prompts between calls."""

    def __init__(self, model: PreTrainedModel, ends: Collection[int]) -> None:
        self.model, self.ends = model, ends
        self._cache, self._stamp = slots_for(model, 0), _stamp(model)
        self._kept: deque[tuple[Tensor, Tensor]] = deque(maxlen=64)  # tokens and their slots, oldest first
        self._turn = threading.Lock()

    def write(
        self,
        prompts: Sequence[list[int]],
        most: int,
        processors: Sequence[LogitsProcessor] = (),
        watch: Callable[[list[int]], None] | None = None,
    ) -> list[list[int]]:
        """Up to `most` tokens for each prompt, with the end token. `watch` sees one reply as it grows."""
        with self._turn, torch.inference_mode():
            needed = max(map(len, prompts), default=0) + most
            if needed > self._cache.capacity or self._stamp != _stamp(self.model):
                usual = min(MOST_SLOTS, POOL_BYTES // bytes_a_slot(self.model))
                self._cache = slots_for(self.model, max(usual, needed + needed // 8))
                self._stamp = _stamp(self.model)
                self.forget()
            # In this order, prompts that share a prefix follow each other.
            waiting = deque(sorted(range(len(prompts)), key=prompts.__getitem__))
            written: dict[int, list[int]] = {}
            live: list[_Reply] = []
            while waiting or live:
                while waiting and len(live) < MOST_AT_ONCE:
                    if not (reply := self._start(prompts[waiting[0]], most, live)):
                        break
                    written[waiting.popleft()] = reply.written
                    live.append(reply)
                self._step(live, most, processors)
                if watch:
                    watch(live[0].written)
                live = [one for one in live if len(one.written) < most and one.written[-1] not in self.ends]
            return [written[number] for number in range(len(prompts))]

    def forget(self) -> None:
        self._kept.clear()

    def _start(self, prompt: list[int], most: int, live: Sequence[_Reply]) -> _Reply | None:
        """Read all but the prompt's last token. None if it must wait for slots."""
        tokens = torch.tensor(prompt[:-1], dtype=torch.long)
        shared = max(
            (slots[: _common(kept, tokens)] for kept, slots in self._kept), key=len, default=tokens[:0]
        )
        needed, taken = len(tokens) + most - len(shared), [shared, *(one.slots for one in live)]
        if len(self._free(taken)) < needed:
            return None
        while len(free := self._free([*taken, *(slots for _, slots in self._kept)])) < needed:
            self._kept.popleft()
        slots, began = torch.cat([shared, free[:needed]]), monotonic()
        for start in range(len(shared), len(tokens), READ_AT_ONCE):
            done, end = start - len(shared), min(start + READ_AT_ONCE, len(tokens))
            left = (monotonic() - began) / max(done, 1) * (len(tokens) - start)
            report(f"Reading, about {left:.0f} s left" if done and left >= 1 else "Reading")
            self._cache.run([(prompt[start:end], slots[:end])], scored=0)
        self._kept.append((tokens, slots[: len(tokens)]))
        return _Reply([*prompt], slots, Drafter(prompt))

    def _free(self, taken: Sequence[Tensor]) -> Tensor:
        return (
            torch.ones(self._cache.capacity, dtype=torch.bool)
            .index_fill_(0, torch.cat([*taken]), 0)
            .nonzero()[:, 0]
        )

    def _step(self, live: Sequence[_Reply], most: int, processors: Sequence[LogitsProcessor]) -> None:
        """Give each reply its next token, and as many more as its draft had right."""
        drafts = [one.drafter.guess(ROW_COST * len(live))[: most - len(one.written) - 1] for one in live]
        sequences = [
            ([one.tokens[-1], *draft], one.slots[: len(one.tokens) + len(draft)])
            for one, draft in zip(live, drafts, strict=True)
        ]
        sizes = [len(tokens) for tokens, _ in sequences]
        logits = self._cache.run(sequences, scored=sum(sizes)).float().cpu()
        for one, draft, rows in zip(live, drafts, logits.split(sizes), strict=True):
            for scores, guess in zip(rows[:, None], [*draft, None], strict=True):
                for processor in processors:
                    scores = processor(torch.tensor([one.tokens]), scores)
                token = int(scores.numpy().argmax())  # torch's is several times slower
                one.tokens.append(token)
                one.written.append(token)
                one.drafter.add(token)
                if token != guess or token in self.ends:
                    break


def _stamp(model: PreTrainedModel) -> list[tuple[int, int]]:
    """Changes when the model is trained, cast or moved, after which the kept keys would be wrong."""
    return [(one.data_ptr(), 0 if one.is_inference() else one._version) for one in model.parameters()]


def _common(first: Tensor, second: Tensor) -> int:
    """The length of the prefix that they share."""
    length = min(len(first), len(second))
    return int((first[:length] == second[:length]).cumprod(0).sum())
