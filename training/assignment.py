"""Which of a head's predictions answer for which object."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, centres, sides
from training.anchors import misfit
from training.batch import Batch
from training.network import ANCHORS_PER_HEAD, Network

MATCHING_FACTOR = 2.5


@dataclass(frozen=True)
class Assignment:
    """Positions are flat indices into one head's (batch, row, column, anchor) grid."""

    positions: NDArray[np.int64]
    objects: NDArray[np.int64]  # The row of Batch.boxes that each position should find.
    cells: NDArray[np.int64]  # column, row
    anchors: NDArray[np.int64]
    counted: NDArray[np.bool_]  # (batch, row, column): false where finding something is no error.


def assign(batch: Batch, network: Network) -> list[Assignment]:
    """Each object goes to every anchor of about its shape, and at least to the closest."""
    factors = misfit(sides(batch.boxes), network.anchors)
    matches = (factors < MATCHING_FACTOR) | (factors == factors.min(axis=1, keepdims=True))
    per_head = np.split(matches, len(network.strides), axis=1)
    return [
        _assign_head(batch, matching, stride, neighbours=not network.darknet_boxes)
        for matching, stride in zip(per_head, network.strides, strict=True)
    ]


def _assign_head(batch: Batch, matches: NDArray[np.bool_], stride: int, neighbours: bool) -> Assignment:
    rows, columns = batch.pixels.shape[1] // stride, batch.pixels.shape[2] // stride
    objects, anchors = np.nonzero(matches)
    middles = centres(batch.boxes)[objects] / stride
    cells = middles.astype(np.int64)
    if neighbours:
        towards = np.where(middles % 1 < 0.5, -1, 1)
        cells = np.concatenate([cells, cells + towards * [1, 0], cells + towards * [0, 1]])
        objects, anchors, middles = np.tile(objects, 3), np.tile(anchors, 3), np.tile(middles, (3, 1))
    inside = np.flatnonzero(((cells >= 0) & (cells < [columns, rows])).all(axis=1))
    positions = ((batch.crops[objects] * rows + cells[:, 1]) * columns + cells[:, 0]) * ANCHORS_PER_HEAD + anchors
    # Where objects compete for a position, the one centred nearest keeps it.
    nearest_first = inside[np.argsort(np.abs(cells + 0.5 - middles).sum(axis=1)[inside], kind="stable")]
    kept = nearest_first[np.unique(positions[nearest_first], return_index=True)[1]]
    counted = cells_outside(batch.ignored, batch.ignored_crops, batch, stride)
    return Assignment(positions[kept], objects[kept], cells[kept], anchors[kept], counted)


def cells_outside(regions: Boxes, crops: NDArray[np.int64], batch: Batch, stride: int) -> NDArray[np.bool_]:
    """(crop, row, column): true for a head's cells that none of these regions touches."""
    outside = np.ones(batch.pixels[:, ::stride, ::stride].shape[:3], bool)
    for crop, (x1, y1, x2, y2) in zip(crops.tolist(), (regions // stride).astype(int).tolist(), strict=True):
        outside[crop, y1 : y2 + 1, x1 : x2 + 1] = False
    return outside
