"""Before and after: two models on frames that training never saw, against the teacher's labels."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from core.boxes import Size, as_boxes, centres, sides
from core.dataset import Dataset
from core.detections import Detections
from core.images import load_image, save_image
from core.overlay import class_colour
from core.picture import Pixels, Still, resized
from inference.coco import Truth, average_precision
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still
from training.sources import IGNORED, Labelled

PICTURE_NAME = "before-after.jpg"
PANEL = (640, 480)
PANEL_OBJECTS = 12  # A panel is about as tall as so many objects.
GUTTER = 3


def compare(dataset: Dataset, before: Path, after: Path, seconds: float) -> dict[str, Any] | None:
    """On as many frames as `seconds` allow. Writes a picture beside `after`. None if no frame was held back."""
    deadline = time.monotonic() + seconds
    held_back = {side: [each for each in dataset.samples if each.split == side] for side in ("test", "val")}
    side = next((side for side, samples in held_back.items() if any(each.annotations for each in samples)), None)
    if side is None:
        return None
    models = [Model(before), Model(after)]
    images, truths, found = [], [], []
    for index in np.random.default_rng(0).permutation(len(held_back[side])):
        image = Labelled.of(held_back[side][index], dataset.classes)
        picture, wanted = Still(load_image(image.sample.image)), image.classes != IGNORED
        images.append(image.sample.image)
        truths.append(Truth(image.boxes[wanted], image.classes[wanted], image.boxes[~wanted]))
        found.append([_detect(model, picture, dataset.classes) for model in models])
        if time.monotonic() > deadline:
            break

    busiest = int(np.argmax([len(truth.boxes) for truth in truths]))
    shown = [each.above(model.card.confidence) for each, model in zip(found[busiest], models, strict=True)]
    save_image(
        after.with_name(PICTURE_NAME), _sheet(load_image(images[busiest]), truths[busiest], shown, dataset.classes)
    )
    old, new = (average_precision(truths, each) for each in zip(*found, strict=True))
    return {
        "before": {"model": str(before), "map50": round(old.map50, 1), "map": round(old.map, 1)},
        "after": {"model": str(after), "map50": round(new.map50, 1), "map": round(new.map, 1)},
        "images": len(truths),
        "split": side,
        "picture": str(after.with_name(PICTURE_NAME)),
    }


def _detect(model: Model, picture: Still, classes: Sequence[str]) -> Detections:
    """Only the taught classes, numbered as they are."""
    found = detect_still(model, picture, Settings())
    taught = np.array([classes.index(name) if name in classes else IGNORED for name in model.classes])[found.classes]
    return Detections.of(found.boxes, found.scores, taught)[taught != IGNORED]


def _sheet(rgb: Pixels, truth: Truth, shown: Sequence[Detections], classes: Sequence[str]) -> Pixels:
    x1, y1, x2, y2 = _close_up((rgb.shape[1], rgb.shape[0]), truth)
    panels = []
    for title, found in zip(("Before", "After"), shown, strict=True):
        panel = resized(rgb[y1:y2, x1:x2], PANEL).copy()
        boxes = (found.boxes - (x1, y1, x1, y1)) * PANEL[0] / (x2 - x1)
        for box, label in zip(boxes.round().astype(int).tolist(), found.classes, strict=True):
            cv2.rectangle(panel, box[:2], box[2:], class_colour(classes[label]), 2)
        cv2.rectangle(panel, (0, 0), (100, 34), (0, 0, 0), cv2.FILLED)
        cv2.rectangle(panel, (0, 0), (PANEL[0] - 1, PANEL[1] - 1), (0, 0, 0), GUTTER)
        cv2.putText(panel, title, (12, 25), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 1, cv2.LINE_AA)
        panels.append(panel)
    return np.hstack(panels)


def _close_up(size: Size, truth: Truth) -> list[int]:
    """A panel's shape around the most crowded place, close enough for its objects to show."""
    boxes = truth.boxes if len(truth.boxes) else as_boxes([0, 0, *size])
    wanted = PANEL_OBJECTS * np.median(sides(boxes).max(axis=1)) / PANEL[1]
    extent = np.maximum(np.multiply(PANEL, min(wanted, *np.divide(size, PANEL))), 1)
    middles = centres(boxes)
    near = (np.abs(middles[:, None] - middles) < extent / 2).all(axis=2)
    corner = np.clip(middles[near[near.sum(axis=1).argmax()]].mean(axis=0) - extent / 2, 0, size - extent).clip(0)
    return [int(each) for each in (*corner, *(corner + extent))]
