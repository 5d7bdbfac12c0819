"""Motion mode: keeps a list of everything in view, and looks again only where it may be out of date."""

import math

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, as_boxes, grown, share_inside, touching
from core.detections import Detections
from core.picture import Picture
from inference.model import Model
from inference.motion import Motion
from inference.regions import Planner, Region
from inference.stills import examine

SWEEP_SECONDS = 60.0  # Every place is looked at this often, changed or not.
SWEEP_TILE = 384
RECHECK_SECONDS = 10.0  # And every object at rest, this often.
DISTURBED = 0.15  # The share of an object that must change before it is looked at again.
CLEAR_OF_EDGE = 4  # Canvas pixels.


class Watcher:
    def __init__(self, model: Model, planner: Planner) -> None:
        self.model, self.planner = model, planner
        self.looked_everywhere = False
        self._tiles = planner.tiled()
        self._slices = planner.tiled(SWEEP_TILE)
        self._known = Detections.empty()
        # Those known that were seen amid motion, and must be seen again without it.
        self._unsettled: NDArray[np.bool_] = np.zeros(0, bool)
        self._time: float | None = None

    def step(self, picture: Picture, time: float, motion: Motion) -> Detections:
        known = self._known
        disturbed = self._unsettled | (share_inside(known.boxes, motion.boxes).sum(axis=1) > DISTURBED)
        regions = self._plan(motion, disturbed, time)
        self._time, self.looked_everywhere = time, regions is self._tiles

        resting = known[~disturbed & (not self.looked_everywhere)]
        views = as_boxes([region.box for region in regions])
        glimpsed = touching(resting.boxes, views)
        elsewhere, carried = resting[~glimpsed], resting[glimpsed]
        carried = carried[~self._in_plain_view(carried.boxes, views, regions)]
        interest = None if self.looked_everywhere else np.concatenate([motion.boxes, known.boxes[disturbed]])
        found = examine(self.model, picture, self.planner, regions, carried, interest)

        self._known = Detections.joined([found, elsewhere])
        self._unsettled = touching(self._known.boxes, motion.boxes)
        self._unsettled &= ~np.isin(self._known.scores, resting.scores)  # Those carried keep their scores.
        return self._known

    def _plan(self, motion: Motion, disturbed: NDArray[np.bool_], time: float) -> list[Region]:
        if self._time is None or motion.everywhere:
            return self._tiles
        rechecking = time // RECHECK_SECONDS != self._time // RECHECK_SECONDS
        objects = self._known[disturbed | rechecking].above(self.model.card.confidence)
        regions = self.planner.around(motion.boxes, objects.boxes)
        count = len(self._slices)
        last, now = (math.floor(moment * count / SWEEP_SECONDS) for moment in (self._time, time))
        regions += [self._slices[due % count] for due in range(last, min(now, last + count))]
        return regions if self.planner.saves(regions) else self._tiles

    def _in_plain_view(self, boxes: Boxes, views: Boxes, regions: list[Region]) -> NDArray[np.bool_]:
        """Whole, clear of the region's edges and on its own level, so that not finding it means it has gone."""
        scales = np.array([region.scale for region in regions], np.float32)
        inner = np.where(views == [0, 0, *self.planner.size], views, grown(views, -CLEAR_OF_EDGE / scales))
        own_level = self.planner.scale_for(boxes)[:, None] == scales
        return np.asarray(((share_inside(boxes, inner) > 0.999) & own_level).any(axis=1))
