"""From a network's many candidates to one box for each object."""

import cv2
import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, Floats, centres, iou, sides
from core.detections import Detections
from inference.settings import Settings, Suppression

MOST_CANDIDATES = 4000  # Of one pass of the network; the weakest are dropped beyond this.
WORTH_VOTING = 0.15
RUNNER_UP_WEIGHT = 0.4
SAME_BOX = 0.7  # IoU. A rider and the bicycle overlap less.


def decode(predictions: Floats, settings: Settings, confidence: float = 1.0) -> Detections:
    """The objects in one picture's (4 + classes, candidates) output. Runner-up classes score under `confidence`."""
    best = predictions[4:].max(axis=0)
    likely, best = predictions[:, best >= settings.floor], best[best >= settings.floor]
    classes, picked = np.nonzero(likely[4:] >= settings.floor)
    scores = likely[4 + classes, picked]
    # What is probably a car may be a van. That is reported too, but too weakly to show as a second object.
    weight = min(RUNNER_UP_WEIGHT, max(confidence - settings.floor, 0))
    scores = np.where(scores < best[picked], settings.floor + (scores - settings.floor) * weight, scores)
    if len(picked) > MOST_CANDIDATES:
        strongest = np.argpartition(-scores, MOST_CANDIDATES)[:MOST_CANDIDATES]
        classes, picked, scores = classes[strongest], picked[strongest], scores[strongest]
    rows = likely[:4, picked].T
    boxes = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
    candidates = Detections.of(boxes, scores, classes)
    return _voted(suppress(candidates, settings), candidates)


def suppress(found: Detections, settings: Settings) -> Detections:
    """Drop each box that overlaps a stronger one of its class. The rest come strongest first."""
    if not len(found):
        return found
    if settings.suppression is Suppression.DIOU:
        return found[_survivors_by_distance(found, settings.iou)]
    rectangles = np.hstack([found.boxes[:, :2], sides(found.boxes)]).astype(np.float64)
    kept = cv2.dnn.NMSBoxesBatched(rectangles, found.scores, found.classes, 0, settings.iou)  # type: ignore[arg-type]
    return found[np.asarray(kept, np.int64)]


def without_runners_up(found: Detections) -> Detections:
    """Drop each box that repeats a stronger one under another class."""
    repeats = (iou(found.boxes, found.boxes) > SAME_BOX) & (found.classes[:, None] != found.classes)
    return found[~(repeats & (found.scores[:, None] < found.scores)).any(axis=1)]


def _survivors_by_distance(found: Detections, threshold: float) -> NDArray[np.int64]:
    waiting = np.argsort(-found.scores, kind="stable")
    kept = []
    while len(waiting):
        best, waiting = waiting[0], waiting[1:]
        kept.append(best)
        overlap = _distance_iou(found.boxes[best : best + 1], found.boxes[waiting])
        waiting = waiting[(overlap <= threshold) | (found.classes[waiting] != found.classes[best])]
    return np.array(kept, np.int64)


def _distance_iou(box: Boxes, others: Boxes) -> Floats:
    apart = np.square(centres(others) - centres(box)).sum(axis=1)
    diagonal = np.square(np.maximum(others[:, 2:], box[:, 2:]) - np.minimum(others[:, :2], box[:, :2])).sum(axis=1)
    overlap: Floats = iou(box, others)[0] - apart / np.maximum(diagonal, 1e-9)
    return overlap


def _voted(kept: Detections, candidates: Detections) -> Detections:
    """Average each box with the candidates that agree with it: one pixel is much of a small object."""
    strong, candidates = kept.above(WORTH_VOTING), candidates.above(WORTH_VOTING / 2)
    agreeing = (iou(strong.boxes, candidates.boxes) > 0.6) & (strong.classes[:, None] == candidates.classes)
    weights = agreeing * candidates.scores**2
    totals = weights.sum(axis=1, keepdims=True)
    voted = np.where(totals > 0, weights @ candidates.boxes / np.maximum(totals, 1e-12), strong.boxes)
    return kept.with_boxes(np.concatenate([voted, kept.boxes[len(strong) :]]))
