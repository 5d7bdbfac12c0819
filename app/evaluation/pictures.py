"""The curves of a result, and close-ups of its mistakes, for the window and the report alike."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from app.evaluation.tables import Record
from core.errors import FileError
from core.images import load_image
from core.insets import magnified, moved_inside
from core.overlay import HIGHLIGHT
from core.picture import Pixels, Still

Line = tuple[str, Sequence[float], Sequence[float]]  # name, x, y
PERCENTS = range(101)
CONTEXT = 1.8  # A close-up's side, over its object's.
LEAST_SIDE = 48
MISTAKES = {"misses": "Misses", "false_alarms": "False alarms"}


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    x_limit: float
    lines: list[Line]  # y runs from 0 to 100.


def charts(result: Record) -> list[Chart]:
    """With one model, each class has a precision curve of its own."""
    models = result["models"]
    precision: list[Line] = [(model["name"], PERCENTS, model["curves"]["precision"]) for model in models]
    if len(models) == 1 and 1 < len(by_class := models[0]["curves"]["class_precision"]) < 8:
        precision += [(name, PERCENTS, curve) for name, curve in by_class.items()]
    f1: list[Line] = [(model["name"], [each / 100 for each in PERCENTS], model["curves"]["f1"]) for model in models]
    return [
        Chart("Precision against recall", "Recall, %", 100, precision),
        Chart("F1 against confidence", "Confidence", 1, f1),
    ]


def caption(mistake: Record) -> str:
    x1, y1, x2, y2 = mistake["box"]
    detail = f"{mistake['score']:.0%}" if "score" in mistake else f"{x2 - x1:.0f}×{y2 - y1:.0f} px"
    return f"{mistake['label']}, {detail}"


def close_ups(mistakes: Sequence[Record], side: int) -> Iterator[tuple[int, Pixels]]:
    """Each with its index. An image is decoded once, and passed over if it has gone since."""
    by_image: dict[str, list[int]] = {}
    for index, mistake in enumerate(mistakes):
        by_image.setdefault(mistake["image"], []).append(index)
    for image, indices in by_image.items():
        with suppress(FileError):
            picture = Still(load_image(Path(image)))
            for index in indices:
                yield index, _close_up(picture, mistakes[index]["box"], side)


def _close_up(picture: Still, box: Sequence[float], side: int) -> Pixels:
    corners = np.reshape(box, (2, 2))
    reach = max(LEAST_SIDE, CONTEXT * float(np.ptp(corners, axis=0).max()))
    reach = min(reach, max(picture.size))
    x, y = (corners.mean(axis=0) - reach / 2).tolist()
    window = moved_inside((x, y, x + reach, y + reach), picture.size)
    first, second = ((corners - window[:2]) * side / reach).round().astype(int).tolist()
    return np.asarray(cv2.rectangle(magnified(picture, window, (side, side)), first, second, HIGHLIGHT), np.uint8)
