"""How a job has gone so far, pieced together from the output of its processes."""

import json
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from app.train.jobs import MOST_COMPARED
from converters.reports import count_of

CHUNK = 2**18  # Bytes read at a time, so that opening a long run does not hold up the window.
POINTS = 200  # On a loss curve, however long the run.
LOG_LINES = 2000
PREPARING, TRAINING, SCORING = "prepare", "train", "score"
STAGES = {
    PREPARING: "Getting ready",
    "download": "Downloading the teacher",
    "choose": "Choosing frames",
    "label": "Labelling frames",
    TRAINING: "Learning",
    SCORING: "Scoring",
}


class Course:
    def __init__(self, output: Path) -> None:
        self.stage = PREPARING
        self.progress = 0.0  # Of the stage.
        self.learnt = 0.0  # The share of the training that is done.
        self.seconds_left: float | None = None
        self.losses: dict[int, list[float]] = {}  # By point, the mean of each of box, objectness and class.
        self.validations: dict[float, tuple[float, float]] = {}  # mAP50 and mAP50-95, by progress.
        self.plan = ""
        self.warnings: list[str] = []
        self.finished = False  # The trainer said that it ran to its end.
        self.last_line = ""  # That was not an event. After a failure, it says why.
        self.log: deque[str] = deque(maxlen=LOG_LINES)
        self._averaged = 0  # Reports in the latest point.
        self._output, self._offset, self._unfinished = output, 0, b""

    def read(self) -> bool:
        """Take in some of what is new. False if there was nothing."""
        chunk = b""
        with suppress(OSError), self._output.open("rb") as file:
            file.seek(self._offset)
            chunk = file.read(CHUNK)
        self._offset += len(chunk)
        *lines, self._unfinished = (self._unfinished + chunk).split(b"\n")
        for line in filter(None, (line.decode(errors="replace").rstrip() for line in lines)):
            try:
                self._take(json.loads(line))
            except (ValueError, TypeError, LookupError):
                self.last_line = line
                self.log.append(line)
        return bool(chunk)

    def catch_up(self) -> None:
        while self.read():
            pass

    def begin(self, stage: str) -> None:
        """A new process is about to write."""
        self.catch_up()
        self.stage, self.progress, self.seconds_left, self.last_line = stage, 0.0, None, ""

    def _take(self, event: dict[str, Any]) -> None:
        match event["event"]:
            case "stage":
                self.stage, self.progress, self.seconds_left = (
                    event["stage"],
                    event["progress"],
                    event.get("seconds_left"),
                )
            case "plan":
                checks = f" and checks its progress on {event['val']:,}" if event["val"] else ""
                judged = f" The verdict uses up to {min(event['test'], MOST_COMPARED)} more." if event["test"] else ""
                self.plan = f"It learns from {count_of(event['train'], 'image')}{checks}.{judged}"
                self.log.append("Images: {train} train, {val} val, {test} test. Device: {device}.".format(**event))
                self.log.append(f"Classes: {', '.join(event['classes'])}.")
            case "labelled":
                objects = ", ".join(f"{name} {number:,}" for name, number in event["objects"].items())
                self.log.append(f"The teacher labelled {count_of(event['images'], 'frame')}: {objects}.")
            case "warning" if event["message"] not in self.warnings:
                self.warnings.append(event["message"])
                self.log.append(f"warning: {event['message']}")
            case "step":
                self._step(event["progress"], event["losses"])
                self.seconds_left = event["seconds_left"]
            case "validation":
                self.validations[event["progress"]] = event["map50"], event["map"]
                self.log.append("{progress:4.0%}  step {step}: mAP50 {map50:.1f}, mAP50-95 {map:.1f}".format(**event))
            case "finished" | "stopped":
                self.finished = event["event"] == "finished"
                self.log.append(f"{event['event'].title()}. The best model is {event['model'] or 'yet to be made'}")

    def _step(self, progress: float, losses: list[float]) -> None:
        point = round(progress * POINTS)
        if progress < self.learnt:  # It has been resumed from a checkpoint, and what came after that is void.
            self.losses = {at: values for at, values in self.losses.items() if at < point}
            self.validations = {at: scores for at, scores in self.validations.items() if at < progress}
        self.stage, self.progress, self.learnt = TRAINING, progress, progress
        self._averaged = self._averaged + 1 if point in self.losses else 1
        means = self.losses.get(point, losses)
        self.losses[point] = [mean + (new - mean) / self._averaged for mean, new in zip(means, losses, strict=True)]
