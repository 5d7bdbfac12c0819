from pathlib import Path
from typing import Annotated

import typer

from app.cli import options
from app.cli.console import progress_bar, say, warn
from core.atomic import replacing
from core.errors import FileError
from inference.settings import Settings


def command(
    source: Annotated[Path, typer.Argument(help="An image, a video, or a folder of them.")],
    out: Annotated[Path, typer.Option(help="The file to write: a line of JSON for each picture.")],
    model: options.ModelOption = None,
    mode: options.ModeOption = Settings.mode,
    conf: Annotated[
        float | None, typer.Option(min=0, max=1, help="The least score written. Each model has its own default.")
    ] = None,
    every: Annotated[int, typer.Option(min=1, help="Take frames 0, N, 2N... of a video.")] = 1,
    tile: options.TileOption = Settings.tile,
    overlap: options.OverlapOption = Settings.overlap,
    suppression: options.SuppressionOption = Settings.suppression,
    iou: options.IouOption = Settings.iou,
    smallest: Annotated[
        int, typer.Option(min=3, help="Height in pixels of the smallest moving thing that motion mode must notice.")
    ] = Settings.smallest,
    pixel_aspect: options.PixelAspectOption = None,
    fps: options.FpsOption = None,
) -> None:
    """Find people and vehicles, and write their boxes."""
    from app.detection import Detection, find_sources
    from app.library import resolve_model
    from inference.model import Model

    sources = find_sources(source)
    if out.is_dir():
        raise FileError(out, "this is a folder; --out takes the name of a file")
    model_file = resolve_model(model)
    if out.exists() and any(out.samefile(path) for path in (*sources, model_file) if path.exists()):
        raise FileError(out, "--out would overwrite an input")
    settings = Settings(mode, tile, overlap, suppression, iou, smallest=smallest)
    detection = Detection(Model(model_file), settings, conf, every, pixel_aspect, fps)
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as draft, draft.open("w", encoding="utf-8") as lines, progress_bar("Detecting") as report:
        lines.writelines(detection.lines(source, sources, report, warn))
    say(f"{out}: {detection.objects:,} objects in {detection.pictures:,} picture{'s' * (detection.pictures != 1)}")
