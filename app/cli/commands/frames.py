from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import progress_bar, say, warn
from app.cli.options import FpsOption, PixelAspectOption


def command(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="The video to take frames from.")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The folder to add them to.")],
    at: Annotated[str | None, typer.Option(metavar="N,N,...", help="These frames, counted from 0.")] = None,
    every: Annotated[int | None, typer.Option(metavar="N", min=1, help="Frames 0, N, 2N...")] = None,
    interval: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0.001, help="One frame in so many seconds.")
    ] = None,
    most_different: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The N frames least like each other.")
    ] = None,
    pixel_aspect: PixelAspectOption = None,
    fps: FpsOption = None,
) -> None:
    """Take frames from a video for labelling: one a second, unless an option says otherwise.

    Writes OUT/<stem>_<frame, six digits>.jpg. Each image records its video and time. No file is replaced.
    """
    if sum(option is not None for option in (at, every, interval, most_different)) > 1:
        raise typer.BadParameter("give only one of --at, --every, --interval and --most-different")
    numbers = None if at is None else _frame_numbers(at)

    from footage.sampling import Choice, save_frames
    from footage.video import Video

    with Video(video, pixel_aspect=pixel_aspect, fps=fps) as opened:
        with progress_bar("Comparing frames") as progress:
            indices = Choice(numbers, every, interval, most_different).frames_of(opened, progress)
        with progress_bar("Saving frames") as progress:
            for done, _ in enumerate(save_frames(opened, indices, out), 1):
                progress(done, len(indices))
        for warning in opened.warnings:
            warn(warning)
    say(f"{len(indices):,} frame{'' if len(indices) == 1 else 's'} of {video.name} in {out}")


def _frame_numbers(text: str) -> list[int]:
    try:
        numbers = [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if not numbers:
        raise typer.BadParameter("give frame numbers, such as 0,25,50", param_hint="--at")
    return numbers
