"""What YOLO rows cannot say, kept in one file beside data.yaml so that training on an export loses nothing."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from converters.fitting import LabelError, number
from core.boxes import Box
from core.dataset import Annotation, Sample
from core.text import read_text

MARKS_FILE = "farwatch-marks.json"
VERSION = 1


def marks_bytes(samples: Iterable[tuple[str, Sample]]) -> bytes | None:
    """Each sample comes with its image's path inside the dataset. None if there is nothing to keep."""
    images = {}
    for name, sample in samples:
        boxes = [
            {
                "label": item.label,
                "box": item.box,
                "difficult": item.difficult,
                "ignore": item.ignore,
                "model": item.model,
            }
            for item in sample.annotations
            if item.difficult or item.ignore or item.model
        ]
        if boxes or sample.verified:
            images[name] = {"verified": sample.verified, "boxes": boxes}
    return json.dumps({"version": VERSION, "images": images}).encode() if images else None


def with_marks(samples: list[Sample], path: Path) -> list[Sample]:
    """A box that has been moved or deleted since the export no longer has its marks."""
    try:
        content = json.loads(read_text(path))
        if content["version"] > VERSION:
            raise LabelError(path, "it was written by a newer Farwatch")
        images = {path.parent / name: marks for name, marks in content["images"].items()}
        return [_marked(sample, images[sample.image]) if sample.image in images else sample for sample in samples]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise LabelError(path, "it is damaged, so difficult boxes and regions to ignore are not known") from error


def _marked(sample: Sample, marks: dict[str, Any]) -> Sample:
    annotations = list(sample.annotations)
    for mark in marks["boxes"]:
        x1, y1, x2, y2 = map(number, mark["box"])
        box = x1, y1, x2, y2
        if mark["ignore"]:
            annotations.append(Annotation(str(mark["label"]), box, ignore=True))
            continue
        for index, item in enumerate(annotations):
            if _same(item.box, box) and not (item.difficult or item.model or item.ignore):
                model = str(mark["model"]) if mark["model"] else None
                annotations[index] = replace(item, difficult=bool(mark["difficult"]), model=model)
                break
    return replace(sample, annotations=tuple(annotations), verified=bool(marks["verified"]))


def _same(first: Box, second: Box) -> bool:
    return all(abs(one - other) < 0.1 for one, other in zip(first, second, strict=True))
