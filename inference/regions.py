"""Which rectangles of a picture to show the network, and how far shrunk.

A model knows objects only up to some size. Level 0 is the picture at the model's own scale, and each further level
shrinks it again, so that every object is a good size on one of them.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.boxes import Boxes, Floats, Size, areas, as_boxes, clipped, grown, sides
from inference.card import SIZE_STEP, Card
from inference.settings import Settings

LEVEL_STEP = 3
HANDOVER = 0.6  # The next level starts looking at this share of the largest object that a model knows.
LEAST_CONTEXT, MOST_CONTEXT = 8, 32  # Pixels around an object, on its level.
WASTE_WHEN_MERGING = 1.1
MOST_PLACES = 600  # Beyond this many, planning around each costs more than it saves.
TILING_PAYS = 0.75  # Packed regions that cost this share of the tiles save too little.


@dataclass(frozen=True, slots=True)
class Region:
    box: tuple[int, int, int, int]
    scale: float = 1.0
    smallest: float = 0.0  # Longer side in picture pixels. Smaller objects are left to a finer level.

    @property
    def size(self) -> Size:
        """On the canvas."""
        x1, y1, x2, y2 = self.box
        return max(1, round((x2 - x1) * self.scale)), max(1, round((y2 - y1) * self.scale))


def _cost(regions: list[Region]) -> int:
    return sum(math.prod(region.size) for region in regions)


class Planner:
    """Plans regions for one model on pictures of one size."""

    def __init__(self, card: Card, settings: Settings, size: Size) -> None:
        self.size, self.settings = size, settings
        self.tile = min(card.input_size) if card.input_size else max(SIZE_STEP, settings.tile // SIZE_STEP * SIZE_STEP)
        self.largest = min(card.largest_object, self.tile)
        self.levels = self._levels(card.scale)

    def whole(self) -> list[Region]:
        return self._cover(self._levels(min(self.levels[0].scale, self.tile / max(self.size))), self.tile)

    def tiled(self, tile: int | None = None) -> list[Region]:
        return self._cover(self.levels, min(tile or self.tile, self.tile))

    def saves(self, regions: list[Region]) -> bool:
        """Whether looking at these is worth it, against looking at everything."""
        return _cost(regions) < TILING_PAYS * self._tiled_cost

    def scale_for(self, boxes: Boxes) -> Floats:
        """That of the finest level on which each object is no larger than the model knows."""
        scales = np.array([level.scale for level in self.levels], np.float32)
        return np.asarray(scales[np.searchsorted(self.largest / scales[:-1], sides(boxes).max(axis=1))])

    def around(self, unknown: Boxes, objects: Boxes) -> list[Region]:
        """Regions for places that may hold anything, and for objects whose size is known."""
        if len(unknown) + len(objects) > MOST_PLACES:
            return self.tiled()
        regions = []
        object_scales = self.scale_for(objects)
        for level in self.levels:
            # Only part of something may have moved, so a place is shown on a level early, and generously.
            places = unknown[sides(unknown).max(axis=1) >= level.smallest * 0.75]
            seeds = np.concatenate([places, objects[object_scales == np.float32(level.scale)]])
            context = np.clip(sides(seeds).max(axis=1) * level.scale * 0.15, LEAST_CONTEXT, MOST_CONTEXT) / level.scale
            for x1, y1, x2, y2 in merged(clipped(grown(seeds, context), self.size)).tolist():
                if x2 > x1 and y2 > y1:
                    box = (int(x1), int(y1), math.ceil(x2), math.ceil(y2))
                    regions += self._tiles(Region(box, level.scale, level.smallest), self.tile)
        return regions

    @cached_property
    def _tiled_cost(self) -> int:
        return _cost(self.tiled())

    def _levels(self, scale: float) -> list[Region]:
        everything = (0, 0, *self.size)
        coarsest = self.largest * 1.15 / max(self.size)
        levels = [Region(everything, scale)]
        while scale > coarsest * 1.5:
            smallest, scale = HANDOVER * self.largest / scale, max(coarsest, scale / LEVEL_STEP)
            levels.append(Region(everything, scale, smallest))
        return levels

    def _cover(self, levels: list[Region], tile: int) -> list[Region]:
        return [part for level in levels for part in self._tiles(level, tile)]

    def _tiles(self, region: Region, tile: int) -> list[Region]:
        x1, y1, x2, y2 = region.box
        return [
            Region((left, top, right, bottom), region.scale, region.smallest)
            for top, bottom in self._spans(y1, y2, tile, region.scale)
            for left, right in self._spans(x1, x2, tile, region.scale)
        ]

    def _spans(self, start: int, stop: int, tile: int, scale: float) -> list[tuple[int, int]]:
        """As few and as short as the overlap allows, evenly spread."""
        length, overlap = round((stop - start) * scale), self.settings.overlap * tile
        if length <= tile:
            return [(start, stop)]
        count = math.ceil((length - overlap) / (tile - overlap))
        span = int(min(tile, math.ceil((length + (count - 1) * overlap) / count / SIZE_STEP) * SIZE_STEP) / scale)
        firsts = np.linspace(start, stop - span, count).round().astype(int).tolist()
        return [(first, first + span) for first in firsts]


def merged(boxes: Boxes) -> Boxes:
    """Join boxes wherever one rectangle around a pair costs hardly more than the two apart."""
    while len(boxes) > 1:
        lows, highs = np.minimum(boxes[:, None, :2], boxes[:, :2]), np.maximum(boxes[:, None, 2:], boxes[:, 2:])
        waste = (highs - lows).prod(axis=2) / np.maximum(areas(boxes)[:, None] + areas(boxes), 1e-9)
        np.fill_diagonal(waste, np.inf)
        own, partner = np.arange(len(boxes)), waste.argmin(axis=1)
        joining = (waste[own, partner] <= WASTE_WHEN_MERGING) & (partner[partner] == own)
        if not joining.any():
            break
        unions = np.hstack([lows[own, partner], highs[own, partner]])
        boxes = as_boxes(np.concatenate([boxes[~joining], unions[joining & (own < partner)]]))
    return boxes
