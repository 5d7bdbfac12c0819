"""Runs the network on regions of a picture, packed together, and reports in the picture's own pixels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, Floats, areas, as_boxes, centres, sides
from core.detections import Detections
from core.picture import Picture, resized
from inference.model import Model
from inference.packing import pack
from inference.regions import Region
from inference.settings import Settings
from inference.suppression import decode

TOUCHING = 2.5  # Canvas pixels between a box and its region's edge.


@dataclass(frozen=True)
class Sightings:
    """Detections before those of different regions are reconciled."""

    found: Detections
    cut: NDArray[np.bool_]  # The box runs into an edge of its region, so it may be part of something larger.
    scales: Floats

    @staticmethod
    def joined(parts: list["Sightings"]) -> "Sightings":
        return Sightings(
            Detections.joined([part.found for part in parts]),
            np.concatenate([np.zeros(0, bool), *(part.cut for part in parts)]),
            np.concatenate([np.zeros(0, np.float32), *(part.scales for part in parts)]),
        )


def look(model: Model, picture: Picture, regions: list[Region], tile: int, settings: Settings) -> Sightings:
    parts = []
    for sheet in pack([region.size for region in regions], tile):
        canvas = model.blank_canvas(sheet.width, sheet.height)
        slots = []
        for index, (x, y) in sheet.corners.items():
            region = regions[index]
            width, height = region.size
            canvas[y : y + height, x : x + width] = resized(picture.crop(*region.box), region.size)
            slots.append((x, y, x + width, y + height))
        found = decode(model.run(canvas), settings, model.card.confidence)
        parts.append(_unpacked(found, as_boxes(slots), [regions[index] for index in sheet.corners], picture))
    return Sightings.joined(parts)


def _unpacked(found: Detections, slots: Boxes, regions: list[Region], picture: Picture) -> Sightings:
    middles = centres(found.boxes)[:, None]
    rows, owners = np.nonzero(((middles >= slots[:, :2]) & (middles < slots[:, 2:])).all(axis=2))
    found, slots = found[rows], slots[owners]
    sources = as_boxes([region.box for region in regions])[owners]
    scales, smallest = np.array([(region.scale, region.smallest) for region in regions], np.float32)[owners].T

    inside = as_boxes(found.boxes.clip(np.tile(slots[:, :2], 2), np.tile(slots[:, 2:], 2)))
    inner_edges = sources != np.array([0, 0, *picture.size])
    cut = ((np.abs(inside - slots) < TOUCHING) & inner_edges).any(axis=1)
    boxes = (inside - np.tile(slots[:, :2], 2)) * np.tile(sides(sources) / sides(slots), 2) + np.tile(sources[:, :2], 2)
    # A box that lies mostly on its neighbours in the canvas shows nothing real.
    kept = (areas(inside) > 0.5 * areas(found.boxes)) & (sides(boxes).max(axis=1) >= smallest)
    return Sightings(found.with_boxes(boxes)[kept], cut[kept], scales[kept])
