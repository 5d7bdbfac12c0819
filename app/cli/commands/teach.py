import time
from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import say
from app.cli.narration import lesson_reporter, reporter
from app.cli.options import FpsOption, PixelAspectOption, StartOption
from training.teaching.hub import DOWNLOAD_MEGABYTES, TEACHER_ALIAS, TEACHER_NAME

TEACHER_HELP = f"detr downloads {TEACHER_NAME} ({DOWNLOAD_MEGABYTES} MB) once. Any other model needs no network."


def command(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="Footage from the camera.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. The labels go in RUN/frames.")],
    minutes: Annotated[float, typer.Option(min=0.01, max=10_000, help="Wall time, a download aside.")] = 5.0,
    teacher: Annotated[str, typer.Option(metavar="detr|M", help=TEACHER_HELP)] = TEACHER_ALIAS,
    start: StartOption = None,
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
    with reporter(as_json=True) if as_json else lesson_reporter() as report:
        if teach(lesson, report, started, resume):
            say(f"It is in the library as {add_run(out)}")
