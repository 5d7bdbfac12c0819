"""What is timed, and on how much."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.features import inputs
from resources import STARTER_MODELS


@dataclass(frozen=True)
class Job:
    """Each command is a process of its own. `window NAME` runs the script of that name in window.py."""

    name: str
    usual: int
    unit: str
    source: Callable[[Path, int], Path]
    command: str
    then: dict[str, str] = field(default_factory=dict)  # Further commands, by name, that meet what the first left.
    edits: bool = False  # It is given a copy of its source.
    home: bool = False  # Its source is copied to FARWATCH_HOME.


def arguments(command: str, source: Path, out: Path, count: int) -> list[str]:
    words = command.replace("{events}", " ".join(map(str, range(1, count + 1)))).split()
    return [word.format(source=source, out=out, model=STARTER_MODELS["baseline"]) for word in words]


def short_scan(root: Path, _events: int) -> Path:
    return inputs.scan(root, 10)


IMAGES = 1000, "images", inputs.dataset
FILM = 10, "s of video", inputs.film
SCAN = 500, "recordings", inputs.scan
LIBRARY = {"again": "models", "import": "models import {model}", "in Train": "window library {source}"}
JOBS = (
    Job("check", *IMAGES, "check {source}", {"again": "check {source}"}),
    *(Job(f"convert to {to}", *IMAGES, f"convert {{source}} {{out}} --to {to}") for to in ("voc", "yolo", "coco")),
    Job("split", *IMAGES, "split {source} {out}"),
    Job("frames", *FILM, "frames {source}/film.mp4 {out}"),
    Job("frames, most different", *FILM, "frames {source}/film.mp4 {out} --most-different 10"),
    Job("events", *SCAN, "events {source}"),
    Job("export, coverage report", *SCAN, "export {source} --out {out}"),
    Job("export", 1, "event", short_scan, "export {source} {events} --out {out} --roll 1", {"verify": "verify {out}"}),
    Job("models", 5, "models", inputs.library, "models", LIBRARY, home=True),
    Job("evaluate, without the network", 100, "images", inputs.dataset, "evaluate {source} --html {out}.html"),
    Job("detect, until the first picture", *IMAGES, "detect {source} --out {out}"),
    Job("train, until the network runs", *IMAGES, "train {source} --out {out}"),
    Job("Label", *IMAGES, "window label {source}", edits=True),
    Job("Label, one crowded image", 300, "boxes", inputs.crowd, "window crowded {source}", edits=True),
    Job("Dataset", *IMAGES, "window dataset {source}", edits=True),
    Job("Train", 20, "runs", inputs.runs, "window train {source}", home=True),
    Job("Review, new footage", 100, "recordings", inputs.recordings, "window new_footage {source}"),
    Job("Review", *SCAN, "window review {source}", edits=True),
)
ON_REQUEST = (Job("large", 5000, "images", inputs.dataset, "window large_dataset {source}"),)
