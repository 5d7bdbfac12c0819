"""YOLO label files: a row per box of class id, centre and size, as shares of the image."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from converters.fitting import LabelError, Note, extent, fitted, number
from core.boxes import Box, Size
from core.classes import ClassList
from core.dataset import IGNORE_LABEL, Annotation, Fault
from core.images import Header
from core.text import decoded, read_bytes

_LARGEST_SHARE = 2.0  # Boxes overhang a little; numbers above this are pixels.
_SEPARATORS = re.compile(r"[,;]?\s+|;")
_ROUNDING = 1e-6  # Six decimals place an edge to within this share of the image.


@dataclass(slots=True)
class YoloDocument:
    """The counterpart of VocDocument. Untouched rows, polygons too, are written back as they were."""

    path: Path
    image: Path
    size: Size
    classes: ClassList
    content: bytes | None = None
    annotations: tuple[Annotation, ...] = ()
    notes: list[Note] = field(default_factory=list)
    rows: tuple[str, ...] = ()
    verified: bool = False
    unread: tuple[str, ...] = ()

    carries_marks = False  # No difficult, ignore, verified or model.

    @staticmethod
    def load(path: Path, image: Path, header: Header, classes: ClassList) -> "YoloDocument":
        content = read_bytes(path)
        names = classes.names
        rows: list[str] = []
        annotations: list[Annotation] = []
        shapes: Counter[str] = Counter()
        for line, row in numbered_rows(decoded(content, path)):
            try:
                index, box, shape = _read_row(row, header.size)
            except ValueError as error:
                raise LabelError(path, f"line {line}: {error}") from error
            if index >= len(names):
                known = f"the class list has {len(names)}, numbered from 0"
                raise LabelError(path, f"line {line}: class {index} has no name ({known})", Fault.CLASSES)
            annotations.append(Annotation(names[index], box, ignore=names[index] == IGNORE_LABEL, key=len(rows)))
            rows.append(row)
            shapes[shape] += 1
        upright, notes = fitted(annotations, None, header, path)
        notes += [(Fault.NOTE, f"{shape} ({count} of {len(rows)} rows)") for shape, count in shapes.items() if shape]
        return YoloDocument(path, image, header.size, classes, content, upright, notes, tuple(rows))

    def render(self, annotations: Sequence[Annotation], verified: bool = False) -> bytes:
        """New labels are added to the class list: save that before this file. New regions to ignore are left out."""
        kept = (item for item in annotations if not item.ignore or item.key is not None)
        return "".join(f"{self._row(item)}\n" for item in kept).encode()

    def _row(self, item: Annotation) -> str:
        index = self.classes.add(item.label)
        if item.key is not None and item.key < len(self.rows) and self.annotations[item.key].box == item.box:
            return " ".join([str(index), *(text.replace(",", ".") for text in split_row(self.rows[item.key])[1:])])
        return format_row(index, item.box, self.size)


def format_row(index: int, box: Box, size: Size) -> str:
    x1, y1, x2, y2 = box
    width, height = size
    centre = f"{(x1 + x2) / 2 / width:.6f} {(y1 + y2) / 2 / height:.6f}"
    return f"{index} {centre} {(x2 - x1) / width:.6f} {(y2 - y1) / height:.6f}"


def numbered_rows(text: str) -> list[tuple[int, str]]:
    """Rows that hold something, with their line numbers."""
    rows = (row.strip(" \t,;\x1a\ufeff\xa0") for row in text.splitlines())
    return [(line, row) for line, row in enumerate(rows, 1) if row and not row.startswith("# ")]


def split_row(row: str) -> list[str]:
    """Commas separate values only in a row with no other separator; elsewhere they are decimal commas."""
    row = row.replace('"', "")
    if "," not in row and ";" not in row:
        return row.split()
    values = _SEPARATORS.split(row)
    return values if len(values) > 1 else row.split(",")


def _read_row(row: str, size: Size) -> tuple[int, Box, str]:
    """Class id, box, and a remark if the row was not a plain box."""
    index, *values = map(number, split_row(row))
    if len(values) < 4:
        raise ValueError(f"a row needs a class and four numbers, but this has {len(values) + 1} values")
    if index < 0 or not index.is_integer():
        raise ValueError(f"the class must be a whole number from 0, not {index:g}")
    if len(values) >= 6 and len(values) % 2 == 0 and max(values) <= _LARGEST_SHARE and not _has_keypoints(values):
        shares, shape = extent(values), "a polygon is read as the box around it"
    else:
        x, y, width, height = values[:4]
        if max(values[:4]) > _LARGEST_SHARE:
            raise ValueError("the numbers look like pixels, but YOLO's are shares of the image, from 0 to 1")
        if len(values) > 6 and not _has_keypoints(values):
            raise ValueError(f"{len(values)} numbers after the class make neither a box nor a polygon")
        shares = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        shape = "values after the box are passed over" if len(values) > 4 else ""
    x1, y1, x2, y2 = (_pixels(share, side) for share, side in zip(shares, size * 2, strict=True))
    return int(index), (x1, y1, x2, y2), shape


def _has_keypoints(values: list[float]) -> bool:
    """A pose row: a box, then x, y and a visibility of 0, 1 or 2 for each point."""
    return len(values) % 3 == 1 and len(values) > 4 and all(seen in (0, 1, 2) for seen in values[6::3]) and 2 in values


def _pixels(share: float, side: int) -> float:
    """The roundest number that the row could stand for, so that an edge on a whole pixel is on it again."""
    value = share * side
    for digits in (0, 1, 2):
        if abs(value - round(value, digits)) <= side * _ROUNDING:
            return round(value, digits) + 0.0
    return round(value, 4)
