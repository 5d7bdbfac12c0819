"""VisDrone's text files: x, y, width, height, score, class, truncation and occlusion. Score 0 means ignore."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from converters.fitting import LabelError, number
from converters.yolo import numbered_rows, split_row
from core.dataset import IGNORE_LABEL, Annotation
from core.text import read_head, read_text

CLASSES = ("pedestrian", "people", "bicycle", "car", "van", "truck", "tricycle", "awning-tricycle", "bus", "motor")
_OTHERS = 11  # Objects of none of the classes. Like class 0, the benchmark passes over them.
_GROUPED = re.compile(r"[1-9][.,]\d{3}")


def is_visdrone(label_files: Iterable[Path]) -> bool:
    """By a vote of the first files that hold anything, so that one odd file decides nothing."""
    heads = list(islice(filter(bytes.strip, map(read_head, label_files)), 9))
    votes = [any(_is_row(row) for _, row in numbered_rows(head.decode("ascii", "ignore"))) for head in heads]
    return 2 * sum(votes) > len(votes)


def _is_row(row: str) -> bool:
    """Eight numbers with a size in pixels. A YOLO pose row can have eight too, but its size is below 1."""
    try:
        values = [number(text) for text in split_row(row) if text]
    except ValueError:
        return False
    return len(values) == 8 and max(values[2:4]) > 1


def read_visdrone(path: Path, unread: Counter[str]) -> list[Annotation]:
    annotations = []
    for line, row in numbered_rows(read_text(path)):
        try:
            annotations.append(_read_row(row, unread))
        except ValueError as error:
            raise LabelError(path, f"line {line}: {error}") from error
    return annotations


def _read_row(row: str, unread: Counter[str]) -> Annotation:
    texts = split_row(row)
    if grouped := next(filter(_GROUPED.fullmatch, texts[:4]), None):
        raise ValueError(f"{grouped} may be thousands or a fraction; write whole pixels, with no separator")
    values = [number(text) for text in texts]
    if len(values) != 8:
        raise ValueError(f"a VisDrone row has 8 values, but this has {len(values)}")
    x, y, width, height, score, index = values[:6]
    if not index.is_integer() or not 0 <= index <= _OTHERS:
        raise ValueError(f"class {index:g} is not one of VisDrone's, 0 to {_OTHERS}")
    unread["truncation and occlusion grades"] += any(values[6:])
    label = IGNORE_LABEL if index in (0, _OTHERS) else CLASSES[int(index) - 1]
    return Annotation(label, (x, y, x + width, y + height), ignore=score == 0 or label == IGNORE_LABEL)
