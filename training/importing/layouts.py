"""The ways in which YOLO exports lay out their outputs: telling them apart, and rewriting each as Farwatch's.

The nodes written here mean the same in every opset from 11, as they must share the export's own.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from core.boxes import Size
from training.importing.configs import Anchors
from training.nodes import Graph

STRIDES = (4, 8, 16, 32, 64, 128)
USUAL_MOST_OBJECTS = 300
Shapes = Mapping[str, tuple[int, ...]]


class Layout(ABC):
    description: str
    classes: int | None  # None where the shapes do not tell.

    @abstractmethod
    def rewrite(self, graph: Graph, classes: int) -> str:
        """Add the nodes that give (1, 4 + classes, candidates). Mask and keypoint fields are left out."""


@dataclass
class AnchorFree(Layout):
    """(batch, 4 + classes, cells)"""

    output: str
    classes: int
    description = "YOLOv8 or later"

    def rewrite(self, graph: Graph, classes: int) -> str:
        return graph.channels(_first_picture(graph, self.output), 0, 4 + classes)


@dataclass
class WithObjectness(Layout):
    """(batch, anchors * cells, 5 + classes)"""

    output: str
    classes: int
    description = "YOLOv5 or YOLOv7"

    def rewrite(self, graph: Graph, classes: int) -> str:
        fields = graph.add("Transpose", _first_picture(graph, self.output), perm=[0, 2, 1])
        return graph.add("Concat", graph.channels(fields, 0, 4), _scores(graph, fields, classes), axis=1)


@dataclass
class RawHeads(Layout):
    """For each head, logits as (batch, anchor, row, column, 5 + classes)."""

    strides: dict[str, int]  # By output, finest first.
    classes: int
    anchors: Anchors = ()
    description = "YOLOv7 without its grid"

    def rewrite(self, graph: Graph, classes: int) -> str:
        anchors = np.reshape(self.anchors, (len(self.strides), -1, 2))
        levels = []
        for (output, stride), sizes in zip(self.strides.items(), anchors, strict=True):
            fields = graph.add("Sigmoid", graph.add("Transpose", _first_picture(graph, output), perm=[0, 4, 1, 2, 3]))
            parts = []
            for field, spread in enumerate([(-1,), (-1, 1)]):
                count = graph.add("Gather", graph.add("Shape", fields), graph.constant(4 - field, np.int64))
                counted = graph.add("Range", graph.constant(0), _as_float(graph, count), graph.constant(1))
                cells = graph.add("Sub", counted, graph.constant(0.5))
                offsets = graph.scaled(graph.channels(fields, field, field + 1), 2)
                centres = graph.add("Add", offsets, graph.add("Reshape", cells, graph.integers(*spread)))
                parts.append(graph.scaled(centres, stride))
            roots = graph.channels(fields, 2, 4)
            parts.append(graph.scaled(graph.add("Mul", roots, roots), 4 * sizes.T[:, :, None, None]))
            level = graph.add("Concat", *parts, _scores(graph, fields, classes), axis=1)
            levels.append(graph.add("Reshape", level, graph.integers(0, 0, -1)))
        return graph.add("Concat", *levels, axis=2)


@dataclass
class Finished(Layout):
    """(batch, objects, 6): corners, score, class."""

    output: str
    classes: int | None = None
    description = "YOLOv10, YOLO26 or with NMS"

    def rewrite(self, graph: Graph, classes: int) -> str:
        fields = graph.add("Transpose", _first_picture(graph, self.output), perm=[0, 2, 1])
        return _spread(graph, fields, classes, corners=0, score=4, label=5)


@dataclass
class FinishedRows(Layout):
    """(objects, 7): picture, corners, class, score."""

    output: str
    classes: int | None = None
    description = "YOLOv7 with NMS"

    def rewrite(self, graph: Graph, classes: int) -> str:
        # A row that scores nothing, since Reshape cannot size an empty tensor.
        rows = graph.add("Concat", _as_float(graph, self.output), graph.constant(np.zeros((1, 7))), axis=0)
        fields = graph.add("Reshape", graph.add("Transpose", rows), graph.integers(1, 7, -1))
        return _spread(graph, fields, classes, corners=1, score=6, label=5)


def recognise(shapes: Shapes, size: Size, extras: bool) -> Layout | None:
    """From the shapes that an input of `size` gave. With `extras`, other fields follow those of a detector.

    Six columns may be one class or finished boxes, so the count of candidates decides.
    """
    levels = [(size[0] // stride) * (size[1] // stride) for stride in STRIDES]
    cells = {sum(levels[first:last]) for first in range(3) for last in range(4, len(levels) + 1)}
    for output, shape in shapes.items():
        match shape:
            case (_, fields, count) if count in cells and fields > 4:
                return AnchorFree(output, fields - 4)
            case (_, count, fields) if count / 3 in cells and count != USUAL_MOST_OBJECTS and fields > 5:
                return WithObjectness(output, fields - 5)
            case (_, count, fields) if count not in cells and (fields == 6 or (extras and fields > 6)):
                return Finished(output)
            case (_, 7):
                return FinishedRows(output)
    heads = sorted((size[0] // shape[3], output) for output, shape in shapes.items() if len(shape) == 5)
    if heads and len(heads) == len(shapes) and all(shape[1] == 3 and shape[4] > 5 for shape in shapes.values()):
        return RawHeads({output: stride for stride, output in heads}, shapes[heads[0][1]][4] - 5)
    return None


def _as_float(graph: Graph, value: str) -> str:
    return graph.add("Cast", value, to=TensorProto.FLOAT)


def _first_picture(graph: Graph, output: str) -> str:
    return _as_float(graph, graph.add("Slice", output, graph.integers(0), graph.integers(1), graph.integers(0)))


def _scores(graph: Graph, fields: str, classes: int) -> str:
    """YOLOv5 and v7 leave a lone class untrained."""
    objectness = graph.channels(fields, 4, 5)
    return objectness if classes == 1 else graph.add("Mul", objectness, graph.channels(fields, 5, 5 + classes))


def _spread(graph: Graph, fields: str, classes: int, corners: int, score: int, label: int) -> str:
    """Give each object its score under its own class, and nothing under the others."""
    low, high = graph.channels(fields, corners, corners + 2), graph.channels(fields, corners + 2, corners + 4)
    own = graph.add("Equal", graph.channels(fields, label, label + 1), graph.constant(np.arange(classes)[:, None]))
    scores = graph.add("Mul", _as_float(graph, own), graph.channels(fields, score, score + 1))
    centres = graph.scaled(graph.add("Add", low, high), 0.5)
    return graph.add("Concat", centres, graph.add("Sub", high, low), scores, axis=1)
