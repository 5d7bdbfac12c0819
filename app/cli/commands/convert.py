from typing import Annotated

import typer

from app.cli import datasets
from app.cli.console import progress_bar, say
from converters.choices import Images, Target


def command(
    source: datasets.Source,
    out: datasets.Out,
    to: Annotated[Target, typer.Option(case_sensitive=False, help="The format to write.")],
    images: datasets.ImageFolder = None,
    classes: datasets.ClassFile = None,
    wrong_size: datasets.SizeAnswer = None,
    image_files: datasets.ImageFiles = Images.COPY,
    strict: datasets.Strict = False,
) -> None:
    """Write a dataset as Pascal VOC, YOLO or COCO."""
    from converters.export import require_free, write_dataset
    from converters.reports import written_text

    require_free(out)
    dataset = datasets.load(source, images, classes, wrong_size)
    datasets.require_usable(dataset, strict)
    with progress_bar("Writing") as progress:
        written = write_dataset(dataset, out, to, image_files, progress)
    datasets.report(dataset, written)
    say(f"{written_text(written, to)} to {out}")
