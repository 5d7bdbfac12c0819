"""Pairs a picture's detections with its labels by COCO's rule, to say which are hits, false alarms and misses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.boxes import Floats, iou, share_inside
from core.detections import Detections
from inference.coco import Truth

LEAST_OVERLAP = 0.5
UNPAIRED = -1


@dataclass(frozen=True)
class Matching:
    """Stronger detections choose first, so one matching holds for every confidence."""

    truth: Truth
    found: Detections  # Strongest first, without those that count neither way.
    partners: NDArray[np.int64]  # For each detection, the index of its label, or UNPAIRED.

    @property
    def hits(self) -> NDArray[np.bool_]:
        return np.not_equal(self.partners, UNPAIRED)

    def above(self, confidence: float) -> "Matching":
        shown = self.found.scores >= confidence
        return Matching(self.truth, self.found[shown], self.partners[shown])

    @property
    def missed(self) -> NDArray[np.bool_]:
        """For each label."""
        missed = self.truth.counted.copy()
        missed[self.partners[self.hits]] = False
        return missed

    def confusions(self) -> NDArray[np.int64]:
        """As `partners`, with false alarms also paired with the missed objects of other classes that they lie on."""
        overlaps = iou(self.found.boxes, self.truth.boxes) * ~self.hits[:, None] * self.missed
        return np.where(self.hits, self.partners, _pair(overlaps))


def match(truth: Truth, found: Detections) -> Matching:
    found = found[np.argsort(-found.scores, kind="stable")]
    overlaps = iou(found.boxes, truth.boxes) * (found.classes[:, None] == truth.classes)
    partners = _pair(overlaps * truth.counted)
    spare = partners == UNPAIRED
    excused = _pair(overlaps * ~truth.counted * spare[:, None]) != UNPAIRED
    for class_id in np.unique(found.classes).tolist() if len(truth.ignored) else ():
        these = spare & (found.classes == class_id)
        excused[these] |= (share_inside(found.boxes[these], truth.ignored_for(class_id)) >= LEAST_OVERLAP).any(axis=1)
    return Matching(truth, found[~excused], partners[~excused])


def _pair(overlaps: Floats) -> NDArray[np.int64]:
    """Each row in turn takes the free column that it overlaps most; of equals the last, as COCO does."""
    partners = np.full(len(overlaps), UNPAIRED, np.int64)
    free = np.ones(overlaps.shape[1], bool)
    for row in np.flatnonzero((overlaps >= LEAST_OVERLAP).any(axis=1)):
        offers = overlaps[row] * free
        best = len(offers) - 1 - int(offers[::-1].argmax())
        if offers[best] >= LEAST_OVERLAP:
            partners[row], free[best] = best, False
    return partners
