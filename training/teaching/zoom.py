"""How far to enlarge a picture for the teacher."""

import math
from collections.abc import Sequence

import numpy as np

from core.boxes import Boxes, Size, as_boxes, share_inside, sides
from core.picture import Still
from inference.regions import Region
from training.teaching.scenery import Scenery
from training.teaching.teacher import SURE, Teacher

MOST_ZOOM = 4.0
SMALL_OBJECT = 24  # Pixels; what a camera is taken to see until the survey shows otherwise.
SURVEYED_VIEWS = 3
FULL_LOOK_SHARE, USUAL_LOOK_SHARE = 1 / 6, 1 / 15  # Of the time for labelling.
STILL_PIXELS = 4e6  # What one image may cost while someone waits for its proposals.


def surveyed_zoom(teacher: Teacher, scenery: Scenery, views: Sequence[Still]) -> float:
    """Look at the busiest views, whole and in one close-up each, and size the zoom to the smaller things that pass."""
    size = scenery.picture.size
    fitting, close = min(teacher.fitting_zoom(size), MOST_ZOOM), min(teacher.good_size / SMALL_OBJECT, MOST_ZOOM)
    changes = [(view, _changes(scenery, view)) for view in views if view.size == size]
    lengths = []
    for view, places in sorted(changes, key=lambda pair: -len(pair[1]))[:SURVEYED_VIEWS]:
        looks = [teacher.regions(size, fitting)]
        if close > 1.3 * fitting:
            looks.append([_busiest(teacher.regions(size, close), places)])
        for regions in looks:
            boxes = teacher.look(view.rgb, regions).above(SURE).boxes
            lengths += sides(boxes[~scenery.holds(view, boxes)]).max(axis=1).tolist()
    if not lengths:
        return max(close, fitting)
    small, usual = np.percentile(lengths, [20, 50])
    # A shrunken crowd runs together, so only what is very large is shown below its own size.
    wanted = max(teacher.good_size / small, min(1.0, 2.5 * teacher.good_size / usual))
    return float(np.clip(wanted, fitting, MOST_ZOOM))


def affordable_zoom(teacher: Teacher, scenery: Scenery, views: Sequence[Still], zoom: float, seconds: float) -> float:
    """`zoom`, or as near to it as leaves time for enough frames."""
    size = scenery.picture.size
    changes = [scenery.changes(view) for view in views]
    while zoom > teacher.fitting_zoom(size):
        usual = np.mean([teacher.seconds_for(teacher.regions(size, zoom, places)) for places in changes])
        full = teacher.seconds_for(teacher.regions(size, zoom))
        if full <= FULL_LOOK_SHARE * seconds and usual <= USUAL_LOOK_SHARE * seconds:
            break
        zoom = max(0.85 * zoom, teacher.fitting_zoom(size))
    return zoom


def still_zoom(teacher: Teacher, size: Size) -> float:
    """For a lone image, where no motion says what to expect."""
    fitting = teacher.fitting_zoom(size)
    close = min(teacher.good_size / SMALL_OBJECT, math.sqrt(STILL_PIXELS / math.prod(size)))
    return close if close > 1.5 * fitting else min(fitting, MOST_ZOOM)


def _changes(scenery: Scenery, view: Still) -> Boxes:
    places = scenery.changes(view)
    return as_boxes([]) if places is None else places


def _busiest(tiles: list[Region], places: Boxes) -> Region:
    finest = [tile for tile in tiles if not tile.smallest]
    counts = (share_inside(places, as_boxes([tile.box for tile in finest])) > 0.9).sum(axis=0)
    return finest[int(counts.argmax()) if counts.any() else len(finest) // 2]
