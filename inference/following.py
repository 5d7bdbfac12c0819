"""Between the watcher's looks, carries objects along their tracks and shows the network only what is new."""

from dataclasses import replace

import numpy as np

from core.boxes import as_boxes, clipped, grown, share_inside, sides, touching
from core.detections import NO_TRACK, Detections
from core.picture import Picture
from inference.motion import Motion
from inference.stills import examine
from inference.tracking import Tracker
from inference.watcher import Watcher

LOOK_SECONDS = 0.15  # No moving object goes longer than this, and one frame, without being looked at.
REACH = 0.4  # Change within this many lengths of an object is its own: its limbs, its shadow, where it just was.
STRAY = 6  # Pixels by which a change may have spread since it was looked at.
EXPLAINED = 0.8


class Follower:
    def __init__(self, watcher: Watcher, tracker: Tracker) -> None:
        self.watcher, self._tracker = watcher, tracker
        self.full_looks = 0  # In a row.
        self._found = Detections.empty()
        self._time = self._looked = -np.inf
        self._examined = self._postponed = as_boxes([])  # What had changed by the last look, and what has since.

    def step(self, picture: Picture, time: float, motion: Motion) -> Detections:
        self._postponed = np.concatenate([self._postponed, motion.boxes])
        found = None
        if self._time < time < self._looked + LOOK_SECONDS and not motion.everywhere:
            found = self._glance(picture, time, motion)
        self._found, self._time = self._look(picture, time, motion) if found is None else found, time
        return self._found

    def _look(self, picture: Picture, time: float, motion: Motion) -> Detections:
        found = self.watcher.step(picture, time, replace(motion, boxes=self._postponed))
        self._looked, self._examined, self._postponed = time, motion.boxes, as_boxes([])
        self.full_looks = self.full_looks + 1 if self.watcher.looked_everywhere else 0
        return self._tracker.step(found, time)

    def _glance(self, picture: Picture, time: float, motion: Motion) -> Detections | None:
        """None if so much is new that a proper look costs hardly more."""
        found, steady = self._tracker.carried(self._found, time - self._time)
        followed = found.boxes[steady]
        expected = np.concatenate([grown(followed, REACH * sides(followed).max(axis=1)), grown(self._examined, STRAY)])
        places = motion.boxes[share_inside(motion.boxes, expected).sum(axis=1) < EXPLAINED]
        young = ~steady & (found.tracks != NO_TRACK) & touching(found.boxes, motion.boxes)
        planner = self.watcher.planner
        regions = planner.around(places, found.boxes[young])
        found = found.with_boxes(clipped(found.boxes, picture.size))
        found = found[~young & (sides(found.boxes).min(axis=1) >= 1)]
        if not regions:
            return found
        if not planner.saves(regions):
            return None
        return self._tracker.step(examine(self.watcher.model, picture, planner, regions, found), time)
