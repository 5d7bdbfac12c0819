"""`farwatch teach`"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import progress_bar, say, warn
from app.cli.options import FpsOption, PixelAspectOption
from app.cli.train import Event, reporter
from core.progress import Progress, unwatched
from training.teaching.hub import DOWNLOAD_MEGABYTES, TEACHER_ALIAS, TEACHER_NAME

STAGES = {
    "download": f"Downloading {TEACHER_NAME} ({DOWNLOAD_MEGABYTES} MB)",
    "choose": "Choosing frames",
    "label": "Labelling frames",
}
COMPARISON = "mAP50 from {before[map50]} to {after[map50]}, mAP50-95 from {before[map]} to {after[map]}"
TEACHER_HELP = f"detr downloads {TEACHER_NAME} ({DOWNLOAD_MEGABYTES} MB) once. Any other model needs no network."


def command(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="Footage from the camera.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. The labels go in RUN/frames.")],
    minutes: Annotated[float, typer.Option(min=0.01, max=10_000, help="Wall time, a download aside.")] = 5.0,
    teacher: Annotated[str, typer.Option(metavar="detr|M", help=TEACHER_HELP)] = TEACHER_ALIAS,
    start: Annotated[
        str | None, typer.Option("--from", metavar="M|none", help="The model to start from: the starter by default.")
    ] = None,
    classes: Annotated[
        str, typer.Option(metavar="A,B,...", help="Which of the teacher's classes: people and vehicles by default.")
    ] = "",
    resume: Annotated[bool, typer.Option("--resume", help="Carry on with RUN.")] = False,
    pixel_aspect: PixelAspectOption = None,
    fps: FpsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Report as JSON lines on stdout.")] = False,
) -> None:
    """Tune a model to one camera with no labelling: a slower, better model labels frames for it."""
    started = time.monotonic()

    from app.planning import require_training

    require_training()

    from app.catalogue import add_run
    from app.cli.lesson import Lesson, teach

    wanted = [name.strip() for name in classes.split(",") if name.strip()]
    lesson = Lesson(video, out, minutes, teacher, start, wanted, pixel_aspect, fps)
    with reporter(as_json=True) if as_json else _narrator() as report:
        if teach(lesson, report, started, resume):
            say(f"It is in the library as {add_run(out)}")


@contextmanager
def _narrator() -> Iterator[Callable[[Event], None]]:
    """One progress bar at a time: each stage's, and then the trainer's."""
    from converters.reports import count_of

    stage = ""
    progress: Progress = unwatched
    show_training: Callable[[Event], None] | None = None

    def show(event: Event) -> None:
        nonlocal stage, progress, show_training
        match event:
            case {"event": "stage"}:
                if event["stage"] != stage:
                    stage = event["stage"]
                    bars.close()
                    if stage == "download":  # Said even where no bar is drawn.
                        say(STAGES[stage])
                    progress = bars.enter_context(progress_bar(STAGES[stage]))
                progress(event["progress"], 1)
            case {"event": "labelled"}:
                objects = ", ".join(f"{name} {count:,}" for name, count in event["objects"].items())
                say(f"The teacher labelled {count_of(event['images'], 'frame')} in {event['folder']}: {objects}")
            case {"event": "comparison"}:
                frames, scores = count_of(event["images"], "frame"), COMPARISON.format(**event)
                say(f"Against the teacher's labels on {frames} held back: {scores} ({event['picture']})")
            case {"event": "stopped", "model": None}:
                say("Stopped before training began")
            case {"event": "warning"}:
                warn(event["message"])
            case _:
                if show_training is None:
                    bars.close()
                    show_training = bars.enter_context(reporter(as_json=False))
                show_training(event)

    with ExitStack() as bars:
        yield show
