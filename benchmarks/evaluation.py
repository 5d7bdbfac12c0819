"""Scoring beside pycocotools, for time and agreement: python -m benchmarks.evaluation

The boxes are made up, so no model runs. Farwatch also computes its counts, curves and confusion matrix in the time.
"""

import io
import time
from contextlib import redirect_stdout

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from core.boxes import as_boxes
from core.detections import Detections
from inference.coco import Truth
from inference.evaluation.figures import figures
from inference.evaluation.matching import match

SIZES = [(0, 1e5), (0, 8), (8, 16), (16, 32), (32, 96), (96, 1e5)]


def random_boxes(rng, count, largest=150):
    corners = rng.uniform(0, 300, (count, 2))
    return np.hstack([corners, corners + np.exp(rng.uniform(np.log(4), np.log(largest), (count, 1))) * [1, 1.3]])


def crowded_scene(rng):
    """Near misses, duplicates, wrong classes, tied scores and crowds; sometimes nothing at all."""
    boxes = random_boxes(rng, rng.integers(0, 25))
    classes, crowds = rng.integers(0, 3, len(boxes)), rng.integers(0, 3)
    copies = rng.integers(0, 3, len(boxes))
    guesses = boxes.repeat(copies, axis=0)
    guesses += rng.normal(0, 0.08, guesses.shape) * (guesses[:, 2:3] - guesses[:, :1])
    guesses = np.vstack([guesses, random_boxes(rng, rng.integers(0, 10))])
    labels = np.resize(np.append(classes.repeat(copies), 0), len(guesses))
    labels = np.where(rng.random(len(labels)) < 0.15, rng.integers(0, 3, len(labels)), labels)
    regions = random_boxes(rng, crowds) + np.array([0, 0, 80, 80])
    found = Detections.of(guesses, rng.uniform(0.03, 1, len(guesses)).round(2), labels)
    return Truth(as_boxes(boxes), classes, as_boxes(regions), None, rng.integers(0, 3, crowds)), found


def pycocotools(truths, found):
    def record(image, box, class_id, **more):
        x1, y1, x2, y2 = map(float, box)
        return {"image_id": image, "category_id": int(class_id), "bbox": [x1, y1, x2 - x1, y2 - y1], **more}

    labels, results = [], []
    for image, (one, guesses) in enumerate(zip(truths, found, strict=True)):
        labels += [record(image, *pair, iscrowd=0) for pair in zip(one.boxes, one.classes, strict=True)]
        labels += [record(image, *pair, iscrowd=1) for pair in zip(one.ignored, one.ignored_classes, strict=True)]
        rows = zip(guesses.boxes, guesses.classes, guesses.scores, strict=True)
        results += [record(image, box, class_id, score=float(score)) for box, class_id, score in rows]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(len(truths))],
        "categories": [{"id": class_id} for class_id in range(3)],
        "annotations": [row | {"id": at, "area": row["bbox"][2] * row["bbox"][3]} for at, row in enumerate(labels, 1)],
    }
    coco.createIndex()
    evaluator = COCOeval(coco, coco.loadRes(results), "bbox")
    evaluator.params.areaRng = [[least**2, limit**2] for least, limit in SIZES]
    evaluator.params.areaRngLbl = list(map(str, SIZES))
    evaluator.evaluate()
    evaluator.accumulate()
    return evaluator


def main():
    rng = np.random.default_rng(0)
    for count in (500, 5000):
        truths, found = zip(*(crowded_scene(rng) for _ in range(count)), strict=True)
        began = time.perf_counter()
        ours = figures([match(*pair) for pair in zip(truths, found, strict=True)], found, ["a", "b", "c"], 0.3)
        middle = time.perf_counter()
        with redirect_stdout(io.StringIO()):
            theirs = 100 * pycocotools(truths, found).eval["precision"][..., 0, -1]
        ended = time.perf_counter()
        print(f"{count:,} images, {ours['objects']:,} objects")
        print(f"  Farwatch     {middle - began:5.2f} s  mAP50 {ours['map50']:.2f}  mAP50-95 {ours['map50_95']:.2f}")
        print(f"  pycocotools  {ended - middle:5.2f} s  mAP50 {theirs[0].mean():.2f}  mAP50-95 {theirs.mean():.2f}")


if __name__ == "__main__":
    main()
