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
ANY_CLASS = -1
ANY_AREA = (0.0, 1e10)
NO_AREA = -1.0  # Outside every range of sizes, which is how COCO is told that an object counts neither way.

AreaRange = tuple[float, float]


@dataclass(frozen=True)
class Truth:
    """The labels of one picture."""

    boxes: Boxes
    classes: NDArray[np.int64]
    ignored: Boxes  # Detections inside these count neither way.
    difficult: NDArray[np.bool_] | None = None  # For each box: finding it and missing it count neither way.
    ignored_classes: NDArray[np.int64] | None = None  # For each ignored region: the class it excuses, or ANY_CLASS.

    @property
    def counted(self) -> NDArray[np.bool_]:
        return np.ones(len(self.boxes), bool) if self.difficult is None else ~self.difficult

    def ignored_for(self, class_id: int) -> Boxes:
        if self.ignored_classes is None:
            return self.ignored
        return self.ignored[np.isin(self.ignored_classes, (class_id, ANY_CLASS))]


@dataclass(frozen=True)
class Precision:
    """Percentages, for the classes that have labels."""

    ap50: dict[int, float]
    ap: dict[int, float]  # Averaged over overlaps from 0.5 to 0.95.
    curves: dict[int, list[float]]  # At an overlap of 0.5, the precision at recalls of 0, 1 ... 100.

    @property
    def map50(self) -> float:
        return float(np.mean(list(self.ap50.values()) or 0))

    @property
    def map(self) -> float:
        return float(np.mean(list(self.ap.values()) or 0))


def average_precision(truths: Sequence[Truth], found: Sequence[Detections]) -> Precision:
    return precision_by_area(truths, found, [ANY_AREA])[0]


def precision_by_area(
    truths: Sequence[Truth], found: Sequence[Detections], ranges: Sequence[AreaRange]
) -> list[Precision]:
    """A result for the objects in each range of areas, both ends included."""
    classes = sorted({int(each) for truth in truths for each in truth.classes})
    if not classes:
        return [Precision({}, {}, {}) for _ in ranges]
    labels, results = [], []
    for image, (truth, detections) in enumerate(zip(truths, found, strict=True), 1):
        records = _records(image, truth.boxes, truth.classes.tolist(), iscrowd=0)
        labels += [r if counts else r | {"area": NO_AREA} for r, counts in zip(records, truth.counted, strict=True)]
        for class_id in np.unique(detections.classes).tolist() if len(truth.ignored) else ():
            regions = truth.ignored_for(class_id)
            labels += _records(image, regions, [class_id] * len(regions), iscrowd=1)
        records = _records(image, detections.boxes, detections.classes.tolist(), iscrowd=0)
        results += [record | {"score": s} for record, s in zip(records, detections.scores.tolist(), strict=True)]
    evaluator = COCOeval_faster(_coco(labels, len(truths), classes), _coco(results, len(truths), classes), "bbox")
    evaluator.params.maxDets = [MOST_DETECTIONS]
    evaluator.params.areaRng = [list(each) for each in ranges]
    evaluator.params.areaRngLbl = [str(each) for each in ranges]
    evaluator.evaluate()
    evaluator.accumulate()
    table = evaluator.eval["precision"]  # (overlap, recall, class, range, limit)
    return [_precision(100 * table[..., index, -1], classes) for index in range(len(ranges))]


def _precision(table: NDArray[np.float64], classes: list[int]) -> Precision:
    """The evaluator fills the table with a negative number for a class that has nothing to find."""
    present = {class_id: table[..., at] for at, class_id in enumerate(classes) if table[0, 0, at] >= 0}
    return Precision(
        {class_id: float(rows[0].mean()) for class_id, rows in present.items()},
        {class_id: float(rows.mean()) for class_id, rows in present.items()},
        {class_id: rows[0].tolist() for class_id, rows in present.items()},
    )


def _records(image: int, boxes: Boxes, classes: list[int], iscrowd: int) -> list[dict[str, Any]]:
    rectangles = np.hstack([boxes[:, :2], sides(boxes)]).tolist()
    return [
        {"image_id": image, "category_id": class_id, "bbox": box, "area": box[2] * box[3], "iscrowd": iscrowd}
        for box, class_id in zip(rectangles, classes, strict=True)
    ]


def _coco(records: list[dict[str, Any]], images: int, classes: list[int]) -> Any:
    for number, record in enumerate(records, 1):
        record["id"] = number
    return COCO(
        {
            "images": [{"id": image} for image in range(1, images + 1)],
            "categories": [{"id": class_id, "name": str(class_id)} for class_id in classes],
            "annotations": records,
        }
    )
