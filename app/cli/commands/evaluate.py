import json
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from app.cli import datasets, options
from app.cli.console import progress_bar, say, warn
from app.evaluation.choices import Choices, Side
from core.atomic import write_text
from core.errors import FileError
from inference.settings import Settings

Models = Annotated[
    list[str] | None, typer.Option("--model", help="A name from the library, or a file. Repeat it to compare models.")
]
Split = Annotated[Side, typer.Option(help="auto is test, else val, else every image that no model was trained on.")]
Report = Annotated[
    Path | None, typer.Option("--html", "--report", metavar="FILE.html", help="Write a self-contained report.")
]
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
    report: Report = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Write the result as JSON.")] = None,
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
    labels: datasets.LabelFolder = None,
    classes: datasets.ClassFile = None,
    wrong_size: datasets.SizeAnswer = None,
    events: Annotated[bool, typer.Option("--events", hidden=True, help="Print only progress, as JSON lines.")] = False,
) -> None:
    """Score models against the labels of a dataset, or of a training run."""
    settings = Settings(mode, tile, overlap, suppression, iou)
    choices = Choices(split, settings, confidence, own_confidence, _pairs(renames or []), limit)

    from app.catalogue import note_scores
    from app.evaluation import tables
    from app.evaluation.report import write_report
    from app.evaluation.result import evaluate, is_result
    from converters.discover import read_dataset
    from training.plan import MODEL_NAME, PLAN_NAME, Plan

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise FileError(report, "a report's name must end in .html")
    if out and out.exists() and not is_result(out):
        raise FileError(out, "--out would overwrite something other than an earlier result")
    with nullcontext(_print_progress) if events else progress_bar("Evaluating") as progress:
        if all((source / name).is_file() for name in (PLAN_NAME, MODEL_NAME)):
            dataset, models = Plan.load(source).dataset, models or [str(source)]
        else:
            dataset = read_dataset(source, images, save_folder=labels, class_file=classes, wrong_size=wrong_size)
        datasets.require_usable(dataset, strict=False)
        result = evaluate(dataset, models or [], choices, progress)
    for warning in result["warnings"]:
        warn(warning)
    if not events:
        print(json.dumps(result) if as_json else tables.summary(result))
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_text(out, json.dumps(result))
    if report:
        write_report(result, report)
        say(f"The report is {report}")
    with suppress(FileError, OSError):  # The result stands even if the library cannot be written to.
        note_scores(result)


def _print_progress(done: float, total: float | None) -> None:
    print(json.dumps({"event": "stage", "stage": "score", "progress": done / total if total else 0}), flush=True)


def _pairs(renames: list[str]) -> dict[str, str]:
    pairs = {old.strip(): new.strip() for old, _, new in (rename.partition("=") for rename in renames)}
    if not all((*pairs, *pairs.values())):
        raise typer.BadParameter("write OLD=NEW, such as pedestrian=person", param_hint="--rename")
    return pairs
