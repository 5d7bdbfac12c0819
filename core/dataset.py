"""A labelled dataset, whatever format it was read from."""

from dataclasses import dataclass
from pathlib import Path

from core.boxes import Box, Size


@dataclass(frozen=True, slots=True)
class Annotation:
    """One labelled box. Missing a `difficult` object, or finding things in an `ignore` region, is no error."""

    label: str
    box: Box
    difficult: bool = False
    ignore: bool = False


@dataclass(frozen=True, slots=True)
class Sample:
    """An image that has been labelled. With no annotations it was checked and is empty."""

    image: Path
    size: Size
    annotations: tuple[Annotation, ...]
    split: str | None = None  # train, val or test


@dataclass(frozen=True, slots=True)
class Dataset:
    root: Path
    classes: tuple[str, ...]
    samples: tuple[Sample, ...]
