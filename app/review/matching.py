"""Which object in one set is which in another: between two models, and between two frames."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.boxes import Floats, as_boxes, grown, iou, sides
from core.detections import NO_TRACK, Detections
from core.overlay import Mark

SAME_OBJECT = 0.2  # IoU. It is low because two pixels are a large part of a distant person.
STRIDE = 0.25  # of an object's size


def best_pairs(likeness: Floats) -> list[tuple[int, int]]:
    """Rows with columns, the most alike first, and each at most once."""
    rows, columns = np.nonzero(likeness >= SAME_OBJECT)
    paired: dict[int, int] = {}
    taken = set()
    for candidate in np.argsort(-likeness[rows, columns], kind="stable"):
        first, second = int(rows[candidate]), int(columns[candidate])
        if first not in paired and second not in taken:
            paired[first] = second
            taken.add(second)
    return list(paired.items())


def overlaps(first: Detections, second: Detections) -> Floats:
    """IoU of every pair of one class, on two frames. The boxes are widened, as a walker soon clears their own width."""
    boxes = [grown(found.boxes, STRIDE * sides(found.boxes).max(1)) for found in (first, second)]
    return np.where(first.classes[:, None] == second.classes, iou(*boxes), np.float32(0))


def unmatched(first: Sequence[Mark], second: Sequence[Mark]) -> tuple[list[Mark], list[Mark]]:
    """What only the first has, and what only the second has."""
    if not first or not second:
        return list(first), list(second)
    boxes = [as_boxes([mark.box for mark in marks]) for marks in (first, second)]
    labels = [np.array([mark.label.casefold() for mark in marks]) for marks in (first, second)]
    pairs = dict(best_pairs(iou(*boxes) * (labels[0][:, None] == labels[1])))
    taken = set(pairs.values())
    return (
        [mark for number, mark in enumerate(first) if number not in pairs],
        [mark for number, mark in enumerate(second) if number not in taken],
    )


def between(before: Detections, after: Detections, share: float) -> Detections:
    """Where the objects seen on both frames are, this share of the way from one to the other."""
    same_track = (before.tracks[:, None] == after.tracks) & (after.tracks != NO_TRACK)
    pairs = np.array(best_pairs(overlaps(before, after) + same_track.astype(np.float32)), int).reshape(-1, 2)
    start, end = before[pairs[:, 0]], after[pairs[:, 1]]
    part = np.float32(share)
    boxes, scores = start.boxes + part * (end.boxes - start.boxes), start.scores + part * (end.scores - start.scores)
    return replace(start, boxes=boxes, scores=scores)
