"""Keeps the few large channels of an int8 product in float32. Both kinds are found from the weights alone.

In a post-LN model such as BART, a few input channels of a feed-forward block are up to a hundred times as
large as the rest, and would leave the others two or three bits. A few output channels have weights as large,
whose rounding error would swamp the other channels in the next norm.
"""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn import functional as F

Product = Callable[[Tensor], Tensor]
Packer = Callable[[Tensor, Tensor], Product]

MOST = 16  # channels of either kind in one product
HEAVY = 4  # A row is heavy when its greatest weight is so many times the usual row's.


def loud_channels(norm: nn.LayerNorm) -> Tensor:
    """The channels that this norm scales and shifts the most."""
    reach = norm.weight.detach().abs() + norm.bias.detach().abs()
    return reach.topk(min(MOST, len(reach) // 4)).indices.cpu()


def sparing_inputs(packer: Packer, weight: Tensor, bias: Tensor, channels: Tensor) -> Product:
    """The packer's product, but with these channels of the input multiplied in float32."""
    rounded, exact = packer(weight, bias), weight[:, channels].T.contiguous()

    def product(x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1])
        y = rounded(rows.index_fill(1, channels, 0)).addmm_(rows.index_select(1, channels), exact)
        return y.view(*x.shape[:-1], -1)

    return product


def sparing_outputs(packer: Packer, weight: Tensor, bias: Tensor) -> Product:
    """The packer's product, but with the outputs of the heavy rows worked out in float32."""
    rounded, reach = packer(weight, bias), weight.amax(1).maximum(-weight.amin(1))
    greatest, rows = reach.topk(min(MOST, len(reach)))
    rows = rows[greatest > HEAVY * reach.median()]
    if not len(rows):
        return rounded
    exact, exact_bias = weight[rows], bias[rows]
    return lambda x: rounded(x).index_copy_(-1, rows, F.linear(x, exact, exact_bias))
