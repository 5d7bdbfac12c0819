"""Gives each object one id for as long as it is in view, in the manner of ByteTrack.

Confident detections are matched first, and weak ones may only continue a track. Time is in seconds, so frames may be
skipped. A small object can move its own width between looks, so matching goes by distance as well as by overlap.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from core.boxes import Boxes, Floats, as_boxes, centres, iou, paired_iou, share_inside, sides
from core.detections import NO_TRACK, Detections

PATIENCE_SECONDS = 3.0
WEAKEST = 0.1
DOUBLE = 0.25  # IoU
STARTING_MARGIN = 1.1  # Or a sign that hovers at the confidence would be given id after id.
SCORE_GAIN = 0.35
# Spreads, in lengths of the object's longer side.
POSITION_ERROR = 0.08
STARTING_SPEED = 1.2  # A second.
ACCELERATION = 0.35
GATE = 3.5  # Standard deviations.
UNMATCHED_COST = 10.0

TRACK = np.dtype(
    [
        ("id", np.int32),
        ("label", np.int32),
        ("score", np.float32),
        ("seen", np.float64),
        ("hits", np.int32),
        ("centre", np.float32, 2),
        ("velocity", np.float32, 2),
        ("size", np.float32, 2),
        ("variance", np.float32, 3),  # Of position, between position and velocity, and of velocity.
    ]
)
Pairs = tuple[NDArray[np.int64], NDArray[np.int64]]


class Tracker:
    def __init__(self, confidence: float, wary: bool = False) -> None:
        """Detections that score at least `confidence` start tracks; if `wary`, only those that are clearly new."""
        self._confidence, self._wary = confidence, wary
        self._tracks = np.zeros(0, TRACK)
        self._next_id = 1
        self._time: float | None = None

    def expected(self, found: Detections, seconds: float) -> Boxes:
        """Where the latest objects should be so much later."""
        velocities = (found.tracks[:, None] == self._tracks["id"]) @ self._tracks["velocity"]
        return as_boxes(found.boxes + np.tile(velocities, 2) * seconds)

    def step(self, found: Detections, time: float) -> Detections:
        """The same detections, with ids, and with scores steadied by each track's past. Any with ids keep them."""
        previous = time if self._time is None else self._time
        self._time = time
        seen = self._tracks["seen"]
        patience = np.minimum(PATIENCE_SECONDS, 0.3 * self._tracks["hits"])  # A flicker is soon forgotten.
        self._tracks = self._tracks[(time - seen <= patience) | (seen == previous)]
        self._predict(abs(time - previous))

        named = self._tracks["id"][:, None] == found.tracks
        free, unnamed = ~named.any(axis=1), found.tracks == NO_TRACK
        strong = unnamed & (found.scores >= self._confidence)
        weak = unnamed & ~strong & (found.scores >= min(WEAKEST, self._confidence / 3))
        rows, columns = self._match(np.flatnonzero(free), found, np.flatnonzero(strong), least_overlap=-1)
        recent = free & ((time - self._tracks["seen"] <= 1) | (self._tracks["seen"] == previous))
        recent[rows] = False
        continued = self._match(np.flatnonzero(recent), found, np.flatnonzero(weak), least_overlap=0.35)
        rows, columns = np.hstack([(rows, columns), continued, np.nonzero(named)])
        self._correct(rows, found[columns], time)

        ids, scores = found.tracks.copy(), found.scores.copy()
        ids[columns], scores[columns] = self._tracks["id"][rows], self._tracks["score"][rows]
        strong[columns] = False
        if self._wary:
            strong[strong] = self._newcomers(found[strong], found[columns])
        ids[strong] = self._start(found[strong], time)
        return replace(found, tracks=ids, scores=scores)

    def _newcomers(self, found: Detections, tracked: Detections) -> NDArray[np.bool_]:
        """Not a second box on someone who has a track already, nor one around two of them."""
        doubles = (iou(found.boxes, tracked.boxes) > DOUBLE) & (found.classes[:, None] == tracked.classes)
        return np.asarray(~doubles.any(axis=1) & (found.scores >= STARTING_MARGIN * self._confidence))

    def _predict(self, seconds: float) -> None:
        tracks = self._tracks
        tracks["centre"] += tracks["velocity"] * seconds
        position, both, velocity = tracks["variance"].T
        push = ACCELERATION**2 * seconds
        position += seconds * (2 * both + seconds * velocity) + push * seconds**2 / 3
        both += seconds * velocity + push * seconds / 2
        velocity += push

    def _match(
        self, rows: NDArray[np.int64], found: Detections, columns: NDArray[np.int64], least_overlap: float
    ) -> Pairs:
        tracks, found = self._tracks[rows], found[columns]
        if not len(tracks) or not len(found):
            return rows[:0], columns[:0]
        middles = centres(found.boxes)
        apart = np.square(middles[:, 0] - tracks["centre"][:, :1]) + np.square(middles[:, 1] - tracks["centre"][:, 1:])
        apart /= np.square(tracks["size"].max(axis=1, keepdims=True))
        spread = tracks["variance"][:, :1] + POSITION_ERROR**2
        # Only neighbours are weighed, so a crowd costs little more for each person than a pair does.
        near = np.nonzero(apart < np.maximum(GATE**2 * spread, 0.25))
        gains = np.zeros(apart.shape, np.float32)
        gains[near] = _gains(tracks[near[0]], found[near[1]], apart[near], least_overlap)
        chosen_rows, chosen_columns = linear_sum_assignment(gains, maximize=True)
        real = gains[chosen_rows, chosen_columns] > 0
        return rows[chosen_rows[real]], columns[chosen_columns[real]]

    def _correct(self, rows: NDArray[np.int64], found: Detections, time: float) -> None:
        tracks = self._tracks[rows]
        position, both, _ = tracks["variance"].T.copy()
        # The box around two people who cross says little about where either is going.
        total = position + np.square(POSITION_ERROR * (1 + 4 * self._hidden_share(rows)))
        surprise = centres(found.boxes) - tracks["centre"]
        tracks["centre"] += (position / total)[:, None] * surprise
        tracks["velocity"] += (both / total)[:, None] * surprise
        tracks["variance"] -= np.stack([position * position, position * both, both * both], 1) / total[:, None]
        tracks["size"] += 0.4 * (np.maximum(sides(found.boxes), 1) - tracks["size"])
        tracks["label"] = np.where(found.scores > tracks["score"], found.classes, tracks["label"])
        tracks["score"] += SCORE_GAIN * (found.scores - tracks["score"])
        tracks["seen"] = time
        tracks["hits"] += 1
        self._tracks[rows] = tracks

    def _hidden_share(self, rows: NDArray[np.int64]) -> Floats:
        boxes = _boxes(self._tracks)
        shares = share_inside(boxes[rows], boxes) * (self._tracks["label"][rows, None] == self._tracks["label"])
        shares[np.arange(len(rows)), rows] = 0
        hidden: Floats = shares.max(axis=1, initial=0)
        return hidden

    def _start(self, found: Detections, time: float) -> NDArray[np.int32]:
        tracks = np.zeros(len(found), TRACK)
        tracks["id"] = np.arange(self._next_id, self._next_id + len(found))
        tracks["label"], tracks["score"], tracks["seen"], tracks["hits"] = found.classes, found.scores, time, 1
        tracks["centre"], tracks["size"] = centres(found.boxes), np.maximum(sides(found.boxes), 1)
        tracks["variance"] = (POSITION_ERROR**2, 0, STARTING_SPEED**2)
        self._next_id += len(found)
        self._tracks = np.concatenate([self._tracks, tracks])
        return np.asarray(tracks["id"], np.int32)


def _gains(tracks: NDArray[np.void], found: Detections, apart: Floats, least_overlap: float) -> Floats:
    """How well each track fits the detection in the same row; 0 if it cannot be the same object."""
    overlap = paired_iou(_boxes(tracks), found.boxes)
    spread = tracks["variance"][:, 0] + POSITION_ERROR**2
    distance = apart / spread
    resize = np.abs(np.log(np.maximum(sides(found.boxes), 1) / tracks["size"]))
    alike = tracks["label"] == found.classes
    plausible = (distance < GATE**2) & (resize.min(axis=1) < 0.5) & (resize.max(axis=1) < 1)
    allowed = (overlap > least_overlap) & np.where(alike, plausible | (overlap > 0.3), overlap > 0.6)
    # A negative log likelihood, so that a track that is sure of its place wins over one that has been lost.
    cost = np.minimum(distance, GATE**2) / 2 + np.log(spread / POSITION_ERROR**2) + 2 * resize.sum(axis=1)
    cost += 2 * (1 - overlap) + 2 * ~alike - 2 * found.scores
    return np.where(allowed, np.maximum(UNMATCHED_COST - cost, 1e-3), 0).astype(np.float32)


def _boxes(tracks: NDArray[np.void]) -> Boxes:
    return as_boxes(np.hstack([tracks["centre"] - tracks["size"] / 2, tracks["centre"] + tracks["size"] / 2]))
