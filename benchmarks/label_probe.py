"""Starts a labelling program on a folder and times it from inside: label_probe.py PROGRAM FOLDER START_TIME

label.py runs this with each program's own Python, so it needs only the standard library and that program's Qt.
The folder's name is the task.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

PROGRAMS = {  # Qt binding, entry point, options
    "farwatch": ("PySide6", "app.cli", []),
    "labelme": ("PyQt5", "labelme.__main__", []),
    "x-anylabeling": ("PyQt6", "anylabeling.app", ["--no-auto-update-check", "--filename"]),
}
GRIP = (960, 540)  # the middle of the box to drag
STARTING_MS = 20  # between looks at a program that is starting, which more would slow
PRESSES, PAUSE, DRAG_SECONDS = 15, 0.25, 2.0

program, folder, started = sys.argv[1], Path(sys.argv[2]), float(sys.argv[3])
binding, entry, options = PROGRAMS[program]
core, gui, widgets = (import_module(f"{binding}.{name}") for name in ("QtCore", "QtGui", "QtWidgets"))
Qt, Application = core.Qt, widgets.QApplication
figures: dict[str, float] = {}


class Canvas(core.QObject):
    """The program's canvas, and what it had on show each time it was painted."""

    def __init__(self, widget) -> None:
        super().__init__()
        self.widget, self.painted, self.paints = widget, None, 0
        widget.installEventFilter(self)
        widget.update()

    def eventFilter(self, _, event) -> bool:
        if event.type() == core.QEvent.Type.Paint:
            self.painted, self.paints = self.picture(), self.paints + 1
        return False

    def picture(self) -> object:
        if program == "farwatch":
            return None if self.widget.picture is None else id(self.widget.picture)
        return self.widget.pixmap.cacheKey() if self.widget.pixmap and not self.widget.pixmap.isNull() else None

    def place(self, x: float, y: float):
        if program == "farwatch":
            return self.widget.to_widget(x, y)
        offset = self.widget._compute_image_origin_offset() if program == "labelme" else self.widget.offset_to_center()
        return (core.QPointF(x, y) + offset) * self.widget.scale

    def mouse(self, kind: str, at, held: bool) -> None:
        left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        buttons = none if kind == "MouseMove" else left, left if held else none
        event = gui.QMouseEvent(getattr(core.QEvent.Type, kind), at, at, *buttons, Qt.KeyboardModifier.NoModifier)
        Application.sendEvent(self.widget, event)


def until(condition: Callable[[], object]) -> Iterator[None]:
    while not condition():
        yield


def rest(seconds: float) -> Iterator[None]:
    end = time.perf_counter() + seconds
    yield from until(lambda: time.perf_counter() > end)


def page_through(canvas: Canvas, pause: float) -> Iterator[None]:
    """From the key going down until the new picture has been painted."""
    press, times = import_module(f"{binding}.QtTest").QTest.keyClick, []
    for _ in range(PRESSES if pause else PRESSES - 2):
        yield from rest(pause)
        before, start = canvas.painted, time.perf_counter()
        press(canvas.widget, Qt.Key.Key_D)
        yield from until(lambda before=before: canvas.painted not in (before, None))
        times.append(1000 * (time.perf_counter() - start))
    name = "next ms" if pause else "next with no pause ms"
    figures[name], figures[f"slowest {name}"] = statistics.median(times), max(times)


def drag(canvas: Canvas) -> Iterator[None]:
    """Each move waits for its repaint. Letting go is timed until the label file has changed."""
    grip, file = canvas.place(*GRIP), folder / ("f0.xml" if program == "farwatch" else "f0.json")
    before = file.read_bytes()
    canvas.mouse("MouseMove", grip, held=False)
    canvas.mouse("MouseButtonPress", grip, held=True)
    yield from rest(PAUSE)
    start, moves = time.perf_counter(), 0
    while time.perf_counter() - start < DRAG_SECONDS:
        paints, moves = canvas.paints, moves + 1
        at = grip + core.QPointF(6 + moves % 40, 6)
        canvas.mouse("MouseMove", at, held=True)
        yield from until(lambda paints=paints: canvas.paints > paints)
    figures["drag frames/s"] = moves / (time.perf_counter() - start)
    start = time.perf_counter()
    canvas.mouse("MouseButtonRelease", at, held=False)
    yield from until(lambda: file.read_bytes() != before)
    figures["saved after ms"] = 1000 * (time.perf_counter() - start)


def script(timer) -> Iterator[None]:
    def canvases() -> list[object]:
        return [each for each in Application.allWidgets() if type(each).__name__ == "Canvas" and each.isVisible()]

    yield from until(canvases)
    canvas = Canvas(canvases()[0])
    yield from until(lambda: canvas.painted)
    figures["ready s"] = time.time() - started
    timer.setInterval(1)
    if folder.name != "warm-up":
        canvas.widget.window().showMaximized()
        canvas.widget.window().activateWindow()
        yield from until(canvas.widget.isActiveWindow)
        yield from rest(0.5)
    if folder.name == "crowd":
        yield from drag(canvas)
    elif folder.name != "warm-up":
        yield from page_through(canvas, PAUSE)
        yield from page_through(canvas, 0)
    figures["peak MB"] = peak_megabytes()


def peak_megabytes() -> float:
    """Linux only. Unlike getrusage, this leaves out the parent process's memory."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def run_with_probe(*_: object) -> int:
    """Stands in for QApplication.exec, and takes a step of the script on each turn of the event loop."""
    timer = core.QTimer(interval=STARTING_MS)
    steps = script(timer)

    def step() -> None:
        try:
            next(steps)
        except StopIteration:
            print(json.dumps(figures), flush=True)
            os._exit(0)

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(step)
    timer.start()
    return event_loop()


event_loop = Application.exec
Application.exec = Application.exec_ = run_with_probe
sys.path.pop(0)  # The benchmarks' names must not hide the program's modules.
sys.argv = [program, *options, str(folder.with_name("few") if folder.name == "warm-up" else folder)]
import_module(entry).main()
