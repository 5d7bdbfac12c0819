"""Reconciles the numbers in a label file with the image they describe, for every format."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from math import isfinite
from pathlib import Path

from converters.choices import WrongSize
from core.boxes import Box, Size
from core.dataset import Annotation, Fault
from core.errors import FileError
from core.images import UPRIGHT, Header

Note = tuple[Fault, str]
MAX_COORDINATE = 1e9


class LabelError(FileError):
    """A label file that cannot be used."""

    def __init__(self, path: Path, cause: str, kind: Fault = Fault.BROKEN) -> None:
        super().__init__(path, cause)
        self.kind = kind


class SizeMismatch(LabelError):
    """Reading again with a `WrongSize` settles it."""


def number(text: object) -> float:
    """A coordinate, with a decimal point or comma. Raises ValueError for anything else."""
    return _number_in(text) if isinstance(text, str) else _number(text)


def _number(text: object) -> float:
    try:
        value = float(text)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        try:
            value = float(str(text).replace(",", ".").replace("−", "-"))
        except ValueError:
            raise ValueError("a number is missing" if text is None else f"{text!r:.40} is not a number") from None
    if not isfinite(value) or abs(value) > MAX_COORDINATE:
        raise ValueError(f"{text!r:.40} is not a usable number")
    return value


_number_in = lru_cache(maxsize=8192)(_number)  # Boxes with an edge on the same pixel then share one float.


def declared_size(width: object, height: object) -> Size | None:
    """None if the file gives no size, and 0×0 if what it gives is not one."""
    if width is None and height is None:
        return None
    try:
        return round(number(width)), round(number(height))
    except ValueError:
        return 0, 0


def is_yes(flag: object) -> bool:
    return flag != "0" and str(flag).strip().lower() in ("1", "1.0", "true", "yes")


def number_text(value: float) -> str:
    return f"{value + 0.0:.4f}".rstrip("0").rstrip(".")


def extent(points: list[float]) -> Box:
    """The box around x, y, x, y..."""
    if len(points) < 4 or len(points) % 2:
        raise ValueError(f"{len(points)} numbers do not make an outline")
    return min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])


def fitted(
    annotations: Iterable[Annotation],
    declared: Size | None,
    header: Header,
    path: Path,
    wrong_size: WrongSize | None = None,
) -> tuple[tuple[Annotation, ...], list[Note]]:
    """The annotations on the image as displayed, and what the user should be told about them."""
    found = tuple(annotations)
    notes: list[Note] = []
    if any(item.box[0] > item.box[2] or item.box[1] > item.box[3] for item in found):
        found = tuple(replace(item, box=extent(list(item.box))) for item in found)
        notes.append((Fault.NOTE, "a box has its corners swapped (minimum above maximum); they were put in order"))
    if declared == header.size and header.orientation == UPRIGHT:
        return found, notes

    width, height = header.size
    if declared and min(declared) <= 0:
        stated = f"the size is recorded as {declared[0]}×{declared[1]}"
        notes.append((Fault.SIZE, f"{stated}; the image's own, {width}×{height}, is used"))
        declared = None
    if declared and declared not in (header.size, header.stored_size):
        return _resized(found, declared, header.size, path, wrong_size), notes
    if not found or header.orientation == UPRIGHT:
        return found, notes
    if _drawn_sideways(found, declared, header):
        notes.append((Fault.ORIENTATION, "labelled with the image's EXIF rotation ignored; boxes were turned upright"))
        return tuple(replace(item, box=turned(item.box, header)) for item in found), notes
    if declared != header.size or header.size == header.stored_size:
        notes.append((Fault.ORIENTATION, "the image has an EXIF rotation; boxes are taken as drawn on it upright"))
    return found, notes


def turned(box: Box, header: Header) -> Box:
    """A box on the stored pixels, moved to where EXIF orientation displays them."""
    x1, y1, x2, y2 = (box[1], box[0], box[3], box[2]) if header.orientation >= 5 else box
    width, height = header.size
    if header.orientation in (2, 3, 6, 7):
        x1, x2 = width - x2, width - x1
    if header.orientation in (3, 4, 7, 8):
        y1, y2 = height - y2, height - y1
    return x1, y1, x2, y2


def _drawn_sideways(annotations: tuple[Annotation, ...], declared: Size | None, header: Header) -> bool:
    def fit(size: Size) -> bool:
        return all(item.box[2] <= size[0] + 1 and item.box[3] <= size[1] + 1 for item in annotations)

    if declared == header.size:
        return False
    if fit(header.size) != fit(header.stored_size):
        return fit(header.stored_size)
    return declared == header.stored_size


def _resized(
    annotations: tuple[Annotation, ...], declared: Size, size: Size, path: Path, answer: WrongSize | None
) -> tuple[Annotation, ...]:
    if answer is WrongSize.KEEP or not annotations:
        return annotations
    if answer is None:
        sizes = f"the size is recorded as {declared[0]}×{declared[1]}, but the image is {size[0]}×{size[1]}"
        raise SizeMismatch(path, f"{sizes}: its boxes may or may not need to be rescaled", Fault.SIZE)
    across, down = size[0] / declared[0], size[1] / declared[1]
    return tuple(
        replace(item, box=(item.box[0] * across, item.box[1] * down, item.box[2] * across, item.box[3] * down))
        for item in annotations
    )
