"""DETR with a ResNet-50 (Carion et al., 2020), run straight from the tensors of its safetensors file."""

import math
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from core.boxes import Floats
from core.errors import FileError
from core.picture import Pixels
from inference.card import Card
from training.coco_classes import COCO_CLASSES, COCO_IDS
from training.device import best_device, best_precision

BACKBONE = "model.backbone.conv_encoder.model"
ATTENTION_HEADS = 8
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's


class Detr:
    """Answers as inference.model.Model does, so that the same tiling serves both."""

    card = Card(COCO_CLASSES, "detr", largest_object=480, confidence=0.8)  # It is sure of itself far too often.

    def __init__(self, path: Path, precision: torch.dtype | None = None) -> None:
        self.device = best_device()
        self.precision = precision or best_precision(self.device)
        try:
            self._tensors = load_file(path, str(self.device))
        except SafetensorError as error:
            raise FileError(path, "the teacher's weights are damaged; delete this file to fetch them again") from error
        for name in [name for name in self._tensors if name.endswith(".running_var")]:
            self._fold(name.removesuffix(".running_var"))
        for name, tensor in self._tensors.items():
            if name.startswith("model.") and "norm" not in name and tensor.is_floating_point():
                layout = torch.channels_last if tensor.dim() == 4 else torch.contiguous_format
                self._tensors[name] = tensor.to(self.precision, memory_format=layout)

    def blank_canvas(self, width: int, height: int) -> Pixels:
        """With no margin: DETR gives boxes as shares of the picture, and takes a plain border to be outside it."""
        return np.zeros((height, width, 3), np.uint8)

    @torch.inference_mode()
    def run(self, canvas: Pixels) -> Floats:
        """(4 + classes, queries): centre and size in pixels, then probabilities."""
        picture = torch.tensor(canvas, device=self.device) / 255
        picture = (picture - picture.new_tensor(MEAN)) / picture.new_tensor(DEVIATION)
        features = self._conv("model.input_projection", self._resnet(picture[None].permute(0, 3, 1, 2)))[0]
        places = _places(*features.shape).to(self.device)
        objects = self._decode(self._encode(features.flatten(1).T.float(), places), places)
        scores = self._linear("class_labels_classifier", objects).softmax(1)[:, COCO_IDS]
        hidden = self._linear("bbox_predictor.layers.1", self._linear("bbox_predictor.layers.0", objects).relu())
        boxes = self._linear("bbox_predictor.layers.2", hidden.relu()).sigmoid()
        return torch.cat([boxes * boxes.new_tensor(canvas.shape[1::-1] * 2), scores], 1).T.cpu().numpy()

    def _fold(self, norm: str) -> None:
        """Move a BatchNorm into the convolution before it."""
        conv = norm.replace(".bn", ".conv").replace("downsample.1", "downsample.0")
        scale, shift, mean, variance = (
            self._tensors.pop(f"{norm}.{field}") for field in ("weight", "bias", "running_mean", "running_var")
        )
        gain = scale / (variance + 1e-5).sqrt()
        self._tensors[f"{conv}.weight"] = self._tensors[f"{conv}.weight"] * gain[:, None, None, None]
        self._tensors[f"{conv}.bias"] = shift - mean * gain

    def _resnet(self, picture: Tensor) -> Tensor:
        features = functional.max_pool2d(self._conv(f"{BACKBONE}.conv1", picture, 2).relu_(), 3, 2, 1)
        for stage in range(1, 5):
            for number, block in enumerate(self._numbered(f"{BACKBONE}.layer{stage}", "conv1")):
                stride = 2 if stage > 1 and number == 0 else 1
                inner = self._conv(f"{block}.conv2", self._conv(f"{block}.conv1", features).relu_(), stride).relu_()
                shortcut = features if number else self._conv(f"{block}.downsample.0", features, stride)
                features = self._conv(f"{block}.conv3", inner).add_(shortcut).relu_()
        return features

    def _encode(self, memory: Tensor, places: Tensor) -> Tensor:
        for layer in self._numbered("model.encoder.layers", "fc1"):
            memory = self._feed_forward(layer, self._attend(f"{layer}.self_attn", memory, places, memory, places))
        return memory

    def _decode(self, memory: Tensor, places: Tensor) -> Tensor:
        queries = self._tensors["model.query_position_embeddings.weight"].float()
        objects = torch.zeros_like(queries)
        for layer in self._numbered("model.decoder.layers", "fc1"):
            objects = self._attend(f"{layer}.self_attn", objects, queries, objects, queries)
            objects = self._feed_forward(layer, self._attend(f"{layer}.encoder_attn", objects, queries, memory, places))
        return self._norm("model.decoder.layernorm", objects)

    def _attend(self, name: str, tokens: Tensor, places: Tensor, context: Tensor, context_places: Tensor) -> Tensor:
        """Positions are added to queries and keys, but not to values."""
        query, key, value = (
            self._linear(f"{name}.{role}_proj", source).view(len(source), ATTENTION_HEADS, -1).transpose(0, 1)[None]
            for role, source in (("q", tokens + places), ("k", context + context_places), ("v", context))
        )
        mixed = functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)
        return self._norm(f"{name}_layer_norm", tokens + self._linear(f"{name}.out_proj", mixed))

    def _feed_forward(self, layer: str, tokens: Tensor) -> Tensor:
        change = self._linear(f"{layer}.fc2", self._linear(f"{layer}.fc1", tokens).relu_())
        return self._norm(f"{layer}.final_layer_norm", tokens + change)

    def _numbered(self, parent: str, child: str) -> Iterator[str]:
        return takewhile(lambda name: f"{name}.{child}.weight" in self._tensors, (f"{parent}.{n}" for n in count()))

    def _parameters(self, name: str) -> tuple[Tensor, Tensor]:
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

    def _conv(self, name: str, features: Tensor, stride: int = 1) -> Tensor:
        weight, bias = self._parameters(name)
        return functional.conv2d(features.to(weight.dtype), weight, bias, stride, weight.shape[-1] // 2)

    def _linear(self, name: str, tokens: Tensor) -> Tensor:
        weight, bias = self._parameters(name)
        return functional.linear(tokens.to(weight.dtype), weight, bias)

    def _norm(self, name: str, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, tokens.shape[1:], *self._parameters(name))


def _places(channels: int, rows: int, columns: int) -> Tensor:
    """Each cell's position as sines and cosines: (rows * columns, channels), the row's half first."""
    periods = 10000 ** (torch.arange(channels // 4) / (channels // 4))
    halves = []
    for steps in torch.meshgrid(
        torch.arange(1, rows + 1) / rows, torch.arange(1, columns + 1) / columns, indexing="ij"
    ):
        angles = steps.reshape(-1, 1) * math.tau / periods
        halves.append(torch.stack([angles.sin(), angles.cos()], 2).flatten(1))
    return torch.cat(halves, 1)
