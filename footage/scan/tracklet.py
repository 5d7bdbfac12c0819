"""What one of the tracker's tracks has gathered so far."""

from collections.abc import Sequence

import cv2
import numpy as np

from core.boxes import Box
from core.insets import moved_inside
from core.picture import Pixels, resized
from footage.scan.scenery import Patch
from footage.trail import MOTION, Trail, View
from footage.video import Frame

MOST_PATCHES = 8
CROP_CONTEXT = 1.7
CROP_SIDES = (40, 256)


class Tracklet:
    def __init__(self, frame: Frame) -> None:
        self.size = frame.size
        self.rows: list[tuple[float, ...]] = []  # time, x1, y1, x2, y2
        self.scores: list[float] = []
        self.votes: dict[str, float] = {}
        self.patches: list[Patch] = []  # spread over its life; the last is the latest
        self.stirred = frame.time  # when it last touched motion
        self.lasted: bool | None = None  # Was it still there a moment after it stopped?
        self._every = 1
        self._best: tuple[View, Pixels] | None = None

    @property
    def seen(self) -> float:
        return self.rows[-1][0]

    def add(self, frame: Frame, box: Sequence[float], label: str, score: float, patch: Patch) -> None:
        if self.patches and (len(self.rows) - 1) % self._every:
            self.patches.pop()
        if len(self.patches) == MOST_PATCHES:
            self.patches, self._every = self.patches[::2], self._every * 2
        self.patches.append(patch)
        self.rows.append((frame.time, *box))
        self.scores.append(score)
        self.lasted = None
        if label != MOTION:
            self.votes[label] = self.votes.get(label, 0) + score
        x1, y1, x2, y2 = box
        whole = min(x1, y1, self.size[0] - x2, self.size[1] - y2) > 2 and not frame.damaged
        worth = (score + 1e-3) * ((x2 - x1) * (y2 - y1)) ** 0.25 * (1 if whole else 0.5)
        if self._best is None or worth > 1.05 * self._best[0].worth:
            view = View(frame.index, frame.time, (x1, y1, x2, y2), score, worth)
            self._best = view, surroundings(frame, view.box)

    def expected_at(self, time: float) -> Box:
        """Its last box, widened to where it is heading."""
        last, earlier = np.array(self.rows[-1]), np.array(self.rows[max(0, len(self.rows) - 4)])
        shift = (
            (last[1:3] + last[3:] - earlier[1:3] - earlier[3:]) / 2 * (time - last[0]) / max(last[0] - earlier[0], 0.2)
        )
        x1, y1, x2, y2 = last[1:] + np.concatenate([np.minimum(shift, 0), np.maximum(shift, 0)])
        return x1, y1, x2, y2

    def trail(self) -> Trail:
        assert self._best
        view, rgb = self._best
        return Trail(np.array(self.rows), self.size, view, as_jpeg(rgb), dict(self.votes))


def surroundings(frame: Frame, box: Box) -> Pixels:
    side = min(max(round(CROP_CONTEXT * max(box[2] - box[0], box[3] - box[1])), CROP_SIDES[0]), *frame.size)
    left, top = round((box[0] + box[2] - side) / 2), round((box[1] + box[3] - side) / 2)
    pixels = frame.crop(*map(int, moved_inside((left, top, left + side, top + side), frame.size)))
    return resized(pixels, (CROP_SIDES[1], CROP_SIDES[1])) if side > CROP_SIDES[1] else pixels.copy()


def as_jpeg(rgb: Pixels) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
