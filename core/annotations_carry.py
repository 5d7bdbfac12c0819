"""Boxes for frames that nobody has drawn on: tracked from the frame before, or interpolated between two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from core.annotations_geometry import Point, fitted, shifted, whole_pixels
from core.boxes import Box, as_boxes, centres, iou, sides
from core.dataset import Annotation
from core.picture import Pixels

SAME_BOX = 0.7  # IoU above which two boxes are taken for one object
TEMPLATE_SIDE = 48  # larger objects are matched at a reduced size
SMALLEST_REACH = 20  # pixels searched around even the smallest object
CHANGED = 12.0  # grey levels by which a pixel must differ to have changed
TRAVEL_COST = 0.6  # how much worse a match at the end of the reach counts than one in the same place


def not_yet_boxed(
    new: Sequence[Annotation], present: Sequence[Annotation], overlap: float = SAME_BOX
) -> list[Annotation]:
    """So that copying or tracking twice does not stack boxes on each other."""
    if not new or not present:
        return list(new)
    best = iou(as_boxes([one.box for one in new]), as_boxes([one.box for one in present])).max(axis=1)
    return [one for one, shared in zip(new, best, strict=True) if shared < overlap]


def tracked(annotations: Sequence[Annotation], before: Pixels, after: Pixels) -> list[Annotation]:
    """Each box where its object is in `after`. Regions to ignore stay put, and so does all if the size changes."""
    size = (after.shape[1], after.shape[0])
    carried = []
    for annotation in annotations:
        still = annotation.ignore or before.shape != after.shape
        box = annotation.box if still else shifted(annotation.box, _travel(annotation.box, before, after))
        if inside := fitted(box, size):
            carried.append(replace(annotation, box=inside))
    return carried


def _travel(box: Box, before: Pixels, after: Pixels) -> Point:
    """Template matching that trusts the middle of the box, and the pixels that changed.

    Much of a tiny box is background, which matches best where it was. Weighted evenly, a slow walker is left behind.
    """
    height, width = before.shape[:2]
    inside = fitted(box, (width, height))
    if inside is None:
        return 0, 0
    x1, y1, x2, y2 = (int(corner) for corner in whole_pixels(inside))
    reach = max(SMALLEST_REACH, x2 - x1, y2 - y1)
    stride = -(-max(x2 - x1, y2 - y1) // TEMPLATE_SIDE)
    steps = -(-reach // stride)
    template = before[y1:y2:stride, x1:x2:stride].astype(np.float32)
    if not template.size:
        return 0, 0
    rows = (y1 + stride * np.arange(-steps, template.shape[0] + steps)).clip(0, height - 1)
    columns = (x1 + stride * np.arange(-steps, template.shape[1] + steps)).clip(0, width - 1)
    area = after[rows[:, None], columns].astype(np.float32)

    weights = _weights(template, area[steps:-steps, steps:-steps])
    mask = np.repeat(np.sqrt(weights)[..., None], 3, axis=2)
    errors = np.maximum(cv2.matchTemplate(area, template, cv2.TM_SQDIFF, mask=mask), 0) / (3 * weights.sum())
    offsets = np.arange(-steps, steps + 1) / steps
    cost = (errors + CHANGED**2 / 4) * (1 + TRAVEL_COST * np.hypot(offsets[:, None], offsets))
    row, column = np.unravel_index(cost.argmin(), cost.shape)
    return (int(column) - steps) * stride, (int(row) - steps) * stride


def _weights(template: NDArray[np.float32], same_place: NDArray[np.float32]) -> NDArray[np.float32]:
    """High on what is likely to be the object: central, unlike the rim of the box, and changed since."""
    rows, columns = (np.hanning(side + 2)[1:-1] for side in template.shape[:2])
    corners = template[[0, 0, -1, -1], [0, -1, 0, -1]]
    distinct = np.abs(template - np.median(corners, axis=0)).max(axis=2) > CHANGED * 2
    changed = np.abs(template - same_place).max(axis=2) > CHANGED
    weights = np.sqrt(rows[:, None] * columns) * (0.15 + distinct) * (1 + changed)
    return np.asarray(weights, np.float32)


@dataclass(frozen=True, slots=True)
class Pairing:
    pairs: list[tuple[Annotation, Annotation]]
    unpaired: int

    def at(self, share: float) -> list[Annotation]:
        """The boxes `share` of the way, from 0 to 1, between the two frames."""
        between = []
        for first, last in self.pairs:
            x1, y1, x2, y2 = (start + (end - start) * share for start, end in zip(first.box, last.box, strict=True))
            between.append(replace(first if share <= 0.5 else last, box=whole_pixels((x1, y1, x2, y2))))
        return between


def paired(first: Sequence[Annotation], last: Sequence[Annotation], frames_apart: int) -> Pairing:
    """Which box became which: of one class, alike in size, and as near as can be over all pairs."""
    from scipy.optimize import linear_sum_assignment

    starts, ends = as_boxes([one.box for one in first]), as_boxes([one.box for one in last])
    start_sides, end_sides = np.maximum(sides(starts), 1)[:, None], np.maximum(sides(ends), 1)
    length = (start_sides.max(axis=2) + end_sides.max(axis=1)) / 2
    travel = np.linalg.norm(centres(starts)[:, None] - centres(ends), axis=2) / length
    growth = np.abs(np.log(start_sides / end_sides)).sum(axis=2)
    alike = np.array([[(a.label, a.ignore) == (b.label, b.ignore) for b in last] for a in first], bool)
    alike = alike.reshape(travel.shape)
    only_candidate = (alike.sum(axis=1) == 1)[:, None] & (alike.sum(axis=0) == 1)
    possible = alike & (only_candidate | (travel <= 3 * frames_apart))
    rows, columns = linear_sum_assignment(np.where(possible, (travel + 2 * growth) ** 2, 1e12))
    chosen = zip(rows.tolist(), columns.tolist(), strict=True)
    pairs = [(first[row], last[column]) for row, column in chosen if possible[row, column]]
    return Pairing(pairs, len(first) + len(last) - 2 * len(pairs))
