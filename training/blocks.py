"""The building blocks of the networks. Convolutions are registered in the order of the released weight files."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.recipe import Activation

ACTIVATIONS: dict[Activation, Callable[[], nn.Module]] = {
    Activation.LEAKY_RELU: lambda: nn.LeakyReLU(0.1, inplace=True),
    Activation.SILU: nn.SiLU,
    Activation.MISH: nn.Mish,
}


class Conv(nn.Sequential):
    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, *, activation: Activation, eps: float
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs, eps=eps, momentum=0.03)
        self.activation = ACTIVATIONS[activation]()


MakeConv = Callable[..., Conv]  # Conv, with a network's activation and eps filled in


class Elan(nn.Module):
    """Four branches of `width` channels and growing depth, fused into twice that width."""

    def __init__(self, conv: MakeConv, inputs: int, width: int) -> None:
        super().__init__()
        self.bypass = conv(inputs, width)
        self.entry = conv(inputs, width)
        self.first = conv(width, width, 3)
        self.second = conv(width, width, 3)
        self.fuse = conv(4 * width, 2 * width)

    def forward(self, features: Tensor) -> Tensor:
        entry = self.entry(features)
        first = self.first(entry)
        fused: Tensor = self.fuse(torch.cat([self.second(first), first, entry, self.bypass(features)], 1))
        return fused


class PyramidPool(nn.Module):
    def __init__(self, conv: MakeConv, inputs: int, width: int) -> None:
        super().__init__()
        self.bypass = conv(inputs, width)
        self.entry = conv(inputs, width)
        self.pool = nn.MaxPool2d(5, 1, 2)
        self.mix = conv(4 * width, width)
        self.fuse = conv(2 * width, width)

    def forward(self, features: Tensor) -> Tensor:
        # Chained pools of 5 equal pools of 5, 9 and 13, for less work.
        pools = [self.entry(features)]
        for _ in range(3):
            pools.insert(0, self.pool(pools[0]))
        fused: Tensor = self.fuse(torch.cat([self.mix(torch.cat(pools, 1)), self.bypass(features)], 1))
        return fused


class TopDown(nn.Module):
    """Brings coarse features up one level and fuses them with the backbone's."""

    def __init__(self, conv: MakeConv, coarse: int, fine: int, width: int) -> None:
        super().__init__()
        self.reduce = conv(coarse, width)
        self.enlarge = nn.Upsample(scale_factor=2)
        self.lateral = conv(fine, width)
        self.elan = Elan(conv, 2 * width, width // 2)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        fused: Tensor = self.elan(torch.cat([self.lateral(fine), self.enlarge(self.reduce(coarse))], 1))
        return fused


class BottomUp(nn.Module):
    """Brings fine features down one level and fuses them with that level's."""

    def __init__(self, conv: MakeConv, width: int) -> None:
        super().__init__()
        self.shrink = conv(width // 2, width, 3, 2)
        self.elan = Elan(conv, 2 * width, width // 2)

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        fused: Tensor = self.elan(torch.cat([self.shrink(fine), coarse], 1))
        return fused


class Cbam(nn.Module):
    """Channel and spatial attention. Both gates are doubled and start at one, so a new block changes nothing."""

    def __init__(self, channels: int, reduction: int, kernel: int) -> None:
        super().__init__()
        hidden = max(1, channels // reduction)
        gate = nn.Conv2d(hidden, channels, 1)
        self.perceptron = nn.Sequential(nn.Conv2d(channels, hidden, 1), nn.ReLU(), gate)
        self.spatial = nn.Conv2d(2, 1, kernel, padding=kernel // 2, bias=False)
        self.norm = nn.BatchNorm2d(1, momentum=0.03)
        for parameter in (*gate.parameters(), self.norm.weight):
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        # With channels as the last axis, every gradient comes back in the order that the convolutions want.
        cells = features.permute(0, 2, 3, 1)
        average = cells.sum((1, 2))[..., None, None] / (cells.shape[1] * cells.shape[2])
        peak = functional.adaptive_max_pool2d(features, 1)
        if self.training:  # A tile's peak is that of many crops, so half the crops take on their fellows'.
            peak = torch.cat([peak[: len(peak) // 2], peak.cummax(0).values[len(peak) // 2 :]])
        cells = cells * _gate(self.perceptron(average) + self.perceptron(peak))
        summary = torch.stack([cells.max(3).values, cells.sum(3) / cells.shape[3]], 3).permute(0, 3, 1, 2)
        return (cells * _gate(self.norm(self.spatial(summary)))).permute(0, 3, 1, 2)


def _gate(logits: Tensor) -> Tensor:
    return (torch.sigmoid(logits) * 2).permute(0, 2, 3, 1)


class CrossStage(nn.Module):
    """YOLOv4-tiny's block. Returns its output, of twice the width, and the inner features that the neck uses."""

    def __init__(self, conv: MakeConv, width: int) -> None:
        super().__init__()
        self.half_width = width // 2
        self.entry = conv(width, width, 3)
        self.first = conv(self.half_width, self.half_width, 3)
        self.second = conv(self.half_width, self.half_width, 3)
        self.fuse = conv(width, width)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        entry = self.entry(features)
        first = self.first(torch.narrow(entry, 1, self.half_width, self.half_width))
        inner = self.fuse(torch.cat([self.second(first), first], 1))
        return torch.cat([entry, inner], 1), inner


class DropBlock(nn.Module):
    """Blanks squares of the feature map while training."""

    def __init__(self, rate: float, side: int = 3) -> None:
        super().__init__()
        self.rate = rate
        self.side = side

    def forward(self, features: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return features
        seeds = (torch.rand_like(features) < self.rate / self.side**2).to(features.dtype)
        kept = 1 - functional.max_pool2d(seeds, self.side, 1, self.side // 2)
        return features * kept / kept.mean().clamp(min=0.1)
