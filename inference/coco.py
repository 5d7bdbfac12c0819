"""Average precision, computed by a standard COCO evaluator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster
from numpy.typing import NDArray

from core.boxes import Boxes, sides
from core.detections import Detections

MOST_DETECTIONS = 500  # Per image and class. COCO's usual 100 is too few for a crowd.


@dataclass(frozen=True)
class Truth:
    """The labels of one picture."""

    boxes: Boxes
    classes: NDArray[np.int64]
    ignored: Boxes  # Detections of any class inside these count neither way.


@dataclass(frozen=True)
class Precision:
    """Percentages, for the classes that have labels."""

    ap50: dict[int, float]
    ap: dict[int, float]  # Averaged over overlaps from 0.5 to 0.95.

    @property
    def map50(self) -> float:
        return float(np.mean(list(self.ap50.values()) or 0))

    @property
    def map(self) -> float:
        return float(np.mean(list(self.ap.values()) or 0))


def average_precision(truths: Sequence[Truth], found: Sequence[Detections]) -> Precision:
    classes = sorted({int(each) for truth in truths for each in truth.classes})
    labels, results = [], []
    for image, (truth, detections) in enumerate(zip(truths, found, strict=True), 1):
        labels += _records(image, truth.boxes, truth.classes.tolist(), iscrowd=0)
        for class_id in classes:
            labels += _records(image, truth.ignored, [class_id] * len(truth.ignored), iscrowd=1)
        records = _records(image, detections.boxes, detections.classes.tolist(), iscrowd=0)
        results += [record | {"score": s} for record, s in zip(records, detections.scores.tolist(), strict=True)]
    if not classes or not results:
        return Precision(dict.fromkeys(classes, 0.0), dict.fromkeys(classes, 0.0))
    evaluator = COCOeval_faster(_coco(labels, len(truths), classes), _coco(results, len(truths), classes), "bbox")
    evaluator.params.maxDets = [MOST_DETECTIONS]
    evaluator.evaluate()
    evaluator.accumulate()
    precision = 100 * evaluator.eval["precision"][:, :, :, 0, -1].mean(axis=1)  # (overlap, class)
    return Precision(
        dict(zip(classes, precision[0].tolist(), strict=True)),
        dict(zip(classes, precision.mean(axis=0).tolist(), strict=True)),
    )


def _records(image: int, boxes: Boxes, classes: list[int], iscrowd: int) -> list[dict[str, Any]]:
    rectangles = np.hstack([boxes[:, :2], sides(boxes)]).tolist()
    return [
        {"image_id": image, "category_id": class_id, "bbox": box, "area": box[2] * box[3], "iscrowd": iscrowd}
        for box, class_id in zip(rectangles, classes, strict=True)
    ]


def _coco(records: list[dict[str, Any]], images: int, classes: list[int]) -> Any:
    return COCO(
        {
            "images": [{"id": image} for image in range(1, images + 1)],
            "categories": [{"id": class_id, "name": str(class_id)} for class_id in classes],
            "annotations": [record | {"id": number} for number, record in enumerate(records, 1)],
        }
    )
