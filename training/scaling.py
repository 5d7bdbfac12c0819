"""How far a new network's pictures can be shrunk. Free of torch."""

import numpy as np

from core.boxes import as_boxes, sides
from core.dataset import Dataset

USUAL_LENGTH, LEAST_LENGTH = 28, 7  # Longer sides in pixels: of the median object, and of the smallest twentieth.
BOLDEST_SCALE = 0.5


def working_scale(dataset: Dataset) -> float:
    """Cost follows pixels, so a processor gets furthest with objects no larger than it takes to tell them apart."""
    samples = (sample for sample in dataset.samples if sample.split in (None, "train"))
    boxes = as_boxes([each.box for sample in samples for each in sample.annotations if not each.ignore])
    if not len(boxes):
        return 1.0
    least, usual = np.percentile(sides(boxes).max(axis=1).clip(min=1), [5, 50])
    return round(float(np.clip(max(USUAL_LENGTH / usual, LEAST_LENGTH / least), BOLDEST_SCALE, 1)), 2)
