"""Runs jobs one at a time, each step in a child process."""

import shutil
import subprocess
from collections import deque
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.catalogue import add_run
from app.children import REFUSAL, last_words, start_child
from app.train.course import PREPARING, SCORING, Course
from app.train.jobs import OUTPUT_NAME, Job, State, stored_jobs
from app.workers import Worker
from core.errors import UserError, describe
from training.plan import CHECKPOINT_NAME, STOP_NAME

POLL_MS = 250
PATIENCE_SECONDS = 8  # On closing, for the trainer to write its checkpoint.


class JobQueue(QObject):
    changed = Signal(object)  # A job, whose state has changed.
    progressed = Signal(object)
    ended = Signal(object)
    model_added = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = stored_jobs()
        self.current: Job | None = None
        self._waiting: deque[Job] = deque()
        self._courses: dict[Job, Course] = {}
        self._child: subprocess.Popen[bytes] | None = None
        self._scoring = False
        self._librarian = Worker(self)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    def course(self, job: Job) -> Course:
        return self._courses.setdefault(job, Course(job.folder / OUTPUT_NAME))

    def submit(self, job: Job) -> None:
        """Queue a new job, or one that is to be resumed."""
        if job not in self.jobs:
            self.jobs.append(job)
        self._waiting.append(job)
        job.state, job.fault = State.WAITING, ""
        self.changed.emit(job)
        self._timer.start()
        self._poll()

    def stop(self, job: Job) -> None:
        if job in self._waiting:
            self._waiting.remove(job)
            self._set(job, State.STOPPED)
        elif job is self.current:
            self._ask_to_stop(job)
            self._set(job, State.STOPPING)

    def remove(self, job: Job) -> None:
        if job.state.live or job.has_process:
            raise UserError(f"{job.name} is still running; stop it first")
        with suppress(FileNotFoundError):
            shutil.rmtree(job.folder)
        self.jobs.remove(job)
        self._courses.pop(job, None)

    def shut_down(self) -> None:
        """What is unfinished can be resumed in the next window."""
        self._timer.stop()
        self._waiting.clear()
        if self.current and self._child:
            self._ask_to_stop(self.current)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(PATIENCE_SECONDS)
            self._child.kill()
            self._child.wait()
        self.current = self._child = None

    def _ask_to_stop(self, job: Job) -> None:
        if not self._child:
            return
        if not self._scoring and self.course(job).stage != PREPARING:  # Until then, there is nothing to save.
            with suppress(OSError):  # A full disk may refuse even an empty file.
                (job.folder / STOP_NAME).touch()
                return
        self._child.terminate()

    def _poll(self) -> None:
        if job := self.current:
            status = self._child.poll() if self._child else None
            if self.course(job).read():
                self.progressed.emit(job)
            if status is not None:
                self._child = None
                self._after_step(job, status)
        elif not self._waiting:
            self._timer.stop()
        elif not self._waiting[0].has_process:
            job = self.current = self._waiting.popleft()
            job.state = State.RUNNING
            if not job.trains:
                self._launch(job, job.scoring_command(), scoring=True)
            elif job.trained:
                self._enter_model(job)
            else:
                self._launch(job, job.training_command(), scoring=False)

    def _launch(self, job: Job, command: list[object], scoring: bool) -> None:
        self._scoring = scoring
        self.course(job).begin(SCORING if scoring else PREPARING)
        try:
            for stale in (job.folder / STOP_NAME, job.result_file):
                stale.unlink(missing_ok=True)
            with (job.folder / OUTPUT_NAME).open("ab") as output:
                self._child = start_child(command, output, subprocess.STDOUT)
        except OSError as error:
            self._fail(job, describe(error))
        else:
            job.pid = self._child.pid
            self._set(job, job.state)

    def _after_step(self, job: Job, status: int) -> None:
        course = self.course(job)
        course.catch_up()
        if status and (job.state is not State.STOPPING or course.last_line.startswith(REFUSAL)):
            job.fault = job.fault or _full_disk(job) or last_words(course.last_line, status)
        if self._scoring:
            self._end(job, complete=not status and (job.trained or not job.trains))
        elif job.model_file.exists():  # However the training ended, its best model is worth a look.
            job.trained, job.state = course.finished, State.RUNNING
            self._enter_model(job)
        else:
            self._end(job)

    def _enter_model(self, job: Job) -> None:
        def entered(name: str) -> None:
            self.model_added.emit()
            if job.state is State.STOPPING:
                self._end(job)
            else:
                self._launch(job, job.scoring_command(name), scoring=True)

        self.course(job).begin(SCORING)
        self._set(job, job.state)
        self._librarian.run(lambda _: add_run(job.folder), entered, partial(self._fail, job))

    def _fail(self, job: Job, fault: str) -> None:
        job.fault = job.fault or fault
        self._end(job)

    def _end(self, job: Job, complete: bool = False) -> None:
        self.current, job.pid = None, 0
        self._set(job, State.FAILED if job.fault else State.FINISHED if complete else State.STOPPED)
        if job.state is State.FINISHED:
            with suppress(OSError):  # It is several times the size of the model, and there is nothing left to resume.
                (job.folder / CHECKPOINT_NAME).unlink()
        self.ended.emit(job)

    def _set(self, job: Job, state: State) -> None:
        job.state = state
        with suppress(UserError):  # On a full disk the job is later found interrupted, and can be resumed.
            job.save()
        self.changed.emit(job)


def _full_disk(job: Job) -> str:
    """A child that has filled the disk cannot write down why it failed."""
    with suppress(OSError):
        if shutil.disk_usage(job.folder).free < 2**20:
            return f"the disk that holds {job.folder} is full; make room, then resume"
    return ""
