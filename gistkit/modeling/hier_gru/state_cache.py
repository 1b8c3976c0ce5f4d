"""A frozen encoder's token vectors, remembered by sentence, so that each sentence is encoded once."""

from collections.abc import Callable

import torch
from torch import Tensor

from gistkit.modeling.kernels.cpu import cpu_has


class StateCache:
    """Holds up to `limit` tokens on the CPU, in bfloat16. They are also computed so where that is fast."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._states: dict[bytes, Tensor] = {}
        self._tokens = 0

    @torch.no_grad()
    def read(self, encode: Callable[[Tensor, Tensor], Tensor], ids: Tensor, mask: Tensor) -> Tensor:
        """`encode(ids, mask)` for rows that are padded on the right, with zeros for the padding."""
        lengths = mask.sum(1).tolist()
        keys = [row[:length].tobytes() for row, length in zip(ids.numpy(force=True), lengths, strict=True)]
        fresh: dict[bytes, Tensor] = {}
        if rows := list({key: row for row, key in enumerate(keys) if key not in self._states}.values()):
            width = max(lengths[row] for row in rows)
            with torch.autocast("cpu", torch.bfloat16, enabled=ids.is_cpu and cpu_has("avx512_bf16")):
                states = encode(ids[rows, :width], mask[rows, :width])
            states = states.to("cpu", torch.bfloat16)
            fresh = {keys[row]: one[: lengths[row]].clone() for row, one in zip(rows, states, strict=True)}
            if self._tokens + (size := sum(map(len, fresh.values()))) <= self.limit:
                self._states |= fresh
                self._tokens += size
        flat = torch.cat([fresh[key] if key in fresh else self._states[key] for key in keys])
        padded = flat.new_zeros(*ids.shape, flat.shape[-1])
        padded[mask.cpu()] = flat
        return padded.to(ids.device, torch.float32)
