"""Detection in one picture, with no memory of others."""

import numpy as np

from core.boxes import Boxes, as_boxes, grown, share_inside, sides
from core.detections import Detections
from core.picture import Picture
from inference.looking import Sightings, look
from inference.model import Model
from inference.regions import Planner, Region
from inference.seams import reconcile
from inference.settings import Mode, Settings

HOLDS = 0.3


def detect_still(model: Model, picture: Picture, settings: Settings) -> Detections:
    """A still has no motion, so every mode but `whole` is tiled."""
    planner = Planner(model.card, settings, picture.size)
    regions = planner.whole() if settings.mode is Mode.WHOLE else planner.tiled()
    return examine(model, picture, planner, regions, Detections.empty())


def detect_regions(model: Model, picture: Picture, places: Boxes, settings: Settings) -> Detections:
    """Look only around these boxes, or everywhere if that is cheaper."""
    planner = Planner(model.card, settings, picture.size)
    regions = planner.around(places, as_boxes([]))
    return examine(model, picture, planner, regions if planner.saves(regions) else planner.tiled(), Detections.empty())


def examine(
    model: Model,
    picture: Picture,
    planner: Planner,
    regions: list[Region],
    known: Detections,
    interest: Boxes | None = None,
) -> Detections:
    """The objects in some regions, reconciled with those known already.

    Whatever an edge cut gets a wider look, unless it lies away from the boxes of `interest`.
    """
    settings = planner.settings
    earlier = Sightings(known, np.zeros(len(known), bool), planner.scale_for(known.boxes))
    sightings = Sightings.joined([earlier, look(model, picture, regions, planner.tile, settings)])
    found, fragments = reconcile(sightings, settings)
    unfinished = fragments.above(model.card.confidence).boxes
    if interest is not None:
        unfinished = unfinished[share_inside(interest, unfinished).max(axis=0, initial=0) > HOLDS]
    if not len(unfinished):
        return found
    wider = planner.around(grown(unfinished, sides(unfinished).max(axis=1) / 3), as_boxes([]))
    return reconcile(Sightings.joined([sightings, look(model, picture, wider, planner.tile, settings)]), settings)[0]
