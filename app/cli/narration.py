"""Shows the events of a training or a lesson, to a program or to a person."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from app.cli.console import progress_bar, say, warn
from core.progress import Progress, unwatched
from training.teaching.hub import DOWNLOAD_MEGABYTES, TEACHER_NAME

Event = dict[str, Any]

STAGES = {
    "download": f"Downloading {TEACHER_NAME} ({DOWNLOAD_MEGABYTES} MB)",
    "choose": "Choosing frames",
    "label": "Labelling frames",
}
COMPARISON = "mAP50 from {before[map50]} to {after[map50]}, mAP50-95 from {before[map]} to {after[map]}"


@contextmanager
def reporter(as_json: bool) -> Iterator[Callable[[Event], None]]:
    if as_json:
        yield lambda event: print(json.dumps(event), flush=True)
        return
    with progress_bar("Training") as progress:

        def show(event: Event) -> None:
            match event["event"]:
                case "warning":
                    warn(event["message"])
                case "plan":
                    say("Images: {train} to learn from, {val} to check on, {test} kept back ({device})".format(**event))
                case "step":
                    progress(event["progress"], 1)
                case "validation":
                    say("{progress:4.0%}  step {step}: mAP50 {map50:.1f}, mAP50-95 {map:.1f}".format(**event))
                case "finished":
                    say(f"The best model is {event['model']}")
                case "stopped":
                    say(f"Stopped; --resume carries on. The best model so far is {event['model']}")

        yield show


@contextmanager
def lesson_reporter() -> Iterator[Callable[[Event], None]]:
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
