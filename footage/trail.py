"""The way one thing took through the picture."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.boxes import Box, Boxes, Floats, Size, as_boxes, centres, sides

MOTION = "motion"  # the label of movement that no detection explains
PEOPLE = {"person", "people", "pedestrian", "human"}
ROUTE_TOLERANCE = 1.5  # pixels
LONGEST_UNSEEN = 0.5  # seconds


@dataclass(frozen=True)
class View:
    """The frame that shows a thing best."""

    frame: int
    time: float
    box: Box
    score: float
    worth: float  # Views are compared by this.


@dataclass(eq=False)
class Trail:
    path: NDArray[np.float64]  # rows of time, x1, y1, x2, y2, in order
    size: Size  # of the picture
    best: View
    crop: bytes = b""  # JPEG of the best view
    votes: dict[str, float] = field(default_factory=dict)  # summed scores; empty for unexplained motion
    still: bool = False  # It was there before and after, and went nowhere.
    stays: bool = False  # It was still there after the path ends.

    @property
    def label(self) -> str:
        return max(self.votes, key=self.votes.__getitem__, default=MOTION)

    @property
    def is_person(self) -> bool:
        return self.label.casefold() in PEOPLE

    @property
    def times(self) -> NDArray[np.float64]:
        return self.path[:, 0]

    @cached_property
    def boxes(self) -> Boxes:
        return as_boxes(self.path[:, 1:])

    @property
    def start(self) -> float:
        return float(self.path[0, 0])

    @property
    def end(self) -> float:
        return float(self.path[-1, 0])

    @property
    def height(self) -> float:
        return float(np.median(sides(self.boxes)[:, 1]))

    @cached_property
    def length(self) -> float:
        """Its usual longer side."""
        return max(1.0, float(np.median(sides(self.boxes).max(axis=1))))

    @property
    def reach(self) -> Boxes:
        """One box around everywhere it went."""
        return as_boxes([*self.path[:, 1:3].min(0), *self.path[:, 3:].max(0)])

    @property
    def route(self) -> Floats:
        """The corners of its way, as shares of the picture."""
        points = anchors(self.boxes, self.label)
        corners = cv2.approxPolyDP(points[:, None], ROUTE_TOLERANCE, closed=False)[:, 0] if len(points) > 2 else points
        return np.asarray(corners / self.size, np.float32)

    def fitted(self, size: Size) -> "Trail":
        """Its path on a picture of another size."""
        if size == self.size:
            return self
        across, down = size[0] / self.size[0], size[1] / self.size[1]
        return replace(self, path=self.path * [1, across, down, across, down], size=size)

    def boxes_at(self, times: ArrayLike) -> Boxes:
        """Between sightings it moves in a straight line; before the first and after the last it stands."""
        moments = np.asarray(times, np.float64)
        return as_boxes(np.column_stack([np.interp(moments, self.times, edge) for edge in self.path[:, 1:].T]))

    def is_hidden(self, time: float) -> bool:
        """Long after one sighting and long before the next, in another place, `boxes_at` is only a guess."""
        after = int(np.searchsorted(self.times, time))
        if not 0 < after < len(self.path) or np.abs(self.times[after - 1 : after + 1] - time).min() <= LONGEST_UNSEEN:
            return False
        return math.dist(*centres(self.boxes[after - 1 : after + 1])) > self.length / 2


def anchors(boxes: Boxes, label: str) -> Floats:
    """The point that counts for zones, lines and masks: where a thing meets the ground, or the middle of motion."""
    points = centres(boxes)
    if label != MOTION:
        points[:, 1] = boxes[:, 3] - 1
    return points
