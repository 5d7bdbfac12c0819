"""Geometry on (N, 4) arrays of x1, y1, x2, y2, in pixels of the picture as displayed."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Box = tuple[float, float, float, float]
Boxes = NDArray[np.float32]
Floats = NDArray[np.float32]
Size = tuple[int, int]  # width, height


def as_boxes(values: ArrayLike) -> Boxes:
    return np.asarray(values, dtype=np.float32).reshape(-1, 4)


def sides(boxes: Boxes) -> Floats:
    """Width and height of each box."""
    return boxes[:, 2:] - boxes[:, :2]


def centres(boxes: Boxes) -> Floats:
    return (boxes[:, :2] + boxes[:, 2:]) * np.float32(0.5)


def areas(boxes: Boxes) -> Floats:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def grown(boxes: Boxes, margin: ArrayLike) -> Boxes:
    """Each box with a margin on every side: one number, or one per box."""
    return as_boxes(boxes + np.reshape(margin, (-1, 1)) * [-1, -1, 1, 1])


def clipped(boxes: Boxes, size: Size) -> Boxes:
    return as_boxes(boxes.clip(0, size * 2))


def intersections(first: Boxes, second: Boxes) -> Floats:
    """Shared area of every pair, as a (len(first), len(second)) matrix."""
    width = np.minimum(first[:, None, 2], second[:, 2]) - np.maximum(first[:, None, 0], second[:, 0])
    height = np.minimum(first[:, None, 3], second[:, 3]) - np.maximum(first[:, None, 1], second[:, 1])
    shared: Floats = np.maximum(width, 0) * np.maximum(height, 0)
    return shared


def touching(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """Whether each box overlaps any of the others."""
    return np.asarray(intersections(boxes, others).any(axis=1))


def iou(first: Boxes, second: Boxes) -> Floats:
    """Intersection over union of every pair."""
    shared = intersections(first, second)
    return _ratio(shared, areas(first)[:, None] + areas(second) - shared)


def paired_intersections(first: Boxes, second: Boxes) -> Floats:
    """Shared area of each box with the one in the same row."""
    extents = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    return np.asarray(extents.clip(0).prod(axis=1))


def paired_iou(first: Boxes, second: Boxes) -> Floats:
    """Intersection over union of each box with the one in the same row."""
    shared = paired_intersections(first, second)
    return _ratio(shared, areas(first) + areas(second) - shared)


def share_inside(first: Boxes, second: Boxes) -> Floats:
    """For every pair, how much of the box from `first` lies inside the box from `second`."""
    return _ratio(intersections(first, second), areas(first)[:, None])


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(part / np.maximum(whole, 1e-9), np.float32)
