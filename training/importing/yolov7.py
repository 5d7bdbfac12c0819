"""yolov7-tiny.pt, and checkpoints trained from it, become `baseline` models."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from core.boxes import Floats
from core.errors import FileError
from training.importing.job import ImportJob
from training.importing.pickles import Checkpoint, Record, modules, tensors
from training.importing.weights import convolutions, fill, fill_norm, save_imported
from training.network import ANCHORS_PER_HEAD, FIRST_CLASS, Anchors, Network
from training.recipe import Activation, Architecture, NetworkOptions

HEAD = "model.77"
ACTIVATIONS = {"LeakyReLU": Activation.LEAKY_RELU, "SiLU": Activation.SILU, "Mish": Activation.MISH}
CERTAIN = 12.0  # A logit whose sigmoid is 1.
OTHER_NETWORK = "this checkpoint is not YOLOv7-tiny; export it to ONNX with its own tools, and import that"


def convert(job: ImportJob, target: Path) -> None:
    if not zipfile.is_zipfile(job.source):
        raise job.refusal("this is not a checkpoint from PyTorch 1.6 or later, or it is cut short")
    try:
        with Checkpoint(job.source) as checkpoint:
            network = _Reader(job, checkpoint).network()
    except FileError:
        raise
    except Exception as error:  # A pickle can hold anything in any place.
        raise job.refusal("this is not a PyTorch checkpoint, or it is damaged") from error
    save_imported(job, network, "YOLOv7-tiny checkpoint", target)


class _Reader:
    def __init__(self, job: ImportJob, checkpoint: Checkpoint) -> None:
        self.job, self.checkpoint = job, checkpoint
        model = _best_model(checkpoint.content())
        if isinstance(model, Record) and model.attribute("_modules"):
            self.modules, self.unread = dict(modules(model)), tensors(model)
            self.names = model.attribute("names") or []
        else:  # A bare state_dict.
            self.modules, self.names = {}, []
            self.unread = {name.removeprefix("module."): each for name, each in model.items() if isinstance(name, str)}
        self.unread = {name: each for name, each in self.unread.items() if not name.endswith("num_batches_tracked")}
        # fuse() moves BatchNorm and IDetect's terms into the convolutions, though it leaves the latter lying there.
        self.fused = "model.0.conv.bias" in self.unread

    def network(self) -> Network:
        layers = sorted(
            (name.removesuffix(".conv.weight") for name in self.unread if name.endswith(".conv.weight")),
            key=lambda name: (len(name), name),
        )
        biases = [self._take(f"{HEAD}.m.{level}.bias") for level in range(3)]
        count = len(biases[0]) // ANCHORS_PER_HEAD - FIRST_CLASS
        names = list(self.names.values() if isinstance(self.names, dict) else self.names)
        classes = self.job.classes(count, [str(name) for name in names if isinstance(name, str | int)])
        network = Network(Architecture.BASELINE, classes, self._anchors(), NetworkOptions(self._activation(layers)))
        if len(layers) != len(convolutions(network)):
            raise self.job.refusal(OTHER_NETWORK)
        for name, layer in zip(layers, convolutions(network), strict=True):
            fill(layer.conv.weight, self._take(f"{name}.conv.weight", layer.conv.weight.shape))
            fill_norm(layer.norm, *self._statistics(name, layer.norm.eps))
        for level, bias in enumerate(biases):
            self._fill_head(network, level, bias)
        if self.unread:
            raise self.job.refusal(OTHER_NETWORK)
        return network

    def _take(self, name: str, shape: tuple[int, ...] | None = None) -> Floats:
        if name not in self.unread:
            raise self.job.refusal(OTHER_NETWORK)
        values = self.checkpoint.array(self.unread.pop(name))
        if shape and values.shape != shape:
            raise self.job.refusal(OTHER_NETWORK)
        return values

    def _anchors(self) -> Anchors:
        """The released weights have other anchors than their configuration, and training may fit new ones."""
        in_strides = self._take(f"{HEAD}.anchors", (3, ANCHORS_PER_HEAD, 2))
        pixels = in_strides * np.reshape(Architecture.BASELINE.strides, (3, 1, 1))
        if f"{HEAD}.anchor_grid" in self.unread:  # What YOLOv7 itself detects with.
            pixels = self._take(f"{HEAD}.anchor_grid")
        return tuple((width, height) for width, height in pixels.reshape(9, 2).tolist())

    def _activation(self, layers: list[str]) -> Activation:
        if not self.modules:
            self.job.note("it holds only tensors, so its activation is taken to be LeakyReLU, as released")
            return Activation.LEAKY_RELU
        found = [self.modules.get(f"{name}.act.", Record()) for name in layers]
        kinds = {(each.kind, each.attribute("negative_slope", 0.1)) for each in found}
        kind, slope = kinds.pop()
        if kinds or kind not in ACTIVATIONS or slope != 0.1:
            raise self.job.refusal(OTHER_NETWORK)
        return ACTIVATIONS[kind]

    def _statistics(self, name: str, our_eps: float) -> tuple[Floats, Floats, Floats, Floats]:
        if self.fused:
            shift = self._take(f"{name}.conv.bias")
            return np.ones_like(shift), shift, np.zeros_like(shift), np.full_like(shift, 1 - our_eps)
        scale, shift, mean, variance = (
            self._take(f"{name}.bn.{field}") for field in ("weight", "bias", "running_mean", "running_var")
        )
        eps = self.modules.get(f"{name}.bn.", Record()).attribute("eps", our_eps)
        return scale * np.sqrt((variance + our_eps) / (variance + eps)), shift, mean, variance

    def _fill_head(self, network: Network, level: int, bias: Floats) -> None:
        weights, biases = network.head_fields(level)
        weight = self._take(f"{HEAD}.m.{level}.weight", (biases.numel(), weights.shape[2], 1, 1))[:, :, 0, 0]
        if f"{HEAD}.ia.{level}.implicit" in self.unread:  # IDetect computes m * (W (x + a) + b).
            added, factor = (self._take(f"{HEAD}.{part}.{level}.implicit").ravel() for part in ("ia", "im"))
            if not self.fused:
                weight, bias = factor[:, None] * weight, factor * (bias + weight @ added)
        fill(weights, weight)
        fill(biases, bias)
        if len(network.classes) == 1:  # YOLOv7 leaves a lone class untrained, and scores by objectness.
            weights[:, FIRST_CLASS], biases[:, FIRST_CLASS] = 0, CERTAIN


def _best_model(content: Any) -> Any:
    """The averaged weights, where training kept them."""
    for key in ("ema", "model", "state_dict"):
        if isinstance(content.get(key), Mapping):
            return content[key]
    return content
