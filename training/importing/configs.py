"""The little that is needed from the files that describe other people's networks."""

from dataclasses import dataclass
from pathlib import Path

from converters.classfiles import read_yaml
from core.errors import FileError
from core.text import read_text
from training.recipe import Activation

Anchors = tuple[tuple[float, float], ...]  # Width and height in pixels, finest head first.
DARKNET_ACTIVATIONS = {"leaky": Activation.LEAKY_RELU, "swish": Activation.SILU, "mish": Activation.MISH}


@dataclass(frozen=True)
class DarknetConfig:
    classes: int
    anchors: Anchors
    activation: Activation = Activation.LEAKY_RELU


def read_darknet_config(path: Path) -> DarknetConfig:
    """Of YOLOv4-tiny. Any other network is refused."""
    sections = _sections(path)
    heads = [options for name, options in reversed(sections) if name == "yolo"]
    layers = [options for name, options in sections if name in ("convolutional", "conv")]
    activations = {options.get("activation") for options in layers} - {"linear"}
    if len(heads) != 2 or len(layers) != 21 or len(activations) != 1 or activations - set(DARKNET_ACTIVATIONS):
        raise FileError(path, "this does not describe YOLOv4-tiny, the only Darknet network that can be imported")
    try:
        anchors = tuple(
            _pairs(head["anchors"].strip(", ").split(","))[int(index)]
            for head in heads
            for index in head["mask"].split(",")
        )
        decoding = {(float(head.get("scale_x_y", 1)), int(head.get("new_coords", 0))) for head in heads}
        classes = int(heads[0]["classes"])
    except (LookupError, ValueError) as error:
        raise FileError(path, "each [yolo] section needs classes, anchors and mask, as numbers") from error
    if len(anchors) != 6 or decoding != {(1.05, 0)}:
        raise FileError(path, "only YOLOv4-tiny's own heads can be imported: three anchors each, and scale_x_y 1.05")
    return DarknetConfig(classes, anchors, DARKNET_ACTIVATIONS[str(activations.pop())])


def read_yaml_anchors(path: Path) -> Anchors:
    """From the description of a YOLOv5 or YOLOv7 network."""
    levels = read_yaml(path).get("anchors")
    try:
        if isinstance(levels, list) and all(isinstance(level, list) for level in levels):
            return tuple(anchor for level in levels for anchor in _pairs(level))
    except (TypeError, ValueError):
        pass
    raise FileError(path, "it needs `anchors`: for each head, a list of widths and heights")


def _pairs(words: list[str]) -> Anchors:
    numbers = [float(word) for word in words]
    if not all(0 < number < 1e5 for number in numbers):
        raise ValueError("not a size")
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _sections(path: Path) -> list[tuple[str, dict[str, str]]]:
    """Not by configparser, since sections repeat."""
    sections: list[tuple[str, dict[str, str]]] = [("", {})]
    for line in read_text(path).lower().splitlines():
        line = line.partition("#")[0].strip()
        if line.startswith("["):
            sections.append((line.strip("[]"), {}))
        else:
            key, _, value = line.partition("=")
            sections[-1][1][key.strip()] = value.strip()
    return sections
