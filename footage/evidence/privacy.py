"""Blurring everyone but the chosen people."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from core.boxes import Boxes, as_boxes, clipped, grown, iou, sides
from core.picture import Pixels, resized
from footage.trail import PEOPLE, Trail
from footage.video import Frame
from inference.model import Model
from inference.settings import Settings
from inference.stream import StreamDetector

FAINTEST = 0.1  # A false alarm here costs only a blurred patch.
HOLD_SECONDS = 0.5
CELLS = 4  # across the shorter side of a blurred box


class Blurrer:
    """Covers what the model finds now, whatever moves, and the scan's other tracks: any one of them can miss."""

    def __init__(self, model: Model, chosen: Sequence[Trail], others: Sequence[Trail]) -> None:
        self._detector = StreamDetector(model, Settings())
        self._chosen, self._others = chosen, others
        self._held: deque[tuple[float, Boxes]] = deque()

    def apply(self, frame: Frame) -> Pixels:
        """Frames must come in order."""
        model = self._detector.model
        found = self._detector.step(frame, frame.time).above(FAINTEST)
        large = sides(found.boxes)[:, 1] > frame.size[1] / 4  # A faint guess at something large would hide the scene.
        found = found[~large | (found.scores >= model.card.confidence)]
        while self._held and self._held[0][0] < frame.time - HOLD_SECONDS:
            self._held.popleft()
        others = _boxes_now(self._others, frame, HOLD_SECONDS)
        self._held.append((frame.time, np.concatenate([found.boxes, self._detector.moving, others])))
        covered = np.unique(np.concatenate([boxes for _, boxes in self._held]).round(), axis=0)
        in_sight = [trail for trail in self._chosen if not trail.is_hidden(frame.time)]  # Or someone else is there.
        rgb, chosen = frame.rgb.copy(), _boxes_now(in_sight, frame, 0)
        _blur(rgb, frame.rgb, grown(covered, 2 + 0.15 * sides(covered).min(axis=1)))
        for x1, y1, x2, y2 in clipped(chosen, frame.size).round().astype(int).tolist():
            rgb[y1:y2, x1:x2] = frame.rgb[y1:y2, x1:x2]

        # A bystander stays blurred even inside a chosen box.
        people = found[np.array([name.casefold() in PEOPLE for name in model.classes])[found.classes]].above(
            model.card.confidence
        )
        bystanders = np.ones(len(people), bool)
        for overlaps in iou(chosen, people.boxes) if len(people) else ():
            bystanders[overlaps.argmax()] &= overlaps.max() < 0.25
        _blur(rgb, frame.rgb, people.boxes[bystanders])
        return rgb


def _boxes_now(trails: Sequence[Trail], frame: Frame, margin: float) -> Boxes:
    present = (trail for trail in trails if trail.start - margin - 1e-6 <= frame.time <= trail.end + margin + 1e-6)
    return as_boxes([trail.fitted(frame.size).boxes_at([frame.time]) for trail in present])


def _blur(canvas: Pixels, source: Pixels, boxes: Boxes) -> None:
    """Largest last, as it is the coarsest."""
    inside = clipped(boxes, (canvas.shape[1], canvas.shape[0])).round().astype(int)
    for x1, y1, x2, y2 in sorted(inside.tolist(), key=lambda box: min(box[2] - box[0], box[3] - box[1])):
        width, height = x2 - x1, y2 - y1
        if width > 0 and height > 0:
            cell = max(6, min(width, height) // CELLS)
            coarse = resized(source[y1:y2, x1:x2], (max(1, width // cell), max(1, height // cell)))
            canvas[y1:y2, x1:x2] = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)
