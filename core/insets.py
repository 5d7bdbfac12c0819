"""Zoom insets: which tracks get one, and a window on each that follows it without shaking."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from core.boxes import Box, Size
from core.detections import NO_TRACK
from core.overlay import Mark
from core.picture import Picture, Pixels

CONTEXT = 1.8  # the window's side, over the object's longer side
SMALLEST_WINDOW = 28
POSITION_LAG, SIZE_LAG = 0.15, 1.0  # seconds
JUMP = 1.0  # A longer step in time is a seek, after which nothing is smoothed or remembered.
GRACE = 0.8  # How long an inset waits for a track that has gone out of sight.
TENURE = 2.0  # How long a track keeps its inset before a smaller one can take it.
MUCH_SMALLER = 0.7
LARGEST_SHARE = 0.3  # of the picture's height: larger things need no zoom


class Follower:
    """A square window that trails a box smoothly, and always contains it."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._x = self._y = self._side = 0.0

    def step(self, box: Box, time: float) -> Box:
        width, height = box[2] - box[0], box[3] - box[1]
        x, y, side = box[0] + width / 2, box[1] + height / 2, max(CONTEXT * max(width, height), SMALLEST_WINDOW)
        elapsed = abs(time - self._time)
        pull, growth = (1 if elapsed > JUMP else 1 - math.exp(-elapsed / lag) for lag in (POSITION_LAG, SIZE_LAG))
        self._time = time
        self._side = max(self._side + growth * (side - self._side), width, height)
        slack_x, slack_y, half = (self._side - width) / 2, (self._side - height) / 2, self._side / 2
        self._x = min(max(self._x + pull * (x - self._x), x - slack_x), x + slack_x)
        self._y = min(max(self._y + pull * (y - self._y), y - slack_y), y + slack_y)
        return self._x - half, self._y - half, self._x + half, self._y + half


def moved_inside(window: Box, size: Size) -> Box:
    """Shifted, not cut, so that an object at the edge of the picture keeps its magnification."""
    x = max(min(0, size[0] - window[2]), -window[0])
    y = max(min(0, size[1] - window[3]), -window[1])
    return window[0] + x, window[1] + y, window[2] + x, window[3] + y


def magnified(picture: Picture, window: Box, size: Size) -> Pixels:
    """The window at full resolution, enlarged to `size`. Fractions of a pixel count, or the inset would judder."""
    width, height = picture.size
    left, top = min(max(int(window[0]) - 2, 0), width - 1), min(max(int(window[1]) - 2, 0), height - 1)
    right, bottom = min(max(int(window[2]) + 3, left + 1), width), min(max(int(window[3]) + 3, top + 1), height)
    step_x, step_y = (window[2] - window[0]) / size[0], (window[3] - window[1]) / size[1]
    to_source = np.array(
        [[step_x, 0, window[0] - left + step_x / 2 - 0.5], [0, step_y, window[1] - top + step_y / 2 - 0.5]]
    )
    pixels, flags = picture.crop(left, top, right, bottom), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(pixels, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)


@dataclass(slots=True)
class Inset:
    mark: Mark  # as last seen
    since: float
    seen: float
    in_sight: bool = True
    window: Box = (0, 0, 1, 1)
    follower: Follower = field(default_factory=Follower)

    def follow(self, time: float, size: Size) -> None:
        self.window = moved_inside(self.follower.step(self.mark.box, time), size)

    def shows(self, mark: Mark) -> bool:
        x, y = (mark.box[0] + mark.box[2]) / 2, (mark.box[1] + mark.box[3]) / 2
        near = self.window[0] < x < self.window[2] and self.window[1] < y < self.window[3]
        return near and mark.size > self.mark.size / 2


class InsetPlan:
    """A fixed row of places. Pinned tracks come first, then the smallest that move, and each keeps its place."""

    def __init__(self) -> None:
        self.places: list[Inset | None] = []
        self._axis = 0

    def resize(self, count: int, across: bool = True) -> None:
        """The places run across the picture, or down it."""
        self.places, self._axis = (self.places + [None] * count)[:count], 0 if across else 1

    def step(self, marks: Sequence[Mark], time: float, size: Size, pinned: Collection[int] = ()) -> None:
        tracked = {mark.track: mark for mark in marks if mark.track != NO_TRACK}
        self.places = [inset and _updated(inset, tracked.get(inset.mark.track), time) for inset in self.places]
        placed = {inset.mark.track for inset in self.places if inset}
        waiting = [
            mark
            for mark in tracked.values()
            if mark.track not in placed and (mark.track in pinned or mark.size <= LARGEST_SHARE * size[1])
        ]
        waiting.sort(key=lambda mark: (mark.track not in pinned, _rank(mark)))
        for inset in self.places:
            if inset and inset.in_sight:
                inset.follow(time, size)
        for mark in waiting[: 3 * len(self.places)]:
            place = self._place_for(mark, time, size, pinned)
            if place is not None:
                self.places[place] = fresh = Inset(mark, time, time)
                fresh.follow(time, size)

    def _place_for(self, mark: Mark, time: float, size: Size, pinned: Collection[int]) -> int | None:
        for place, inset in enumerate(self.places):
            if inset and inset.shows(mark) and mark.track not in pinned:
                # Two who walk together share an inset, and one that has lost its track takes up the other.
                return None if inset.in_sight or inset.mark.track in pinned else place
        if free := [place for place, inset in enumerate(self.places) if inset is None]:
            abreast = mark.box[self._axis] / size[self._axis] * len(self.places) - 0.5
            return min(free, key=lambda place: abs(place - abreast))  # so that the lines to them seldom cross
        replaceable = [
            (_rank(inset.mark), place)
            for place, inset in enumerate(self.places)
            if inset
            and inset.mark.track not in pinned
            and (mark.track in pinned or abs(time - inset.since) >= TENURE)
            and (mark.track in pinned or _rank(mark) < MUCH_SMALLER * _rank(inset.mark))
        ]
        return max(replaceable)[1] if replaceable else None


def _rank(mark: Mark) -> float:
    """Lower is more wanted. Neither a far parked car nor a doubtful speck should keep a walker out."""
    return mark.size * (1 if mark.moving else 4) * (1.5 - mark.score)


def _updated(inset: Inset, mark: Mark | None, time: float) -> Inset | None:
    inset.in_sight = mark is not None
    if mark:
        inset.mark, inset.seen = mark, time
    return inset if abs(time - inset.seen) <= GRACE else None
