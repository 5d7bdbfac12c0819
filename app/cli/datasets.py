"""What the commands that read a dataset have in common."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import progress_bar, warn
from converters.choices import Images, WrongSize
from core.errors import FileError

if TYPE_CHECKING:
    from converters.export import Written
    from core.dataset import Dataset

Source = Annotated[
    Path,
    typer.Argument(metavar="DATASET", help="A VOC, YOLO, COCO, CVAT or VisDrone folder, or its JSON, XML or YAML."),
]
Out = Annotated[Path, typer.Argument(metavar="OUT", help="A new or empty folder.")]
ImageFolder = Annotated[Path | None, typer.Option("--images", metavar="DIR", help="Where the images are, if apart.")]
LabelFolder = Annotated[Path | None, typer.Option("--labels", metavar="DIR", help="Where the labels are, if apart.")]
ClassFile = Annotated[Path | None, typer.Option("--classes", metavar="FILE", help="Class names, one a line.")]
SizeAnswer = Annotated[
    WrongSize | None,
    typer.Option("--wrong-size", help="Where the recorded size is not the image's: scale the boxes, or keep them."),
]
ImageFiles = Annotated[
    Images, typer.Option("--image-files", help="Copy the images, hard-link them, or write the labels alone.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Write nothing if any file has an error.")]


def load(source: Path, images: Path | None, class_file: Path | None, wrong_size: WrongSize | None) -> Dataset:
    from converters.discover import read_dataset

    with progress_bar("Reading") as progress:
        return read_dataset(source, images, class_file=class_file, wrong_size=wrong_size, progress=progress)


def require_usable(dataset: Dataset, strict: bool) -> None:
    from converters.discover import require_samples

    errors = [problem for problem in dataset.problems if problem.error]
    if not dataset.samples or (strict and errors):
        for problem in errors[1:]:
            warn(problem)
        require_samples(dataset)
        raise FileError(errors[0].path, errors[0].message)


def report(dataset: Dataset, written: Written) -> None:
    from converters.reports import change_lines

    for problem in dataset.problems:
        warn(f"{problem} (left out)" if problem.error else problem)
    for line in change_lines(dataset, written):
        warn(line)
