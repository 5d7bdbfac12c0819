"""A job's state, in plain words."""

from pathlib import Path

from app.train.course import SCORING, STAGES, Course
from app.train.jobs import Job, Kind, State
from converters.reports import count_of

SUBJECTS = {Kind.TRAIN: "Training on", Kind.TEACH: "Teaching from", Kind.EVALUATE: "Evaluation on"}
ICONS = {
    State.WAITING: ("timer-sand", "muted"),
    State.RUNNING: ("progress-clock", "accent"),
    State.STOPPING: ("progress-clock", "muted"),
    State.STOPPED: ("pause-circle-outline", "muted"),
    State.INTERRUPTED: ("pause-circle-outline", "warning"),
    State.FAILED: ("alert-circle-outline", "danger"),
    State.FINISHED: ("check-circle-outline", "good"),
}


def subject(job: Job) -> str:
    return f"{SUBJECTS[job.kind]} {Path(job.source).name}, {job.created[:16].replace('T', ' at ')}"


def brief(job: Job, course: Course) -> str:
    """For the list of jobs."""
    if job.state is State.RUNNING:
        return f"{_stage(job, course)}, {course.progress:.0%}" if course.progress else _stage(job, course)
    return f"{job.state.title()} · {job.created[:16].replace('T', ' ')}"


def status(job: Job, course: Course) -> str:
    match job.state:
        case State.WAITING:
            return "Waiting for its turn."
        case State.RUNNING:
            left = f": {time_left(course.seconds_left)}" if course.seconds_left is not None else "…"
            return f"{_stage(job, course)}{left} You can carry on working meanwhile."
        case State.STOPPING:
            return "Stopping, and saving the best model so far…" if job.trains else "Stopping…"
        case State.FAILED:
            return f"It could not go on: {job.fault.removesuffix('.')}."
        case State.FINISHED:
            return ""
    how = "Stopped" if job.state is State.STOPPED else "The window was closed"
    if not course.learnt:
        return f"{how} before it was done. Resume to run it."
    return f"{how} at {course.learnt:.0%}. Resume carries on from the last checkpoint."


def time_left(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(5, 5 * round(seconds / 5))} seconds left."
    hours, minutes = divmod(round(seconds / 60), 60)
    parts = [count_of(amount, unit) for amount, unit in ((hours, "hour"), (minutes, "minute")) if amount]
    return f"about {' '.join(parts)} left."


def _stage(job: Job, course: Course) -> str:
    if job.trains and course.stage == SCORING:
        return "Comparing old and new"
    return STAGES.get(course.stage, "Working")
