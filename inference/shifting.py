"""Moves boxes from one frame to the next by finding their pixels again, for a small fraction of the network's cost."""

import cv2
import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, as_boxes, centres, sides
from core.picture import Pixels

CORE = (0.3, 0.3)  # Half the width and height that is matched. The rim of a box is mostly background, which stays put.
SEARCH = 0.12  # Lengths of the object around where it is expected.
MOST_SAMPLES = 48  # Along the longer side.
WORST_MATCH = 40.0  # Root mean square, in grey levels.
CLEARLY_BEST = 0.8


def shifted(boxes: Boxes, expected: Boxes, before: Pixels, now: Pixels) -> tuple[Boxes, NDArray[np.bool_]]:
    """The boxes in the grey picture `now`, and which were found there."""
    cores = np.rint(np.tile(centres(boxes), 2) + np.tile(sides(boxes) * CORE, 2) * [-1, -1, 1, 1]).astype(int)
    guesses = np.rint(centres(expected) - centres(boxes)).astype(int)
    shifts, found = np.zeros((len(boxes), 2)), np.zeros(len(boxes), bool)
    rows = zip(cores.tolist(), guesses.tolist(), sides(boxes).max(axis=1).tolist(), strict=True)
    for index, ((x1, y1, x2, y2), (dx, dy), length) in enumerate(rows):
        step, reach = 1 + int(length // MOST_SAMPLES), 2 + int(SEARCH * length)
        reach += -reach % step
        left, top = max(0, x1 + dx - reach), max(0, y1 + dy - reach)
        core = before[max(0, y1) : y2 : step, max(0, x1) : x2 : step]
        window = now[top : max(0, y2 + dy + reach) : step, left : max(0, x2 + dx + reach) : step]
        if core.size and window.shape[0] >= core.shape[0] and window.shape[1] >= core.shape[1]:
            errors = cv2.matchTemplate(window, core, cv2.TM_SQDIFF)
            error, _, (x, y), _ = cv2.minMaxLoc(errors)
            shifts[index] = left + x * step - max(0, x1), top + y * step - max(0, y1)
            # A match that the rim of the search equals says nothing: the object is plain, or beyond reach.
            rim = min(errors[[0, -1]].min(), errors[:, [0, -1]].min())
            found[index] = error < min(WORST_MATCH**2 * core.size, CLEARLY_BEST * rim)
    moved = as_boxes(boxes + np.tile(shifts, 2))
    # A match is in whole pixels, which would leave a slow walker standing.
    return as_boxes(np.where((np.abs(moved - expected) < 0.75).all(axis=1, keepdims=True), expected, moved)), found
