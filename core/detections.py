"""What a model found in one picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.boxes import Boxes, Floats, as_boxes

NO_TRACK = -1


@dataclass(frozen=True, slots=True, eq=False)
class Detections:
    """Parallel arrays. `classes` index the model's class names; `tracks` hold ids from 1, or NO_TRACK."""

    boxes: Boxes
    scores: Floats
    classes: NDArray[np.int32]
    tracks: NDArray[np.int32]

    @staticmethod
    def of(boxes: ArrayLike, scores: ArrayLike, classes: ArrayLike, tracks: ArrayLike | None = None) -> "Detections":
        corners = as_boxes(boxes)
        count = len(corners)
        return Detections(
            corners,
            np.asarray(scores, np.float32).reshape(count),
            np.asarray(classes, np.int32).reshape(count),
            np.full(count, NO_TRACK, np.int32) if tracks is None else np.asarray(tracks, np.int32).reshape(count),
        )

    @staticmethod
    def empty() -> "Detections":
        return Detections.of([], [], [])

    @staticmethod
    def joined(parts: Sequence["Detections"]) -> "Detections":
        if not parts:
            return Detections.empty()
        return Detections(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.classes for part in parts]),
            np.concatenate([part.tracks for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: NDArray[Any] | slice) -> "Detections":
        return Detections(self.boxes[which], self.scores[which], self.classes[which], self.tracks[which])

    def with_boxes(self, boxes: ArrayLike) -> "Detections":
        return replace(self, boxes=as_boxes(boxes))

    def above(self, confidence: float) -> "Detections":
        return self[self.scores >= confidence]
