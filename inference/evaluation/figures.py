"""Every figure of one model on one set of pictures, as plain values. Shares are percentages, or None if undefined."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.boxes import areas
from core.detections import Detections
from inference.coco import ANY_AREA, Precision, precision_by_area
from inference.evaluation.matching import UNPAIRED, Matching

Record = dict[str, Any]

SIZE_NAMES = ("under 8 px", "8–16 px", "16–32 px", "32–96 px", "96 px and over")
AREA_EDGES = (0.0, 8.0**2, 16.0**2, 32.0**2, 96.0**2, ANY_AREA[1])
CONFIDENCES = np.arange(101) / 100
FEWEST_TO_CHOOSE = 20  # Objects. A confidence chosen on fewer is mostly chance.


def figures(
    matchings: Sequence[Matching], found: Sequence[Detections], classes: Sequence[str], confidence: float
) -> Record:
    """`found` is every detection, for AP. Counts are of those from `confidence` up."""
    ranges = [(least, float(np.nextafter(limit, 0))) for least, limit in pairwise(AREA_EDGES)]
    overall, *by_size = precision_by_area([each.truth for each in matchings], found, [ANY_AREA, *ranges])
    shown = [each.above(confidence) for each in matchings]
    detected = np.concatenate([each.found.classes for each in shown])
    hits = np.concatenate([each.hits for each in shown])
    labelled = np.concatenate([each.truth.classes for each in shown])
    missed = np.concatenate([each.missed for each in shown])
    per_class = {
        name: _counts(hits[detected == at], missed[labelled == at])
        | {"ap50": _rounded(overall.ap50.get(at)), "ap50_95": _rounded(overall.ap.get(at))}
        for at, name in enumerate(classes)
    }
    return {
        **_counts(hits, missed),
        **_means(overall),
        "classes": per_class,
        "sizes": _sizes(shown, by_size),
        "curves": _curves(matchings, overall, classes),
        "confusion": _confusion(shown, len(classes)).tolist(),
    }


def best_confidence(matchings: Sequence[Matching]) -> float | None:
    """The confidence of the highest F1, smoothed so that it is no lucky spike. None if there is too little to go by."""
    if _objects(matchings) < FEWEST_TO_CHOOSE or not (f1 := _f1_curve(matchings)).any():
        return None
    smooth = np.convolve(np.pad(f1, 2, "edge"), [1, 2, 3, 2, 1], "valid")
    best = np.flatnonzero(np.isclose(smooth, smooth.max()))
    return float(CONFIDENCES[best[len(best) // 2]])


def _objects(matchings: Sequence[Matching]) -> int:
    return sum(int(each.truth.counted.sum()) for each in matchings)


def _counts(hits: NDArray[np.bool_], missed: NDArray[np.bool_]) -> Record:
    tp, fp, fn = int(hits.sum()), int((~hits).sum()), int(missed.sum())
    return {
        "objects": tp + fn,
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "precision": _share(tp, tp + fp),
        "recall": _share(tp, tp + fn),
        "f1": _share(2 * tp, 2 * tp + fp + fn),
        "accuracy": _share(tp, tp + fp + fn),  # Detection has no true negatives: empty places cannot be counted.
    }


def _means(precision: Precision) -> Record:
    if not precision.ap:
        return {"map50": None, "map50_95": None}
    return {"map50": _rounded(precision.map50), "map50_95": _rounded(precision.map)}


def _sizes(shown: Sequence[Matching], precisions: Sequence[Precision]) -> list[Record]:
    bands = np.digitize(
        np.concatenate([areas(each.truth.boxes)[each.truth.counted] for each in shown]), AREA_EDGES[1:-1]
    )
    found = ~np.concatenate([each.missed[each.truth.counted] for each in shown])
    rows = []
    for band, (name, precision) in enumerate(zip(SIZE_NAMES, precisions, strict=True)):
        objects, hits = int((bands == band).sum()), int(found[bands == band].sum())
        rows.append({"size": name, "objects": objects, "recall": _share(hits, objects), **_means(precision)})
    return rows


def _curves(matchings: Sequence[Matching], precision: Precision, classes: Sequence[str]) -> Record:
    """Each has 101 points: precision at recalls of 0 to 100, and F1 at confidences of 0 to 1."""
    rows = list(precision.curves.values()) or [[0.0] * len(CONFIDENCES)]
    return {
        "precision": np.mean(rows, axis=0).round(2).tolist(),
        "class_precision": {classes[at]: np.round(curve, 2).tolist() for at, curve in precision.curves.items()},
        "f1": _f1_curve(matchings).round(2).tolist(),
    }


def _f1_curve(matchings: Sequence[Matching]) -> NDArray[np.float64]:
    scores = np.concatenate([each.found.scores for each in matchings])
    hits = np.concatenate([each.hits for each in matchings])
    levels = CONFIDENCES.astype(np.float32)
    shown, right = (len(some) - np.searchsorted(np.sort(some), levels) for some in (scores, scores[hits]))
    return np.asarray(200 * right / np.maximum(shown + _objects(matchings), 1), np.float64)


def _confusion(shown: Sequence[Matching], count: int) -> NDArray[np.int64]:
    """A row for each labelled class and a column for each detected one. The last of each is the background."""
    matrix = np.zeros((count + 1, count + 1), np.int64)
    for each in shown:
        partners = each.confusions()
        np.add.at(matrix, (np.append(each.truth.classes, count)[partners], each.found.classes), 1)
        unseen = each.missed
        unseen[partners[partners != UNPAIRED]] = False
        np.add.at(matrix[:, count], each.truth.classes[unseen], 1)
    return matrix


def _share(part: int, whole: int) -> float | None:
    return _rounded(100 * part / whole) if whole else None


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2)
