"""Finds what has changed in a fixed camera's picture.

Each place is compared with how it looked when it was last reported, not with the frame before. So the slowest walker
adds up to a change, and someone who stops, or leaves, is reported once more and leaves no ghost.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from core.boxes import Boxes, Floats, as_boxes, clipped
from core.picture import Picture
from inference.settings import Settings

CELLS_PER_OBJECT = 3  # The smallest object is at least this many cells tall.
NARROWEST_GRID = 320
LEAST_CHANGE = 7.0  # Grey levels, in a bright and clean picture.
LEAST_CHANGE_IN_THE_DARK = 4.0
NOISE_MULTIPLE = 6.0
DRIFT_SECONDS = 8.0
MOST_OF_THE_PICTURE = 0.4
SUDDEN_LIGHT = 1.15
_BRIDGE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Motion:
    boxes: Boxes
    everywhere: bool = False  # The first frame, a pan or a sudden change of light: nothing seen before still holds.


class MotionFinder:
    def __init__(self, settings: Settings | None = None) -> None:
        self._smallest = (settings or Settings()).smallest
        self._reference: Floats | None = None
        self._time = 0.0

    def step(self, picture: Picture, time: float) -> Motion:
        grid, cell = self._shrunken(picture)
        reference, elapsed = self._reference, abs(time - self._time)
        self._time = time
        if reference is None or reference.shape != grid.shape:
            self._reference = grid
            return Motion(as_boxes([]), everywhere=True)

        now, before = grid[::6, ::6].ravel(), reference[::6, ::6].ravel()
        gain = _quantile((now + 1) / (before + 1), 0.5)
        reference *= np.float32(gain)
        change = grid - reference
        least = max(LEAST_CHANGE_IN_THE_DARK, LEAST_CHANGE * min(1.0, float(now.mean()) / 90))
        threshold = np.clip(NOISE_MULTIPLE * _noise(change), least, 4 * LEAST_CHANGE)
        changed = cv2.compare(np.abs(change), float(threshold), cv2.CMP_GT)  # type: ignore[call-overload]
        changed = cv2.dilate(changed, _BRIDGE)

        panned = cv2.countNonZero(changed) > MOST_OF_THE_PICTURE * changed.size
        relit = not 1 / SUDDEN_LIGHT < gain < SUDDEN_LIGHT
        outlines = () if panned else cv2.findContours(changed, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        cells = as_boxes([cv2.boundingRect(outline) for outline in outlines])
        cells[:, 2:] += cells[:, :2]
        cv2.accumulateWeighted(grid, reference, 1.0 if panned or relit else min(0.2, elapsed / DRIFT_SECONDS))
        for x1, y1, x2, y2 in cells.astype(int).tolist():
            reference[y1:y2, x1:x2] = grid[y1:y2, x1:x2]
        undilated = cells + np.array([0.75, 0.75, -0.75, -0.75], np.float32)
        return Motion(clipped(undilated * cell, picture.size), everywhere=panned or relit)

    def _shrunken(self, picture: Picture) -> tuple[Floats, int]:
        """By halving, which OpenCV does several times faster than any other factor."""
        grey, cell = picture.grey, 1
        while cell * 2 * CELLS_PER_OBJECT <= self._smallest and (cell == 1 or max(grey.shape) >= 2 * NARROWEST_GRID):
            height, width = (side // 2 for side in grey.shape)
            if not width or not height:
                break
            halved = cv2.resize(grey[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            grey, cell = np.asarray(halved, np.uint8), cell * 2
        return grey.astype(np.float32), cell


def _noise(change: Floats) -> float:
    """The standard deviation of grain. Neighbouring cells share what moves, even in a pan, but not their noise."""
    unshared = np.abs(change[::6, 1::6] - change[::6, :-1:6]).ravel()
    # A third of a normal spread lies within 0.43 deviations.
    return _quantile(unshared, 1 / 3) / 0.43 / math.sqrt(2) if len(unshared) else 0.0


def _quantile(values: Floats, share: float) -> float:
    rank = math.floor(share * len(values))
    return float(np.partition(values, rank)[rank])
