from pathlib import Path
from typing import Annotated

import typer

from app.cli import datasets
from app.cli.console import progress_bar, say
from converters.choices import Images, Target
from core.errors import UserError


def command(
    source: datasets.Source,
    out: datasets.Out,
    ratio: Annotated[str, typer.Option(help="Shares of train, val and test.")] = "8:1:1",
    seed: Annotated[int, typer.Option(help="The same seed gives the same split.")] = 0,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Set aside the dataset's own split, and earlier ones.")
    ] = False,
    previous: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the sides of this earlier output, made on any computer.")
    ] = None,
    images: datasets.ImageFolder = None,
    classes: datasets.ClassFile = None,
    wrong_size: datasets.SizeAnswer = None,
    image_files: datasets.ImageFiles = Images.COPY,
    strict: datasets.Strict = False,
) -> None:
    """Split a dataset into train, val and test, without leaks, as YOLO."""
    from converters.export import require_free
    from converters.reports import split_lines, written_text
    from converters.split import parse_ratio, split_dataset, write_split

    try:
        shares = parse_ratio(ratio)
    except UserError as error:
        raise typer.BadParameter(str(error), param_hint="--ratio") from error
    require_free(out)
    dataset = datasets.load(source, images, classes, wrong_size)
    datasets.require_usable(dataset, strict)
    with progress_bar("Comparing images") as progress:
        split = split_dataset(dataset, shares, seed, fresh=fresh, previous=previous, progress=progress)
    datasets.require_usable(split.dataset, strict)
    with progress_bar("Writing") as progress:
        written = write_split(split, out, image_files, progress)
    datasets.report(split.dataset, written)
    say("\n".join([*split_lines(split), f"{written_text(written, Target.YOLO)} to {out}"]))
