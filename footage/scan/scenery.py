"""Telling things from scenery, by comparing a piece of one frame with the same place at other times."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import cv2
import numpy as np

from core.boxes import Boxes, Floats, Size
from core.picture import Pixels, resized
from footage.video import Frame

MOST_SNAPSHOTS = 8
PATCH_AREA = 96 * 96  # Larger patches are shrunk to about this.
SWAY = 3  # how many pixels leaves, or a shaken camera, move things
SPECK = np.ones((2, 2), np.uint8)
GLOW = 11  # pixels over which light is taken to be even
NOVEL_LEVELS = 10
SAME_SHARE = 0.12
HEAT_CELL = 16
HEAT_LINGERS = 1.0  # seconds: a clock's digits tick once in that time, and count as always moving


class Patch:
    """The grey pixels of a box, with a margin that shows how the light has changed."""

    def __init__(self, frame: Frame, box: Sequence[float]) -> None:
        x1, y1, x2, y2 = box
        margin = max(6.0, min(x2 - x1, y2 - y1) / 3)
        width, height = frame.size
        left, top = min(max(0, int(x1 - margin)), width - 1), min(max(0, int(y1 - margin)), height - 1)
        right, bottom = max(min(width, int(x2 + margin)), left + 1), max(min(height, int(y2 + margin)), top + 1)
        self.time = frame.time
        self._place = np.s_[top:bottom, left:right]
        self._shrink = step = math.ceil(math.sqrt((right - left) * (bottom - top) / PATCH_AREA))
        self._size = max(1, (right - left) // step), max(1, (bottom - top) // step)
        row, column = (
            min(max(0, int(offset / step)), limit - 1)
            for offset, limit in ((y1 - top, self._size[1]), (x1 - left, self._size[0]))
        )
        self._box = np.s_[row : max(row + 1, int((y2 - top) / step)), column : max(column + 1, int((x2 - left) / step))]
        self._pixels = self._cut(frame)

    def same_in(self, frame: Frame) -> bool:
        mine, other = self._pixels[self._box], self._relit(self._cut(frame))[self._box]
        threshold = min(25.0, max(5.0, 0.5 * float(cv2.meanStdDev(mine)[1][0, 0])))
        return int(np.count_nonzero(cv2.absdiff(mine, other) > threshold)) < SAME_SHARE * mine.size

    def only_relit_from(self, frame: Frame) -> bool:
        """The same pattern, brighter or darker."""
        mine, other = self._pixels[self._box], self._cut(frame)[self._box]
        if min(mine.shape) >= 2 * GLOW:  # A pool of light has no edges of its own.
            now, then = (cv2.blur(pixels.astype(np.float32), (GLOW, GLOW)) + 1 for pixels in (mine, other))
            if np.mean(np.abs(mine - other * (now / then)) > 6) < 0.01:
                return True
        if min(cv2.meanStdDev(pixels)[1][0, 0] for pixels in (mine, other)) < 2.5:
            return float(cv2.norm(mine, other, cv2.NORM_L1)) < 3 * mine.size
        return float(cv2.matchTemplate(mine, other, cv2.TM_CCOEFF_NORMED)[0, 0]) > 0.9

    def novelty(self, frame: Frame) -> tuple[float, float]:
        """What no swaying of that frame's scene accounts for: its area in pixels, and its share of the box."""
        mine, other = self._pixels, self._cut(frame)
        relit = self._relit(other)  # Both count: a white line stays white when the exposure changes.
        sway = np.ones((2 * max(1, SWAY // self._shrink) + 1,) * 2, np.uint8)
        darker, brighter = cv2.min(other, relit), cv2.max(other, relit)
        gained = cv2.max(cv2.subtract(mine, cv2.dilate(brighter, sway)), cv2.subtract(cv2.erode(darker, sway), mine))
        lost = cv2.max(cv2.subtract(darker, cv2.dilate(mine, sway)), cv2.subtract(cv2.erode(mine, sway), brighter))
        novel = cv2.erode(cv2.max(gained, lost), SPECK)[self._box] > NOVEL_LEVELS
        count = int(np.count_nonzero(novel))
        return count * self._shrink**2, count / novel.size

    def _cut(self, frame: Frame) -> Pixels:
        return np.asarray(cv2.blur(resized(frame.grey[self._place], self._size), (2, 2)), np.uint8)

    def _relit(self, other: Pixels) -> Pixels:
        ratios = ((self._pixels[::3, ::3] + np.float32(1)) / (other[::3, ::3] + np.float32(1))).ravel()
        ratios.sort()
        gain = min(1.6, max(0.6, float(ratios[len(ratios) // 2])))
        return np.asarray(cv2.convertScaleAbs(other, alpha=gain), np.uint8)


class Snapshots:
    """A few whole frames, spread over the stretch being watched."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self._interval = 2.0

    def offer(self, frame: Frame) -> None:
        if not self.frames or (frame.time >= self.frames[-1].time + self._interval and not frame.damaged):
            if len(self.frames) == MOST_SNAPSHOTS:
                self.frames, self._interval = self.frames[::2], self._interval * 2
            self.frames.append(frame)

    def close_with(self, frame: Frame) -> None:
        if frame is not self.frames[-1]:
            self.frames.append(frame)

    def before(self, time: float) -> list[Frame]:
        """The nearest first. Several, in case something was passing in one of them."""
        count = max(1, bisect_left(self.frames, time, key=lambda frame: frame.time))
        return self.frames[:count][::-1][:3]

    def long_before(self, time: float) -> list[Frame]:
        """From the older half: leaves come back to where they were, but the slowest walker has moved on."""
        return self.before((self.frames[0].time + time) / 2)

    def long_after(self, time: float) -> list[Frame]:
        return self.after((time + self.frames[-1].time) / 2)

    def after(self, time: float) -> list[Frame]:
        first = min(len(self.frames) - 1, bisect_right(self.frames, time, key=lambda frame: frame.time))
        return self.frames[first : first + 3]


class Heat:
    """For how many seconds each part of the picture has been moving."""

    def __init__(self, size: Size) -> None:
        shape = (size[1] // HEAT_CELL + 1, size[0] // HEAT_CELL + 1)
        self._seconds = np.zeros(shape, np.float32)
        self._last = np.full(shape, -math.inf)

    def add(self, boxes: Boxes, time: float, elapsed: float) -> None:
        for x1, y1, x2, y2 in (boxes // HEAT_CELL).astype(int).tolist():
            self._last[y1 : y2 + 1, x1 : x2 + 1] = time
        self._seconds[self._last > time - HEAT_LINGERS] += elapsed

    def at(self, points: Floats) -> Floats:
        columns, rows = (points // HEAT_CELL).astype(int).T
        height, width = self._seconds.shape
        return np.asarray(self._seconds[rows.clip(0, height - 1), columns.clip(0, width - 1)])


def thumbnail(frame: Frame) -> Pixels:
    """64 × 36, from a sample of the pixels."""
    return resized(np.asarray(cv2.resize(frame.grey, (256, 144), interpolation=cv2.INTER_NEAREST), np.uint8), (64, 36))


def is_blind(small: Pixels) -> bool:
    """Dark, dazzled or covered: next to no detail anywhere. A burned-in clock is too small to count as detail."""
    detail = cv2.absdiff(small, cv2.blur(small, (3, 3)))
    return int(np.count_nonzero(detail >= 2)) < 0.08 * small.size


def same_view(one: Pixels, other: Pixels) -> bool:
    return float(cv2.matchTemplate(one, other, cv2.TM_CCOEFF_NORMED)[0, 0]) > 0.9 and is_blind(one) == is_blind(other)
