"""A picture of what the model finds so far."""

from collections.abc import Sequence

import cv2
import numpy as np

from core.detections import Detections
from core.overlay import class_colour
from core.picture import Pixels, resized

COLUMNS, ROWS = 3, 2
CELL = 384
GUTTER = 3


def contact_sheet(crops: Pixels, found: Sequence[Detections], classes: Sequence[str]) -> Pixels:
    cells = np.zeros((COLUMNS * ROWS, CELL, CELL, 3), np.uint8)
    for cell, crop, objects in zip(cells, crops, found, strict=False):
        cell[:] = resized(crop, (CELL, CELL))
        for box, label in zip((objects.boxes * CELL / len(crop)).astype(int).tolist(), objects.classes, strict=True):
            cv2.rectangle(cell, box[:2], box[2:], class_colour(classes[label]), 2)
        cv2.rectangle(cell, (0, 0), (CELL - 1, CELL - 1), (0, 0, 0), GUTTER)
    return np.vstack([np.hstack(list(row)) for row in np.split(cells, ROWS)])
