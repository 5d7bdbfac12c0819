"""Backbone and neck of each network: from a picture to one feature map per head, finest first."""

from functools import partial

import torch
from torch import Tensor, nn

from training.blocks import BottomUp, Cbam, Conv, CrossStage, DropBlock, Elan, PyramidPool, TopDown
from training.recipe import Architecture, NetworkOptions


class V7Tiny(nn.Module):
    """YOLOv7-tiny, with or without CBAM and the stride-4 level."""

    def __init__(self, architecture: Architecture, options: NetworkOptions) -> None:
        super().__init__()
        conv = partial(Conv, activation=options.activation, eps=1e-3)
        widths = (64, 128, 256, 512)
        self.stem = nn.Sequential(conv(3, 32, 3, 2), conv(32, 64, 3, 2))
        self.pool = nn.MaxPool2d(2)
        self.stages = nn.ModuleList(Elan(conv, max(64, width // 2), width // 2) for width in widths)
        self.attention = nn.ModuleList(
            Cbam(width, options.cbam_reduction, options.cbam_kernel) if architecture.has_attention else nn.Identity()
            for width in widths
        )
        self.drop = DropBlock(options.drop_block)
        self.pyramid = PyramidPool(conv, 512, 256)
        self.up4 = TopDown(conv, 256, 256, 128)
        self.up3 = TopDown(conv, 128, 128, 64)
        self.down4 = BottomUp(conv, 128)
        self.down5 = BottomUp(conv, 256)
        self.out3 = conv(64, 128, 3)
        self.out4 = conv(128, 256, 3)
        self.out5 = conv(256, 512, 3)
        self.has_p2 = 4 in architecture.strides
        self.widths = widths if self.has_p2 else widths[1:]
        if self.has_p2:
            self.up2 = TopDown(conv, 64, 64, 32)
            self.down3 = BottomUp(conv, 64)
            self.out2 = conv(32, 64, 3)
            # The way back down is a residual that starts at zero, so a grown baseline keeps its outputs.
            nn.init.zeros_(self.down3.elan.fuse.norm.weight)

    def forward(self, picture: Tensor) -> list[Tensor]:
        levels: list[Tensor] = []
        for stage, attention in zip(self.stages, self.attention, strict=True):
            levels.append(attention(stage(self.pool(levels[-1]) if levels else self.stem(picture))))
        p5 = self.pyramid(self.drop(levels[3]))
        p4 = self.up4(p5, self.drop(levels[2]))
        p3 = self.up3(p4, self.drop(levels[1]))
        finest = []
        if self.has_p2:
            p2 = self.up2(p3, levels[0])
            p3 = p3 + self.down3(p2, p3)
            finest = [self.out2(p2)]
        p4 = self.down4(p3, p4)
        p5 = self.down5(p4, p5)
        return [*finest, self.out3(p3), self.out4(p4), self.out5(p5)]


class V4Tiny(nn.Module):
    """YOLOv4-tiny: CSPDarknet53-tiny and two heads."""

    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        conv = partial(Conv, activation=options.activation, eps=1e-5)
        self.stem = nn.Sequential(conv(3, 32, 3, 2), conv(32, 64, 3, 2))
        self.pool = nn.MaxPool2d(2)
        self.stages = nn.ModuleList(CrossStage(conv, width) for width in (64, 128, 256))
        self.drop = DropBlock(options.drop_block)
        self.neck = nn.Sequential(conv(512, 512, 3), conv(512, 256))
        self.out5 = conv(256, 512, 3)
        self.reduce = conv(256, 128)
        self.enlarge = nn.Upsample(scale_factor=2)
        self.out4 = conv(384, 256, 3)
        self.widths = (256, 512)

    def forward(self, picture: Tensor) -> list[Tensor]:
        features = self.stem(picture)
        for stage in self.stages:
            features, inner = stage(features)
            features = self.pool(features)
        p5 = self.neck(self.drop(features))
        p4 = torch.cat([self.enlarge(self.reduce(p5)), self.drop(inner)], 1)
        return [self.out4(p4), self.out5(p5)]
