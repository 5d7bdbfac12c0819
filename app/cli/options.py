"""Options that several commands share."""

from typing import Annotated

import typer

from inference.settings import Mode, Suppression

ModelOption = Annotated[
    str | None, typer.Option("--model", help="improved (the default), baseline, a name from the library, or a file.")
]
StartOption = Annotated[
    str | None, typer.Option("--from", metavar="M|none", help="The model to start from: the starter by default.")
]
ModeOption = Annotated[Mode, typer.Option(help="Where to look. auto is motion for video and tiled for stills.")]
TileOption = Annotated[int, typer.Option(min=128, max=4096, help="Longest side of a tile, in pixels.")]
OverlapOption = Annotated[float, typer.Option(min=0, max=0.75, help="Share of a tile that its neighbour repeats.")]
SuppressionOption = Annotated[Suppression, typer.Option(help="How the overlap of two boxes is measured.")]
IouOption = Annotated[float, typer.Option(min=0, max=1, help="Boxes that overlap more than this are one object.")]
PixelAspectOption = Annotated[
    float | None, typer.Option(help="A pixel's width over its height, where the video does not say (2 for 1080N).")
]
FpsOption = Annotated[float | None, typer.Option(help="Frames a second, where the video does not say.")]
