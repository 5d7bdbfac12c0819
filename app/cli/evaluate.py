import json
from typing import Annotated

import typer

from app.cli import datasets, options
from app.cli.console import progress_bar, warn
from app.evaluation.choices import Choices, Side
from inference.settings import Settings

Models = Annotated[
    list[str] | None, typer.Option("--model", help="A name from the library, or a file. Repeat it to compare models.")
]
Split = Annotated[Side, typer.Option(help="auto is test, else val, else every image that no model was trained on.")]
Confidence = Annotated[
    float | None,
    typer.Option("--conf", min=0, max=1, help="The least score counted. By default it is chosen on the val side."),
]
OwnConfidence = Annotated[bool, typer.Option("--own-conf", help="Count from each model's own confidence.")]
Renames = Annotated[
    list[str] | None, typer.Option("--rename", metavar="OLD=NEW", help="Take one class name for another. Repeatable.")
]


def command(
    source: datasets.Source,
    models: Models = None,
    split: Split = Side.AUTO,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    confidence: Confidence = None,
    own_confidence: OwnConfidence = False,
    renames: Renames = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Score this many images at most, evenly spread.")] = None,
    mode: options.ModeOption = Settings.mode,
    tile: options.TileOption = Settings.tile,
    overlap: options.OverlapOption = Settings.overlap,
    suppression: options.SuppressionOption = Settings.suppression,
    iou: options.IouOption = Settings.iou,
    images: datasets.ImageFolder = None,
    classes: datasets.ClassFile = None,
    wrong_size: datasets.SizeAnswer = None,
) -> None:
    """Score models against a dataset's labels."""
    settings = Settings(mode, tile, overlap, suppression, iou)
    choices = Choices(split, settings, confidence, own_confidence, _pairs(renames or []), limit)

    from app.evaluation import tables
    from app.evaluation.result import evaluate

    dataset = datasets.load(source, images, classes, wrong_size)
    datasets.require_usable(dataset, strict=False)
    with progress_bar("Evaluating") as progress:
        result = evaluate(dataset, models or [], choices, progress)
    for warning in result["warnings"]:
        warn(warning)
    parts = tables.subject(result), *map(tables.plain_text, tables.tables(result)), tables.confidence_note(result)
    print(json.dumps(result) if as_json else "\n\n".join(parts))


def _pairs(renames: list[str]) -> dict[str, str]:
    pairs = {old.strip(): new.strip() for old, _, new in (rename.partition("=") for rename in renames)}
    if not all((*pairs, *pairs.values())):
        raise typer.BadParameter("write OLD=NEW, such as pedestrian=person", param_hint="--rename")
    return pairs
