"""A model as a teacher: shown a picture enlarged, a tile at a time.

Crops are not packed together as they are for the small networks. DETR reads its whole input as one scene.
"""

import math
import time
from typing import Protocol

import cv2
import numpy as np

from core.boxes import Boxes, Floats, Size, as_boxes, clipped, grown, share_inside, sides
from core.detections import Detections
from core.picture import Pixels, resized
from inference.card import Card
from inference.looking import TOUCHING, Sightings
from inference.model import Model
from inference.regions import Planner, Region
from inference.seams import reconcile
from inference.settings import Settings
from inference.suppression import decode
from training.teaching.syllabus import Syllabus

TILE = 800
CONTEXT = 16  # Pixels, as the teacher sees them, that a tile must show around a place.
SURE = 0.5
# DETR gives each object one box, so boxes that overlap are mostly people who do.
SET_SETTINGS, DENSE_SETTINGS = Settings(tile=TILE, floor=0.1, iou=0.7), Settings(tile=TILE, floor=0.1)


class Detector(Protocol):
    card: Card

    def blank_canvas(self, width: int, height: int) -> Pixels: ...

    def run(self, canvas: Pixels) -> Floats: ...


class Teacher:
    """Its scores are rescaled so that SURE is the model's own default confidence, whatever the model."""

    def __init__(self, model: Detector, name: str, lessons: Syllabus) -> None:
        self.name, self.classes = name, tuple(lessons)
        card = model.card
        self.good_size = max(32.0, 0.15 * card.largest_object) / card.scale  # A longer side that it sees well.
        self._model = model
        self._settings = DENSE_SETTINGS if isinstance(model, Model) else SET_SETTINGS
        self._merge = np.array([np.isin(model.card.classes, sources) for sources in lessons.values()], np.float32)
        self._exponent = math.log(SURE) / math.log(np.clip(model.card.confidence, 0.05, 0.95))
        self._paces: list[float] = []

    def fitting_zoom(self, size: Size) -> float:
        """At which the whole picture is one tile."""
        return min(self._model.card.input_size or (TILE,)) / max(size)

    def regions(self, size: Size, zoom: float, places: Boxes | None = None) -> list[Region]:
        """Tiles over the whole picture, or just enough of them to show these places. Large objects get coarser ones."""
        enlarged = max(1, int(size[0] * zoom)), max(1, int(size[1] * zoom))
        tiles = Planner(self._model.card, self._settings, enlarged).tiled()
        if places is not None:
            tiles = _showing(tiles, clipped(grown(as_boxes(places * zoom), CONTEXT), enlarged))
        factors = np.tile(np.divide(size, enlarged), 2)
        corners = [(factors * tile.box).round().astype(int).tolist() for tile in tiles]
        return [
            Region((x1, y1, x2, y2), _within(tile.size, (x2 - x1, y2 - y1)), tile.smallest / zoom)
            for tile, (x1, y1, x2, y2) in zip(tiles, corners, strict=True)
            if x2 > x1 and y2 > y1
        ]

    def seconds_for(self, regions: list[Region]) -> float:
        """Judged by the tiles that it has seen so far."""
        return sum(math.prod(region.size) for region in regions) * float(np.median(self._paces or [0]))

    def look(self, rgb: Pixels, regions: list[Region], mirrored: bool = False) -> Detections:
        """A mirrored look makes other mistakes, which is what a second opinion needs."""
        sightings = Sightings.joined([self._sight(rgb, region, mirrored) for region in regions])
        return reconcile(sightings, self._settings)[0]

    def _sight(self, rgb: Pixels, region: Region, mirrored: bool) -> Sightings:
        began = time.monotonic()
        (x1, y1, x2, y2), (width, height) = region.box, region.size
        crop = rgb[y1:y2, x1:x2]
        view = (
            cv2.resize(crop, region.size, interpolation=cv2.INTER_CUBIC)
            if region.scale > 1
            else resized(crop, region.size)
        )
        canvas = self._model.blank_canvas(width, height)
        canvas[:height, :width] = view[:, ::-1] if mirrored else view
        found = self._objects(self._model.run(canvas))
        seen = clipped(found.boxes, region.size)
        if mirrored:
            seen[:, [0, 2]] = width - seen[:, [2, 0]]
        self._paces.append((time.monotonic() - began) / (width * height))

        inner_edges = np.not_equal(region.box, (0, 0, *rgb.shape[1::-1]))
        cut = ((np.abs(seen - (0, 0, width, height)) < TOUCHING) & inner_edges).any(axis=1)
        boxes = as_boxes(seen * np.tile([(x2 - x1) / width, (y2 - y1) / height], 2) + (x1, y1, x1, y1))
        kept = (sides(boxes).min(axis=1) >= 1) & (sides(boxes).max(axis=1) >= region.smallest)
        # Tiles of one level differ in scale by their rounding, and reconciling tells levels apart by scale.
        level = np.full(kept.sum(), 1 / (1 + region.smallest), np.float32)
        return Sightings(found.with_boxes(boxes)[kept], cut[kept], level)

    def _objects(self, predictions: Floats) -> Detections:
        scores = (self._merge @ predictions[4:]).clip(0, 1) ** self._exponent
        if isinstance(self._model, Model):
            best = scores * (scores == scores.max(axis=0))  # A runner-up would get a track, and a label, of its own.
            return decode(np.vstack([predictions[:4], best]), self._settings)
        middles, halves = predictions[:2].T, predictions[2:4].T / 2
        found = Detections.of(
            np.hstack([middles - halves, middles + halves]), scores.max(axis=0), scores.argmax(axis=0)
        )
        return found.above(self._settings.floor)


def _within(room: Size, size: Size) -> float:
    return min(room[0] / size[0], room[1] / size[1])


def _showing(tiles: list[Region], places: Boxes) -> list[Region]:
    """On each level, few tiles that hold each place whole, and all that touch a place which none holds."""
    chosen: list[Region] = []
    for smallest in {tile.smallest for tile in tiles}:
        level = [tile for tile in tiles if tile.smallest == smallest]
        shares = share_inside(places[sides(places).max(axis=1) >= smallest], as_boxes([tile.box for tile in level]))
        holds = shares > 0.999
        taken = np.asarray((shares[~holds.any(axis=1)] > 0).any(axis=0))
        while (waiting := holds[~holds[:, taken].any(axis=1)]).any():
            taken[waiting.sum(axis=0).argmax()] = True
        chosen += [tile for tile, wanted in zip(level, taken, strict=True) if wanted]
    return chosen
