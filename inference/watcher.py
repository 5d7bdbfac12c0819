"""Motion mode: keeps a list of everything in view, and looks again only where it may be out of date."""

import math

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, as_boxes, grown, intersections, share_inside, sides
from core.detections import Detections
from core.picture import Picture
from inference.looking import Sightings, look
from inference.model import Model
from inference.motion import Motion
from inference.regions import Planner, Region, cost
from inference.seams import reconcile
from inference.settings import Settings
from inference.stills import MOST_PLACES

SWEEP_SECONDS = 20.0  # Every place is looked at this often, changed or not.
SWEEP_TILE = 384
RECHECK_SECONDS = 3.0  # And every object at rest, this often.
WORTH_FOLLOWING = 0.12
TILING_PAYS = 0.75  # Packed regions that cost this share of the tiles save too little.


class Watcher:
    def __init__(self, model: Model, settings: Settings, planner: Planner) -> None:
        self.model, self.settings, self.planner = model, settings, planner
        self.looked_everywhere = False
        self._tiles = planner.tiled()
        self._slices = planner.tiled(SWEEP_TILE)
        self._known = Detections.empty()
        self._unfinished = as_boxes([])  # Fragments that want a wider look.
        self._time: float | None = None

    def step(self, picture: Picture, time: float, motion: Motion) -> Detections:
        known = self._known
        disturbed = (intersections(known.boxes, motion.boxes) > 0).any(axis=1)
        regions = self._plan(motion, disturbed, time)
        self._time, self.looked_everywhere = time, regions is self._tiles
        if not regions:
            return known
        sightings = look(self.model, picture, regions, self.planner.tile, self.settings)
        if not self.looked_everywhere:
            resting = known[~disturbed & ~self._in_plain_view(known.boxes, regions)]
            scales = np.array([level.scale for level in self.planner.levels], np.float32)
            carried = Sightings(resting, np.zeros(len(resting), bool), scales[self.planner.level_of(resting.boxes)])
            sightings = Sightings.joined([sightings, carried])
        self._known, fragments = reconcile(sightings, self.settings)
        unfinished = fragments.above(2 * WORTH_FOLLOWING).boxes
        self._unfinished = grown(unfinished, sides(unfinished).max(axis=1) / 4)
        return self._known

    def _plan(self, motion: Motion, disturbed: NDArray[np.bool_], time: float) -> list[Region]:
        if self._time is None or motion.everywhere or len(motion.boxes) > MOST_PLACES:
            return self._tiles
        known = self._known
        wanted = disturbed & (known.scores >= WORTH_FOLLOWING)
        if time // RECHECK_SECONDS != self._time // RECHECK_SECONDS:
            wanted |= known.scores >= self.model.card.confidence
        objects = known.boxes[wanted]
        regions = self.planner.around(np.concatenate([motion.boxes, self._unfinished]), objects)
        count = len(self._slices)
        last, now = (math.floor(moment * count / SWEEP_SECONDS) for moment in (self._time, time))
        regions += [self._slices[due % count] for due in range(last, min(now, last + count))]
        return self._tiles if cost(regions) > TILING_PAYS * cost(self._tiles) else regions

    def _in_plain_view(self, boxes: Boxes, regions: list[Region]) -> NDArray[np.bool_]:
        """Whole, clear of the region's edges and on its own level, so that not finding it means it has gone."""
        width, height = self.planner.size
        scales = np.array([region.scale for region in regions])
        views = as_boxes([region.box for region in regions])
        views = np.where(views == [0, 0, width, height], views, grown(views, -6 / scales))
        own_scales = np.array([level.scale for level in self.planner.levels])[self.planner.level_of(boxes)]
        return np.asarray(((share_inside(boxes, views) > 0.999) & (own_scales[:, None] == scales)).any(axis=1))
