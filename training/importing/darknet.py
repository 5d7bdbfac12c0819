"""Darknet's YOLOv4-tiny .weights become `v4-tiny` models."""

import struct
from pathlib import Path

import numpy as np
from torch import nn

from core.boxes import Floats
from core.errors import FileError
from training.blocks import Conv
from training.coco_classes import COCO_CLASSES
from training.importing.configs import DarknetConfig, read_darknet_config
from training.importing.job import ImportJob
from training.importing.weights import convolutions, fill, fill_norm, save_imported
from training.network import ANCHORS_PER_HEAD, FIRST_CLASS, Network
from training.recipe import Architecture, NetworkOptions

ANCHORS = ((10.0, 14.0), (23.0, 27.0), (37.0, 58.0), (81.0, 82.0), (135.0, 169.0), (344.0, 319.0))
RELEASED_ANCHORS = ANCHORS[1:4] + ANCHORS[3:]
BODY_VALUES = 5_866_464
VALUES_PER_FIELD = ANCHORS_PER_HEAD * (256 + 1 + 512 + 1)  # A kernel and a bias in each head.


def convert(job: ImportJob, target: Path) -> None:
    values = _values(job)
    fields, left_over = divmod(len(values) - BODY_VALUES, VALUES_PER_FIELD)
    if left_over or fields <= FIRST_CLASS:
        raise job.refusal("its size does not fit YOLOv4-tiny: it is another network, or it is cut short")
    config = _config(job, fields - FIRST_CLASS)
    options = NetworkOptions(config.activation)
    network = Network(Architecture.V4_TINY, job.classes(config.classes), config.anchors, options)

    *body, reduce, out4 = convolutions(network)
    for layer in (*body, network.heads[1], reduce, out4, network.heads[0]):
        if isinstance(layer, Conv):
            statistics, values = np.split(values, [4 * layer.norm.num_features])
            shift, scale, mean, variance = statistics.reshape(4, -1)
            fill_norm(layer.norm, scale, shift, mean, variance)
            kernel = layer.conv.weight
        else:
            assert isinstance(layer, nn.Conv2d)
            bias, values = np.split(values, [layer.out_channels])
            fill(layer.bias, bias)
            kernel = layer.weight
        fill(kernel, values[: kernel.numel()])
        values = values[kernel.numel() :]
    save_imported(job, network, "Darknet weights", target)


def _values(job: ImportJob) -> Floats:
    content = job.source.read_bytes()
    if len(content) < 20 or len(content) % 4:
        raise job.refusal("these are not Darknet weights, or they are cut short")
    major, minor = struct.unpack_from("<2i", content)
    # After the version comes the count of images seen, which grew to 64 bits.
    return np.frombuffer(content, "<f4", offset=20 if 10 * major + minor >= 2 else 16)


def _config(job: ImportJob, classes: int) -> DarknetConfig:
    if job.config:
        config = read_darknet_config(job.config)
        if config.classes != classes:
            raise FileError(job.config, f"it has {config.classes} classes, but {job.source.name} has {classes}")
        return config
    # Darknet names weights after their configuration: a.cfg gives a_best.weights.
    beside = [path for path in job.source.parent.iterdir() if path.suffix.lower() == ".cfg"]
    related = sorted((path for path in beside if job.source.stem.startswith(path.stem)), key=lambda p: -len(p.stem))
    for path in related:
        if (config := read_darknet_config(path)).classes == classes:
            job.note(f"its anchors are taken from {path.name}")
            return config
    released = classes == len(COCO_CLASSES)
    usual = "yolov4-tiny.cfg" if released else "yolov4-tiny-custom.cfg"
    job.note(f"it holds no anchors, so those of {usual} are used; if it was trained with others, give --config")
    return DarknetConfig(classes, RELEASED_ANCHORS if released else ANCHORS)
