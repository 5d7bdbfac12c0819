"""First weights with which a network learns sooner than with random ones."""

import torch
from torch import Tensor
from torch.nn import functional

from training.blocks import Conv, TopDown
from training.network import Network

WAVES = [[1.0, 1, 1], [1, 0, -1], [1, -2, 1]]  # Level, slope and ridge, along one side of a kernel.
COLOURS = [*WAVES, [1, -1, 0], [0, 1, -1]]  # Brightness first.


@torch.no_grad()
def prime(network: Network) -> None:
    first, *others = (module for module in network.modules() if isinstance(module, Conv))
    first.conv.weight.copy_(_picture_filters())
    for layer in others:
        conv = layer.conv
        layer.norm.bias.fill_(0.3)  # Most units start on their activation's straight part.
        if conv.kernel_size == (3, 3) and conv.stride == (1, 1):  # Each starts by mostly passing its input on.
            outputs = torch.arange(conv.out_channels)
            conv.weight.mul_(0.6)[outputs, outputs % conv.in_channels, 1, 1] += 0.5
    for module in network.modules():
        if isinstance(module, TopDown):  # The short way to a head leads while the deep one is still noise.
            module.reduce.norm.weight.fill_(0.4)


def _picture_filters() -> Tensor:
    """Sixteen patterns and their negatives. Random filters would all answer to little but brightness."""
    waves, colours = (functional.normalize(torch.tensor(rows)) for rows in (WAVES, COLOURS))
    patterns = torch.einsum("kc,ay,bx->kabcyx", colours, waves, waves)
    shading, tints = patterns[0].flatten(0, 1)[:8], patterns[1:, 0, 0]
    filters = torch.cat([shading, tints, patterns[1:3, 0, 1], patterns[1:3, 1, 0]])
    return torch.cat([filters, -filters])
