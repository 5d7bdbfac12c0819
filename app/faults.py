"""What happens after an error that nobody foresaw: the user's work is saved, and a log is left to send in."""

import platform
import sys
import threading
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal

from app.version import farwatch_version
from app.window import MainWindow
from core.errors import UserError, describe
from core.folders import data_folder
from widgets.messages import opening

LARGEST_LOG = 1_000_000


class FaultHandler(QObject):
    """Its `handle` takes the place of `sys.excepthook`. The window stays open."""

    _raised = Signal(object)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._logged: set[str] = set()
        self._raised.connect(self._respond, Qt.ConnectionType.QueuedConnection)  # from any thread, or from painting

    def install(self) -> None:
        sys.excepthook = self.handle
        threading.excepthook = lambda fault: self._raised.emit(fault.exc_value)

    def handle(self, _kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        self._raised.emit(error)

    def _respond(self, error: BaseException) -> None:
        if isinstance(error, UserError | OSError):
            self._window.messages.fail(describe(error))
            return
        saved = self._save_work()
        outcome = "Your work was saved." if saved else "Your latest changes may not have been saved."
        try:
            log = self._log(error)
        except OSError as trouble:
            self._window.messages.fail(f"Something went wrong: {error!r}. {outcome} No log: {describe(trouble)}")
        else:
            offer = opening(log, "Open the log")
            self._window.messages.fail(f"Something went wrong. {outcome} The details are in {log}", offer)

    def _save_work(self) -> bool:
        """Each workspace gets its turn, even if the fault lies in another's saving."""
        saved = True
        for workspace in self._window.workspaces.values():
            self._window.messages.clear()
            try:
                workspace.save_work()
            except Exception as error:
                saved = False
                with suppress(OSError):
                    self._log(error)
            saved &= self._window.messages.level != "danger"
        return saved

    def _log(self, error: BaseException) -> Path:
        """Once for each different fault, since one in painting or in a timer comes many times a second."""
        log = data_folder() / "errors.log"
        trace = "".join(traceback.format_exception(error))
        if trace not in self._logged:
            heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} Farwatch {farwatch_version()}, {platform.platform()}"
            full = log.exists() and log.stat().st_size > LARGEST_LOG
            with log.open("w" if full else "a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{heading}\n{trace}\n")
            self._logged.add(trace)
        return log
