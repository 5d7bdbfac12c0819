"""A labelled dataset, whatever format it was read from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from core.boxes import Box, Size

SPLITS = ("train", "val", "test")
IGNORE_LABEL = "ignore"  # The label of a region to ignore that belongs to no class. It is never a class itself.


@dataclass(frozen=True, slots=True)
class Annotation:
    """One labelled box. Missing a `difficult` object, or finding things in an `ignore` region, is no error."""

    label: str
    box: Box
    difficult: bool = False
    ignore: bool = False
    model: str | None = None  # The model that proposed it, if it is model-labelled.
    key: int | None = field(default=None, compare=False)  # Its place in the file it was read from.


@dataclass(frozen=True, slots=True)
class Sample:
    """An image that has been labelled. With no annotations it was checked and is empty."""

    image: Path
    size: Size
    annotations: tuple[Annotation, ...]
    split: str | None = None  # train, val or test
    label_file: Path | None = None
    verified: bool = False


class Fault(StrEnum):
    """Kinds of problem, worst first."""

    BROKEN = "broken"
    SIZE = "size"
    CLASSES = "classes"
    SAME_NAME = "same-name"
    LEAK = "leak"
    ORPHANED = "orphaned"
    ZERO_AREA = "zero-area"
    OFF_IMAGE = "off-image"
    DUPLICATE = "duplicate"
    TOO_SMALL = "too-small"
    ORIENTATION = "orientation"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong in `path`. An error keeps its image out of the dataset; a warning does not."""

    kind: Fault
    path: Path
    message: str
    image: Path | None = None
    box: Box | None = None
    error: bool = False

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


@dataclass(frozen=True, slots=True)
class Dataset:
    root: Path
    classes: tuple[str, ...]
    samples: tuple[Sample, ...]
    format: str = "voc"
    problems: tuple[Problem, ...] = ()
    unlabelled: tuple[Path, ...] = ()  # Images still to do.
    unread: Mapping[str, int] = field(default_factory=dict)  # Counts of what the files hold besides boxes, by name.
