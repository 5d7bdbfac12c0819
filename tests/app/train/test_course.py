import json

import pytest

from app.train.course import POINTS, Course
from app.train.jobs import JOB_NAME, Kind, State, new_job, stored_jobs
from app.train.wording import time_left


def step(progress, loss=1.0):
    return json.dumps({"event": "step", "progress": progress, "seconds_left": 9, "losses": [loss] * 3}) + "\n"


def validation(progress):
    return json.dumps({"event": "validation", "step": 1, "progress": progress, "map50": 50, "map": 20}) + "\n"


def course_of(tmp_path, *lines):
    (tmp_path / "log").write_text("".join(lines))
    course = Course(tmp_path / "log")
    course.catch_up()
    return course


@pytest.mark.parametrize(
    ("val", "test", "words"),
    [
        (1, 2, "It learns from 12 images and checks its progress on 1. The verdict uses up to 2 more."),
        (3, 0, "It learns from 12 images and checks its progress on 3."),
        (0, 250, "It learns from 12 images. The verdict uses up to 100 more."),
    ],
)
def test_the_plan_counts_the_verdicts_images_apart_from_those_that_check_progress(tmp_path, val, test, words):
    plan = {"event": "plan", "train": 12, "val": val, "test": test, "classes": ["car"], "device": "cpu"}
    assert course_of(tmp_path, json.dumps(plan), "\n").plan == words


def test_a_line_that_is_half_written_waits_for_its_end(tmp_path):
    course = course_of(tmp_path, "3\n", step(0.5)[:20])
    assert (course.progress, list(course.log)) == (0, ["3"])
    with (tmp_path / "log").open("a") as log:
        log.write(step(0.5)[20:])
    assert course.read() and course.progress == 0.5


def test_what_followed_the_checkpoint_is_dropped_on_resuming(tmp_path):
    course = course_of(tmp_path, step(0.1), validation(0.1), step(0.5), validation(0.5), step(0.2, loss=7))
    assert (list(course.validations), [losses[0] for losses in course.losses.values()]) == ([0.1], [1, 7])


def test_a_long_run_is_averaged_into_a_short_curve(tmp_path):
    course = course_of(tmp_path, *(step(at / 10_000, at % 2) for at in range(10_000)))
    assert len(course.losses) == POINTS + 1
    assert course.losses[POINTS // 2][0] == pytest.approx(0.5, abs=0.02)


def test_jobs_come_back_in_order_and_a_damaged_one_hides_no_other(tmp_path):
    jobs = [new_job(Kind.TRAIN, tmp_path, [f"--seed={seed}"], []) for seed in range(3)]
    jobs[0].state = State.FINISHED
    jobs[0].save()
    (jobs[1].folder / JOB_NAME).write_text('{"format": 1, "state": "waiting"')
    stored = [(job.options, job.state) for job in stored_jobs()]
    assert stored == [(["--seed=0"], State.FINISHED), (["--seed=2"], State.INTERRUPTED)]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "5 seconds"), (42, "40 seconds"), (61, "1 minute"), (3599, "1 hour"), (7500, "2 hours 5 minutes")],
)
def test_time_left_is_rounded_as_a_person_would(seconds, words):
    assert time_left(seconds) == f"about {words} left."
