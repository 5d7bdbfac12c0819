"""Which of very many routes enter a zone, cross a line or keep within a mask. Points are shares of the picture."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from core.boxes import Floats, as_boxes

Flags = NDArray[np.bool_]
GRID = 2048  # A polygon is painted on a grid this fine to look points up in it.


class Routes:
    def __init__(self, blobs: Sequence[bytes]) -> None:
        """Each blob holds one route's points, as float32 x, y."""
        counts = np.fromiter(map(len, blobs), np.int64, len(blobs)) // 8
        points = np.frombuffer(b"".join(blobs), "<f4").reshape(-1, 2).clip(0, 1)
        self._x, self._y = np.ascontiguousarray(points.T)
        self._firsts = np.cumsum(counts) - counts
        self._owners = np.repeat(np.arange(len(blobs), dtype=np.int32), counts)
        self._joined = self._owners[1:] == self._owners[:-1]
        columns, rows = (points * (GRID - 1)).round().astype(np.int32).T
        self._cells = rows * GRID + columns
        self.reaches = as_boxes(np.hstack([each.reduceat(points, self._firsts) for each in (np.minimum, np.maximum)]))

    def __len__(self) -> int:
        return len(self._firsts)

    def enter(self, polygon: Floats) -> Flags:
        return self._any(self._inside(polygon)) | self.cross(np.vstack([polygon, polygon[:1]]))

    def keep_within(self, polygon: Floats) -> Flags:
        return ~self._any(~self._inside(polygon)) & ~self.cross(np.vstack([polygon, polygon[:1]]))

    def cross(self, line: Floats) -> Flags:
        crossing = np.zeros(len(self), bool)
        x, y = self._x, self._y
        low, high = line.min(0), line.max(0)
        apart = ~self._joined
        for values, least, most in ((x, low[0], high[0]), (y, low[1], high[1])):
            for beyond in (values < least, values > most):
                apart |= beyond[1:] & beyond[:-1]
        near = np.flatnonzero(~apart)
        x1, y1, x2, y2 = x[near], y[near], x[near + 1], y[near + 1]
        for (ax, ay), (bx, by) in pairwise(line):
            dx, dy = bx - ax, by - ay
            level = dx * ay - dy * ax
            over = np.flatnonzero((dx * y1 - dy * x1 > level) != (dx * y2 - dy * x2 > level))
            px, py = x1[over], y1[over]
            sx, sy = x2[over] - px, y2[over] - py
            between = (sx * (ay - py) - sy * (ax - px)) * (sx * (by - py) - sy * (bx - px)) <= 0
            crossing[self._owners[near[over[between]]]] = True
        return crossing

    def _inside(self, polygon: Floats) -> Flags:
        painted = np.zeros((GRID, GRID), np.uint8)
        cv2.fillPoly(painted, [(polygon.clip(-100, 100) * (GRID - 1)).round().astype(np.int32)], (1,))
        return np.asarray(painted.view(bool).ravel().take(self._cells))

    def _any(self, points: Flags) -> Flags:
        return np.logical_or.reduceat(points, self._firsts)
