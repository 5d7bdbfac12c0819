"""Teaches one camera: labels by a teacher, a run on them, and before and after. It loads torch."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from app.library import resolve_model
from app.planning import FRAMES_NAME, make_plan, require_no_run, starting_point
from converters.discover import read_dataset
from core.errors import FileError
from core.progress import Progress
from footage.video import Video
from inference.model import Model
from training.job import run_plan, stopping_on_signals
from training.plan import MODEL_NAME, PLAN_NAME, STOP_NAME, Plan
from training.recipe import Recipe
from training.run import Report
from training.teaching.comparison import compare
from training.teaching.detr import Detr
from training.teaching.hub import TEACHER_ALIAS, TEACHER_NAME, teacher_weights
from training.teaching.labelling import Labelling
from training.teaching.syllabus import syllabus, worth_training
from training.teaching.teacher import Teacher

LABELLING_SHARE = 0.35  # Of the whole time, at most.
MOMENTS_A_MINUTE, FEWEST_MOMENTS, MOST_MOMENTS = 15, 10, 400
COMPARISON_SHARE, LONGEST_COMPARISON = 0.015, 20.0  # Of the whole time, and in seconds.
CLOSING_SECONDS = 1.0


@dataclass(frozen=True)
class Lesson:
    video: Path
    folder: Path
    minutes: float
    teacher: str = TEACHER_ALIAS
    start: str | None = None
    classes: Sequence[str] = ()
    pixel_aspect: float | None = None
    fps: float | None = None


class _Stopped(BaseException):
    """Not an Exception, so that it passes through the hub's client."""


def teach(lesson: Lesson, report: Report, started: float, resume: bool) -> bool:
    """True unless it was stopped. `started` is the time.monotonic() from which the minutes count."""
    folder = lesson.folder
    if resume and (folder / PLAN_NAME).exists():
        plan = Plan.load(folder)
    else:
        require_no_run(folder)
        try:
            plan, started = _label(lesson, report, started)
        except _Stopped:
            (folder / STOP_NAME).unlink(missing_ok=True)
            report({"event": "stopped", "model": None})
            return False

    comparing = min(LONGEST_COMPARISON, COMPARISON_SHARE * 60 * plan.recipe.minutes)

    def with_comparison(event: dict[str, Any]) -> None:
        if event["event"] == "finished" and plan.start and plan.start.exists():
            scores = compare(plan.dataset, plan.start, folder / MODEL_NAME, comparing)
            if scores:
                report({"event": "comparison", **scores, "video": str(lesson.video)})
        report(event)

    return run_plan(plan, folder, with_comparison, started - comparing - CLOSING_SECONDS)


def _label(lesson: Lesson, report: Report, started: float) -> tuple[Plan, float]:
    """The plan, and `started` moved on by the time that a download took."""
    start, recipe = starting_point(lesson.start, None, Recipe(minutes=lesson.minutes))
    student = Model(start).classes if start else ()
    frames, stop_file = lesson.folder / FRAMES_NAME, lesson.folder / STOP_NAME

    def tell(event: dict[str, Any]) -> None:
        if event["event"] == "stage" and stop_file.exists():
            raise _Stopped
        if event["event"] == "stage" and event["stage"] != "download":
            event["seconds_left"] = round(max(0.0, started + 60 * lesson.minutes - time.monotonic()), 1)
        report(event)

    def downloading(done: float, total: float | None) -> None:
        tell({"event": "stage", "stage": "download", "progress": round(done / total, 3) if total else 0})

    with Video(lesson.video, pixel_aspect=lesson.pixel_aspect, fps=lesson.fps) as video:
        frames.mkdir(parents=True, exist_ok=True)
        with stopping_on_signals(stop_file):
            teacher, downloading_seconds = _teacher(lesson, student, downloading)
            started += downloading_seconds
            now = time.monotonic()
            deadline = now + LABELLING_SHARE * (started + 60 * lesson.minutes - now)
            moments = min(max(FEWEST_MOMENTS, round(MOMENTS_A_MINUTE * lesson.minutes)), MOST_MOMENTS)
            Labelling(teacher, video, frames, deadline, tell).run(moments)
        for warning in video.warnings:
            report({"event": "warning", "message": warning})

    dataset = read_dataset(frames)
    objects = Counter(each.label for sample in dataset.samples for each in sample.annotations if not each.ignore)
    if not objects:
        raise FileError(lesson.video, f"the teacher found nothing to learn from ({', '.join(teacher.classes)})")
    report({"event": "labelled", "folder": str(frames), "images": len(dataset.samples), "objects": objects})
    dataset = replace(dataset, classes=worth_training(dataset, student))
    plan = make_plan(dataset, lesson.folder, recipe, start, lambda text: report({"event": "warning", "message": text}))
    plan = replace(plan, credit=f"{lesson.video.name}, model-labelled by {teacher.name}")
    plan.save(lesson.folder)
    return plan, started


def _teacher(lesson: Lesson, student: Sequence[str], progress: Progress) -> tuple[Teacher, float]:
    """With the seconds spent on fetching it."""
    if lesson.teacher not in (TEACHER_ALIAS, TEACHER_NAME):
        model = Model(resolve_model(lesson.teacher))
        return Teacher(model, model.name, syllabus(model.classes, student, lesson.classes)), 0.0
    lessons = syllabus(Detr.card.classes, student, lesson.classes)  # A wrong name is refused before the download.
    began = time.monotonic()
    weights = teacher_weights(progress)
    seconds = time.monotonic() - began
    return Teacher(Detr(weights), TEACHER_NAME, lessons), seconds
