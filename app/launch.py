"""Starts Qt and the window. Where Qt would abort, this says what to install or set instead."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import UserError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from app.window import MainWindow

# The libraries that Qt's wheel leaves to the system, with their Debian and Ubuntu packages.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts")
NO_DISPLAY = "there is no display to open the window on. Start it from a desktop, or run: xvfb-run farwatch"


def run_window(start: Callable[["MainWindow"], object]) -> None:
    """Show the window, call `start` with it, and return when it closes."""
    if sys.platform == "win32":
        import_module("inference.model")  # onnxruntime's DLLs fail to load once Qt's have.
    application = _start_qt()
    from PySide6.QtCore import QTimer

    from app.faults import FaultHandler
    from app.window import MainWindow

    window = MainWindow()
    FaultHandler(window).install()
    window.show()
    QTimer.singleShot(0, lambda: start(window))
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: QTimer.singleShot(0, window.close))
    heartbeat = QTimer(window, interval=200)  # Python sees a signal only while it runs.
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    application.exec()


def show_refusal(message: str) -> None:
    """For when there is neither a window nor a console to say it in."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication, QMessageBox

    if QApplication.instance() is None:
        _start_qt()
    box = QMessageBox(QMessageBox.Icon.Warning, "Farwatch", message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def explain_failure(cause: str) -> str:
    """One line on why Qt could not start, and what to run."""
    if sys.platform != "linux":
        return f"the window cannot start: {cause}"
    if missing := missing_packages(with_screen=True):
        return f"the window needs system libraries. On Debian or Ubuntu, run: sudo apt-get install {' '.join(missing)}"
    return NO_DISPLAY if "display" in cause else f"the window cannot start: {cause}"


def missing_packages(with_screen: bool) -> list[str]:
    """The Debian and Ubuntu packages that this Linux machine lacks for the window."""
    libraries = QT_LIBRARIES | (X11_LIBRARIES if with_screen else {})
    missing = [package for library, package in libraries.items() if not _loads(library)]
    has_font = any(next(Path(folder).rglob("*.[ot]t[fc]"), None) for folder in FONT_FOLDERS)
    return missing if has_font else [*missing, "fonts-dejavu-core"]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _start_qt() -> "QApplication":
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise UserError(explain_failure(str(error))) from error
    complaints: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        complaints.append(message.partition("\n")[0])
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns.
            print(f"farwatch: {explain_failure(complaints[0])}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(listen)
    application = QApplication(["farwatch"])
    qInstallMessageHandler(None)
    application.setApplicationName("Farwatch")
    return application
