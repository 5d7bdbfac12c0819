"""Between the watcher's looks, moves boxes with their pixels and shows the network only what is new or lost."""

from dataclasses import replace

import numpy as np

from core.boxes import Boxes, as_boxes, clipped, grown, intersections, share_inside, sides, touching
from core.detections import NO_TRACK, Detections
from core.picture import Picture, Pixels
from inference.motion import Motion
from inference.shifting import shifted
from inference.stills import examine
from inference.tracking import Tracker
from inference.watcher import Watcher

LOOK_SECONDS = 0.15  # No moving object goes longer than this, and one frame, without being looked at.
REACH = 0.4  # Change within this many lengths of an object is its own: its limbs, its shadow, where it just was.
STRAY = 6  # Pixels by which a change may have spread since it was looked at.
EXPLAINED = 0.8
MOVING_SHARE, MOVING_ODDS = 0.6, 1.6  # A box that is this full of change is so much likelier to be right.
RIVALS_SHARE = 0.6


class Follower:
    def __init__(self, watcher: Watcher, tracker: Tracker) -> None:
        self.watcher, self._tracker = watcher, tracker
        self.full_looks = 0  # In a row.
        self._found = Detections.empty()
        self._grey: Pixels = np.zeros((0, 0), np.uint8)
        self._time = self._looked = -np.inf
        self._examined = self._postponed = as_boxes([])  # What had changed by the last look, and what has since.

    def step(self, picture: Picture, time: float, motion: Motion) -> Detections:
        self._postponed = np.concatenate([self._postponed, motion.boxes])
        found = None
        if self._time < time < self._looked + LOOK_SECONDS and not motion.everywhere:
            found = self._glance(picture, time, motion)
        self._found = self._look(picture, time, motion) if found is None else found
        self._time, self._grey = time, picture.grey
        return self._found

    def _look(self, picture: Picture, time: float, motion: Motion) -> Detections:
        found = self.watcher.step(picture, time, replace(motion, boxes=self._postponed))
        self._looked, self._examined, self._postponed = time, motion.boxes, as_boxes([])
        self.full_looks = self.full_looks + 1 if self.watcher.looked_everywhere else 0
        return self._tracker.step(found if motion.everywhere else _favouring(found, motion.boxes), time)

    def _glance(self, picture: Picture, time: float, motion: Motion) -> Detections | None:
        """None if so much is new that a proper look costs hardly more."""
        found, followed, lost = self._moved(picture, time, motion)
        explained = [grown(followed, REACH * sides(followed).max(axis=1)), grown(self._examined, STRAY)]
        places = motion.boxes[share_inside(motion.boxes, np.concatenate(explained)).sum(axis=1) < EXPLAINED]
        planner = self.watcher.planner
        places = places[sides(places).max(axis=1) >= planner.settings.smallest]  # Specks can wait.
        regions = planner.around(places, lost)
        if not planner.saves(regions):
            return None
        if regions:
            found = examine(self.watcher.model, picture, planner, regions, found, np.concatenate([places, lost]))
        return self._tracker.step(found, time)

    def _moved(self, picture: Picture, time: float, motion: Motion) -> tuple[Detections, Boxes, Boxes]:
        """The last finds, moved with their pixels; the tracks that were followed; and where lost ones should be."""
        stirred = touching(self._found.boxes, motion.boxes)
        movers = self._found[stirred]
        expected = self._tracker.expected(movers, time - self._time)
        boxes, matched = shifted(movers.boxes, expected, self._grey, picture.grey)
        tracked = movers.tracks != NO_TRACK
        # Pixels are bound to change where people pass each other, and the network would do no better there.
        in_company = np.count_nonzero(intersections(movers.boxes, movers.boxes[tracked]), axis=1) > 1
        hidden = ~matched & tracked & in_company
        boxes[hidden] = expected[hidden]
        boxes = clipped(boxes, picture.size)
        kept = (matched | hidden) & (sides(boxes).min(axis=1) >= 1)
        found = Detections.joined([movers.with_boxes(boxes)[kept], self._found[~stirred]])
        return found, boxes[kept & tracked], expected[~kept & tracked]


def _favouring(found: Detections, changed: Boxes) -> Detections:
    """Signs and bollards look like distant people, but do not move. A change speaks only for the best box on it."""
    moving = np.flatnonzero(share_inside(found.boxes, changed).sum(axis=1) > MOVING_SHARE)
    movers, scores = found[moving], found.scores.copy()
    shares = share_inside(movers.boxes, movers.boxes)
    rivals = (np.maximum(shares, shares.T) > RIVALS_SHARE) & (movers.scores[:, None] < movers.scores)
    best = moving[~rivals.any(axis=1)]
    scores[best] *= MOVING_ODDS / (1 + scores[best] * (MOVING_ODDS - 1))
    return replace(found, scores=scores)
