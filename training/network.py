"""The detector: a body, and the one head that every architecture shares."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from training.bodies import V4Tiny, V7Tiny
from training.recipe import Architecture, NetworkOptions

Anchors = tuple[tuple[float, float], ...]  # Width and height in pixels, finest head first.
ANCHORS_PER_HEAD = 3
OBJECTNESS = 4  # Each anchor predicts x, y, width, height, objectness, then the classes.
FIRST_CLASS = 5


class Network(nn.Module):
    def __init__(
        self,
        architecture: Architecture,
        classes: Sequence[str],
        anchors: Anchors,
        options: NetworkOptions | None = None,
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.classes = tuple(classes)
        self.anchors = anchors
        self.options = options or NetworkOptions()
        self.strides = architecture.strides
        self.fields = FIRST_CLASS + len(classes)
        # Darknet's weights were trained for its own way of turning outputs into boxes.
        self.darknet_boxes = architecture is Architecture.V4_TINY
        self.centre_reach = 1.05 if self.darknet_boxes else 2.0
        self.body = V4Tiny(self.options) if self.darknet_boxes else V7Tiny(architecture, self.options)
        self.heads = nn.ModuleList(nn.Conv2d(width, ANCHORS_PER_HEAD * self.fields, 1) for width in self.body.widths)
        for level, stride in enumerate(self.strides):
            _, bias = self.head_fields(level)
            bias[:, OBJECTNESS] += math.log(8 / (640 / stride) ** 2)
            bias[:, FIRST_CLASS:] += math.log(0.6 / (len(classes) - 0.99))

    def head_fields(self, level: int) -> tuple[Tensor, Tensor]:
        """Writable views of a head's weights (anchor, field, input) and biases (anchor, field)."""
        weight, bias = (parameter.detach() for parameter in self.heads[level].parameters())
        return weight.view(ANCHORS_PER_HEAD, self.fields, -1), bias.view(ANCHORS_PER_HEAD, self.fields)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        """From uint8 (batch, height, width, 3) to each head's logits: (batch, row, column, anchor, field)."""
        levels = self.body(pixels.permute(0, 3, 1, 2) / 255)
        return [
            head(features).permute(0, 2, 3, 1).unflatten(3, (ANCHORS_PER_HEAD, self.fields))
            for head, features in zip(self.heads, levels, strict=True)
        ]

    def decode(self, logits: Tensor, cells: Tensor, strides: Tensor | int, anchors: Tensor) -> Tensor:
        """Centre and size in pixels, from logits whose last axis starts with x, y, width, height."""
        reach = self.centre_reach
        centres = (logits[..., :2].sigmoid() * reach - (reach - 1) / 2 + cells) * strides
        sizes = logits[..., 2:4].clamp(max=8).exp() if self.darknet_boxes else (logits[..., 2:4].sigmoid() * 2) ** 2
        return torch.cat([centres, sizes * anchors], -1)

    def head_anchors(self, level: int) -> Anchors:
        return self.anchors[level * ANCHORS_PER_HEAD : (level + 1) * ANCHORS_PER_HEAD]

    def predict(self, pixels: Tensor) -> Tensor:
        """What the model file computes: (batch, 4 + classes, candidates)."""
        levels = []
        for level, head in enumerate(self(pixels)):
            logits = head.float().permute(0, 3, 1, 2, 4)
            rows, columns = (torch.arange(count, device=pixels.device) for count in logits.shape[2:4])
            cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1)
            anchors = logits.new_tensor(self.head_anchors(level))[:, None, None]
            scores = logits[..., OBJECTNESS, None].sigmoid() * logits[..., FIRST_CLASS:].sigmoid()
            boxes = self.decode(logits, cells, self.strides[level], anchors)
            levels.append(torch.cat([boxes, scores], -1).flatten(1, 3))
        return torch.cat(levels, 1).transpose(1, 2)
