"""Detection in one picture, with no memory of others."""

from core.boxes import Boxes, as_boxes
from core.detections import Detections
from core.picture import Picture
from inference.looking import look
from inference.model import Model
from inference.regions import Planner, cost
from inference.seams import reconcile
from inference.settings import Mode, Settings

MOST_PLACES = 400  # Beyond this many, planning around each costs more than it saves.


def detect_still(model: Model, picture: Picture, settings: Settings) -> Detections:
    """A still has no motion, so every mode but `whole` is tiled."""
    planner = Planner(model.card, settings, picture.size)
    regions = planner.whole() if settings.mode is Mode.WHOLE else planner.tiled()
    return reconcile(look(model, picture, regions, planner.tile, settings), settings)[0]


def detect_regions(model: Model, picture: Picture, places: Boxes, settings: Settings) -> Detections:
    """Look only around these boxes, or everywhere if that is cheaper."""
    planner = Planner(model.card, settings, picture.size)
    regions = planner.tiled()
    if len(places) <= MOST_PLACES:
        regions = min(planner.around(places, as_boxes([])), regions, key=cost)
    return reconcile(look(model, picture, regions, planner.tile, settings), settings)[0]
