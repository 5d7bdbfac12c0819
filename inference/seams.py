"""Makes one list of objects from what overlapping regions and levels saw."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, areas, as_boxes, share_inside
from core.detections import Detections
from inference.looking import Sightings
from inference.settings import Settings
from inference.suppression import suppress

CONTAINED = 0.7
LONE_FRAGMENT_WEIGHT = 0.5
LEAST_PART = 0.08  # A box smaller than this share of one that holds it is an object of its own.


def reconcile(sightings: Sightings, settings: Settings) -> tuple[Detections, Detections]:
    """The objects, and those among them that nothing saw whole."""
    found, cut = sightings.found, sightings.cut
    whole = found[~cut & ~_parts_of_larger(sightings)]
    fragments = found[cut]
    holders = (share_inside(fragments.boxes, whole.boxes) > CONTAINED) & (fragments.classes[:, None] == whole.classes)
    fragments = fragments[~(holders & (whole.scores > 0.5 * fragments.scores[:, None])).any(axis=1)]
    mended, lone = _mended(fragments)
    doubted = replace(lone, scores=lone.scores * np.float32(LONE_FRAGMENT_WEIGHT)).above(settings.floor)
    return suppress(Detections.joined([whole, mended, doubted]), settings), Detections.joined([mended, lone])


def _parts_of_larger(sightings: Sightings) -> NDArray[np.bool_]:
    """A fine level sees only the head and chest of what a coarser level sees whole, and is less sure of it."""
    found, scales = sightings.found, sightings.scales
    coarse = (scales < scales.max(initial=0)) & ~sightings.cut
    larger = found[coarse]
    is_part = (
        (share_inside(found.boxes, larger.boxes) > 0.85)
        & (areas(found.boxes)[:, None] > LEAST_PART * areas(larger.boxes))
        & (scales[:, None] > scales[coarse])
        & (found.classes[:, None] == larger.classes)
        & (found.scores[:, None] < larger.scores)
    )
    return np.asarray(is_part.any(axis=1))


def _mended(fragments: Detections) -> tuple[Detections, Detections]:
    """Grow each fragment, strongest first, by those that continue it. Returns the grown and the lone ones."""
    fragments = fragments[np.argsort(-fragments.scores, kind="stable")]
    boxes = fragments.boxes.copy()
    free = np.ones(len(fragments), bool)
    grew, lone = ~free, ~free
    for index in range(len(fragments)):
        if not free[index]:
            continue
        free[index] = False
        alike = (fragments.classes == fragments.classes[index]) & (fragments.scores > 0.3 * fragments.scores[index])
        while (joining := free & alike & _continuing(boxes[index : index + 1], boxes)).any():
            parts = np.vstack([boxes[index], boxes[joining]])
            boxes[index] = as_boxes([*parts[:, :2].min(axis=0), *parts[:, 2:].max(axis=0)])
            free &= ~joining
            grew[index] = True
        lone[index] = not grew[index]
    return fragments.with_boxes(boxes)[grew], fragments[lone]


def _continuing(box: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """Two halves of one object meet, and agree on their extent along the seam."""
    shared = np.minimum(box[:, 2:], others[:, 2:]) - np.maximum(box[:, :2], others[:, :2])
    spanned = np.maximum(box[:, 2:], others[:, 2:]) - np.minimum(box[:, :2], others[:, :2])
    return np.asarray((shared.min(axis=1) > -4) & (shared > 0.6 * spanned).any(axis=1))
