"""Runs ordinary functions and generators off the GUI thread, and hands their results back on it."""

import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from core.errors import UserError, describe

Result = TypeVar("Result")
REPORT_INTERVAL = 0.05


class Cancelled(BaseException):
    """Unwinds a job that is no longer wanted, past any `except Exception` on the way."""


class Job:
    """What running work sees of its worker."""

    def __init__(self, post: Callable[["Job", Callable[[], object]], None], progress: Callable[[float, float], None]):
        self.stop = threading.Event()
        self._post = post
        self._progress = progress
        self._reported = 0.0

    @property
    def cancelled(self) -> bool:
        return self.stop.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, done: float, total: float | None = None) -> None:
        """Show progress, and end the work here if it was cancelled. Cheap enough to call for every item."""
        self.check()
        if time.monotonic() - self._reported > REPORT_INTERVAL:
            self._reported = time.monotonic()
            self.call(self._progress, done, total or 0)

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        """Call `function` on the GUI thread, unless the job is cancelled first."""
        self._post(self, lambda: function(*arguments))


class Worker(QObject):
    """One job at a time: starting another cancels the last, and nothing more is heard from a cancelled job."""

    busy_changed = Signal(bool)
    progressed = Signal(float, float)  # done, total or 0
    failed = Signal(str)  # a message for the user, from a job that has no `failed` of its own
    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._job: Job | None = None
        self._threads: list[threading.Thread] = []
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run(
        self,
        work: Callable[[Job], Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Call `work(job)` on a thread; then, on the GUI thread, `done(result)` or `failed(message)`."""
        if self._job:
            self._job.stop.set()
        job = self._job = Job(self._posted.emit, self.progressed.emit)
        thread = threading.Thread(target=self._perform, args=(job, work, done, failed or self.failed.emit), daemon=True)
        self._threads = [earlier for earlier in self._threads if earlier.is_alive()] + [thread]
        self.busy_changed.emit(True)
        thread.start()

    def stream(
        self,
        work: Callable[[Job], Iterable[Result]],
        each: Callable[[Result], object],
        done: Callable[[], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """As `run`, for a generator: `each(item)` is called on the GUI thread, and cancelling ends it at a yield."""

        def drain(job: Job) -> None:
            for item in work(job):
                job.check()
                job.call(each, item)

        self.run(drain, (lambda _: done()) if done else None, failed)

    def cancel(self) -> None:
        if self._job:
            self._job.stop.set()
            self._job = None
            self.busy_changed.emit(False)

    def shut_down(self, patience: float = 10) -> None:
        """Cancel, and wait for the threads to let go of their files."""
        self.cancel()
        for thread in self._threads:
            thread.join(patience)

    def _perform(
        self,
        job: Job,
        work: Callable[[Job], Any],
        done: Callable[[Any], object] | None,
        failed: Callable[[str], object],
    ) -> None:
        try:
            job.call(self._finish, done, work(job))
        except Cancelled:
            pass
        except (UserError, OSError) as error:
            job.call(self._finish, failed, describe(error))
        except Exception as error:
            job.call(self._finish, lambda fault: sys.excepthook(type(fault), fault, fault.__traceback__), error)

    def _finish(self, callback: Callable[[Any], object] | None, value: object) -> None:
        self._job = None
        self.busy_changed.emit(False)
        if callback:
            callback(value)

    def _deliver(self, job: Job, call: Callable[[], object]) -> None:
        if job is self._job:
            call()
