"""Finds what is wrong with a dataset, beyond what stopped a file from being read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from converters.clips import find_clips
from converters.fingerprints import Fingerprint, fingerprinted
from converters.fitting import number_text
from converters.likeness import Likeness
from core.boxes import Box, as_boxes, iou
from core.dataset import SPLITS, Annotation, Dataset, Fault, Problem, Sample
from core.progress import Progress, counted, unwatched

SMALLEST_SIDE = 3.0  # Thinner than this, a box is more often a slip of the mouse than an object.
_SAME_BOX = 0.95  # IoU
_OVERHANG = 0.05  # Pixels. Rounding in other formats leaves less than this.
_ROWS = 256  # Boxes compared at once.


def check_dataset(dataset: Dataset, progress: Progress = unwatched) -> Dataset:
    """The dataset with every problem, worst first. Each image is decoded, unless it was before and is unchanged."""
    dataset, prints = fingerprinted(dataset, progress, thumbnails=any(sample.split for sample in dataset.samples))
    problems = list(dataset.problems)
    for sample in counted(dataset.samples, len(dataset.samples), progress):
        problems += box_problems(sample)
    problems += _class_problems(dataset)
    problems += _copies(dataset.samples, prints)
    problems += find_leaks(dataset, prints, progress)
    return replace(dataset, problems=worst_first(problems))


def worst_first(problems: Sequence[Problem]) -> tuple[Problem, ...]:
    ranks = {kind: rank for rank, kind in enumerate(Fault)}
    return tuple(sorted(problems, key=lambda problem: (not problem.error, ranks[problem.kind])))


def box_problems(sample: Sample) -> list[Problem]:
    width, height = sample.size
    found = []
    for item in sample.annotations:
        x1, y1, x2, y2 = item.box
        if x1 >= x2 or y1 >= y2:
            found.append((Fault.ZERO_AREA, item, "has zero area"))
        elif min(x1, y1, width - x2, height - y2) < -_OVERHANG:
            extent = "wholly" if min(x2, y2, width - x1, height - y1) <= 0 else "partly"
            found.append((Fault.OFF_IMAGE, item, f"lies {extent} outside the {width}×{height} image"))
        elif min(x2 - x1, y2 - y1) < SMALLEST_SIDE and not item.ignore:
            found.append((Fault.TOO_SMALL, item, f"is too small to detect: {x2 - x1:.3g}×{y2 - y1:.3g} px"))
    for item, first in _repeats(sample.annotations):
        same = "another" if first.label == item.label else f"a box labelled {first.label}"
        found.append((Fault.DUPLICATE, item, f"is a duplicate of {same}"))
    path = sample.label_file or sample.image
    # A file that describes many images has to say which.
    where = "" if not found or path.stem.lower() == sample.image.stem.lower() else f"{sample.image.name}: "
    return [
        Problem(kind, path, f"{where}the {item.label} box at {_corners(item.box)} {text}", sample.image, item.box)
        for kind, item, text in found
    ]


def find_leaks(dataset: Dataset, prints: Sequence[Fingerprint], progress: Progress = unwatched) -> list[Problem]:
    """Images of val or test that train, or each other, have in effect seen."""
    samples = dataset.samples
    sides = np.array([SPLITS.index(sample.split) if sample.split else -1 for sample in samples])
    if not (sides > 0).any():
        return []
    likeness = Likeness(samples, prints, progress)
    leaks: dict[int, tuple[str, int]] = {}
    for clip in find_clips(samples, prints, likeness)[0]:
        if clip.certain and clip.numbered:
            leaks |= {one: ("a neighbouring frame", other) for one, other in clip.close_across(sides)}
    for side in (1, 2):
        lower = np.flatnonzero((sides >= 0) & (sides < side))
        pairs = likeness.duplicates_across(np.flatnonzero(sides == side), lower)
        leaks |= {one: ("a near-duplicate", other) for one, other in pairs}
    problems = []
    for one, (relation, other) in sorted(leaks.items()):
        held_out, seen = samples[one], samples[other]
        text = f"a leak: it is in {held_out.split}, and {relation} of {seen.image.name} in {seen.split}"
        problems.append(Problem(Fault.LEAK, held_out.image, text, held_out.image))
    return problems


def summary(dataset: Dataset) -> dict[str, Any]:
    """What `farwatch check --json` prints."""
    annotations = [item for sample in dataset.samples for item in sample.annotations]
    boxes = Counter(item.label for item in annotations if not item.ignore)
    sides = Counter(sample.split for sample in dataset.samples)
    errors = sum(problem.error for problem in dataset.problems)
    return {
        "dataset": str(dataset.root),
        "format": dataset.format,
        "images": len(dataset.samples),
        "empty": sum(not sample.annotations for sample in dataset.samples),
        "unlabelled": len(dataset.unlabelled),
        "boxes": boxes.total(),
        "difficult": sum(item.difficult for item in annotations),
        "ignore_regions": len(annotations) - boxes.total(),
        "classes": {name: boxes[name] for name in dataset.classes},
        "splits": {side: sides[side] for side in SPLITS if sides[side]},
        "errors": errors,
        "warnings": len(dataset.problems) - errors,
        "problems": [
            {
                "severity": "error" if problem.error else "warning",
                "kind": problem.kind.value,
                "file": str(problem.path),
                "message": problem.message,
                "image": problem.image and str(problem.image),
                "box": problem.box,
            }
            for problem in dataset.problems
        ],
    }


def _corners(box: Box) -> str:
    return f"({', '.join(number_text(round(value, 1)) for value in box)})"


def _repeats(annotations: tuple[Annotation, ...]) -> Iterator[tuple[Annotation, Annotation]]:
    """Each box that lies on an earlier one, with that one."""
    objects = [item for item in annotations if not item.ignore]
    if len(objects) < 2:
        return
    boxes = as_boxes([item.box for item in objects])
    for start in range(0, len(boxes), _ROWS):
        same = iou(boxes[start : start + _ROWS], boxes[: start + _ROWS]) >= _SAME_BOX
        for row, first in enumerate(same.argmax(axis=1).tolist()):
            if first < start + row and same[row, first]:
                yield objects[start + row], objects[first]


def _class_problems(dataset: Dataset) -> Iterator[Problem]:
    spellings = defaultdict(list)
    for name in dataset.classes:
        spellings["".join(filter(str.isalnum, name.casefold()))].append(name)
    for key, names in spellings.items():
        if key and len(names) > 1:
            yield Problem(Fault.CLASSES, dataset.root, f"the classes {' and '.join(names)} may be one, misspelt")


def _copies(samples: Sequence[Sample], prints: Sequence[Fingerprint]) -> Iterator[Problem]:
    originals: dict[str, Sample] = {}
    for sample, fingerprint in zip(samples, prints, strict=True):
        original = originals.setdefault(fingerprint.checksum, sample)
        if original is not sample and original.split == sample.split:
            yield Problem(Fault.DUPLICATE, sample.image, f"the image is a duplicate of {original.image}", sample.image)
