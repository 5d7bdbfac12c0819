"""The curves of a result, and close-ups of its mistakes, for the window and the report alike."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from app.evaluation.tables import Record
from core.errors import FileError
from core.images import load_image
from core.overlay import HIGHLIGHT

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
        precision = [("mean", *precision[0][1:])] + [(name, PERCENTS, curve) for name, curve in by_class.items()]
    f1: list[Line] = [(model["name"], [each / 100 for each in PERCENTS], model["curves"]["f1"]) for model in models]
    return [
        Chart("Precision against recall", "Recall, %", 100, precision),
        Chart("F1 against confidence", "Confidence", 1, f1),
    ]


def caption(mistake: Record) -> str:
    x1, y1, x2, y2 = mistake["box"]
    detail = f"{mistake['score']:.0%}" if "score" in mistake else f"{x2 - x1:.0f}×{y2 - y1:.0f}"
    return f"{mistake['label']}, {detail}"


def close_ups(mistakes: Sequence[Record], side: int) -> Iterator[tuple[int, Image.Image]]:
    """Each with its index. An image is decoded once, and passed over if it has gone since."""
    by_image: dict[str, list[int]] = {}
    for index, mistake in enumerate(mistakes):
        by_image.setdefault(mistake["image"], []).append(index)
    for image, indices in by_image.items():
        with suppress(FileError):
            picture = Image.fromarray(load_image(Path(image)))
            for index in indices:
                yield index, _close_up(picture, mistakes[index]["box"], side)


def _close_up(picture: Image.Image, box: Sequence[float], side: int) -> Image.Image:
    x1, y1, x2, y2 = box
    reach = round(min(max(LEAST_SIDE, CONTEXT * max(x2 - x1, y2 - y1)), 1.1 * max(picture.size)))
    left, top = round((x1 + x2 - reach) / 2), round((y1 + y2 - reach) / 2)
    crop = picture.crop((left, top, left + reach, top + reach)).resize((side, side))
    outline = [(edge - start) * side / reach for edge, start in zip(box, (left, top) * 2, strict=True)]
    ImageDraw.Draw(crop).rectangle(outline, outline=HIGHLIGHT, width=2)
    return crop
