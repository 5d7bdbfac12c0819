"""What the user sets for a camera: zones, lines and masks drawn on the picture, its clock, and its pixel shape."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from core.errors import UserError
from footage.cameras import Camera, Point, Shape
from footage.clock import Clock
from footage.recordings import Recording
from widgets.controls import MenuButton
from widgets.review.camera import CameraDialog
from widgets.review.sketch import Figure
from widgets.style import icon

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

AREA_HINT = "Drag a rectangle, or click each corner and then press Enter. Esc cancels."
KINDS = {  # what to do, and what follows
    "zone": (AREA_HINT, "Only events that enter {} are listed now."),
    "line": ("Drag a line across the way. Esc cancels.", "Only events that cross {} are listed now."),
    "mask": (AREA_HINT, "Events that stay within {} are hidden now."),
}
CLOCK_SOURCES = {
    Clock.NAME: "This time comes from the file’s name.",
    Clock.METADATA: "This time is stored in the file.",
    Clock.USER: "You set this file’s time.",
    Clock.GUESS: "This time is only a guess.",
}


def corrected(camera: Camera, recording: Recording, shown: datetime, stated: datetime, only_this: bool) -> Camera:
    """The camera with its clock moved by the difference. A guessed start becomes one that the user gave."""
    shift = (stated - shown).total_seconds()
    if not shift:
        return camera
    if only_this:
        return replace(camera, starts=camera.starts | {str(recording.path): recording.start + shift})
    starts = {path: start + shift for path, start in camera.starts.items()}
    if recording.guessed:
        starts[str(recording.path)] = recording.start + shift
    return replace(camera, clock_offset=camera.clock_offset + shift, starts=starts)


class CameraSetup:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review = review
        self.button = MenuButton("Camera")
        self.button.setIcon(icon("vector-polygon"))
        self.button.set_choice("Zones and clock")
        self.button.choices.aboutToShow.connect(self._offer)
        review.bind(set_up=self._ask, **{f"draw_{kind}": partial(self._start_drawing, kind) for kind in KINDS})
        for screen in review.stage.screens:
            screen.drawn.connect(self._add)
            screen.tool_ended.connect(self._stop_drawing)
        review.navigator.recording_changed.connect(self.show_shapes)

    def show_shapes(self) -> None:
        figures = [
            Figure(kind, shape.name, tuple(map(tuple, shape.scaled().tolist()))) for kind, shape in self._shapes()
        ]
        for screen in self._review.stage.screens:
            screen.set_figures(figures)
        if figures and (recording := self._review.navigator.recording):
            self._review.preferences.set(f"review.camera.{recording.camera.name}", recording.camera.to_json())

    def remove(self, kind: str, shape: Shape) -> None:
        self._unfilter(kind)
        self._change_shapes(kind, lambda shapes: tuple(each for each in shapes if each != shape))
        if kind == "mask":
            self._rescan()
        undo = "Undo", lambda: self._change_shapes(kind, lambda shapes: (*shapes, shape))
        self._review.shell.messages.say(f"Removed {shape.name}.", undo)

    def _shapes(self) -> list[tuple[str, Shape]]:
        recording = self._review.navigator.recording
        return [(kind, shape) for kind in KINDS for shape in getattr(recording.camera, f"{kind}s")] if recording else []

    def _change(self, change: Callable[[Camera], Camera]) -> None:
        archive, recording = self._review.archive, self._review.navigator.recording
        if archive and recording:
            archive.change_camera(recording.camera.name, change)

    def _rescan(self) -> None:
        """Once the change is stored, where the scan will read it."""
        if self._review.archive:
            self._review.archive.after_pending(self._review.scanning.restart)

    def _change_shapes(self, kind: str, change: Callable[[tuple[Shape, ...]], tuple[Shape, ...]]) -> None:
        def changed(camera: Camera) -> Camera:
            fields: dict[str, Any] = {f"{kind}s": change(getattr(camera, f"{kind}s"))}
            return replace(camera, **fields)

        self._change(changed)

    def _start_drawing(self, kind: str) -> None:
        self._review.player.pause()
        for screen in reversed(self._review.stage.screens):
            screen.set_tool(kind)
        self._review.shell.messages.say(KINDS[kind][0])

    def _stop_drawing(self) -> None:
        self._review.shell.messages.clear()
        for screen in self._review.stage.screens:
            screen.set_tool("")

    def _add(self, kind: str, points: tuple[Point, ...]) -> None:
        cameras = self._review.archive.cameras.values() if self._review.archive else ()
        taken = {shape.name for camera in cameras for shape in getattr(camera, f"{kind}s")}
        name = next(name for number in count(1) if (name := f"{kind.title()} {number}") not in taken)
        shape = Shape(name, points, self._review.stage.screens[0].picture_size)
        self._change_shapes(kind, lambda shapes: (*shapes, shape))
        self._filter_by(kind, name)
        self._review.commands["events"].setChecked(True)
        self._review.shell.messages.say(KINDS[kind][1].format(name), ("Rename", lambda: self._rename(kind, shape)))

    def _rename(self, kind: str, shape: Shape) -> None:
        name = QInputDialog.getText(self._review, "Rename", "Name", text=shape.name)[0].strip()
        if name and name != shape.name:
            self._unfilter(kind)
            renamed = replace(shape, name=name)
            self._change_shapes(kind, lambda shapes: tuple(renamed if each == shape else each for each in shapes))
            self._filter_by(kind, name)

    def _filter_by(self, kind: str, name: str) -> None:
        filters = self._review.panel.filters
        if kind != "mask":
            box = getattr(filters, kind)
            box.addItem(name, name)
            box.setCurrentIndex(box.count() - 1)
            filters.announce()

    def _unfilter(self, kind: str) -> None:
        filters = self._review.panel.filters
        if kind != "mask":
            getattr(filters, kind).setCurrentIndex(0)
            filters.announce()

    def _drawn_before(self, name: str) -> Camera | None:
        """In other footage. It is only offered: another site's camera may have this name, and masks hide events."""
        with suppress(ValueError, TypeError, KeyError, UserError):
            return Camera.from_json(self._review.preferences.get(f"review.camera.{name}", ""))
        return None

    def _offer(self) -> None:
        menu, commands, recording = self.button.choices, self._review.commands, self._review.navigator.recording
        menu.clear()
        menu.addActions([commands[f"draw_{kind}"] for kind in KINDS])
        for verb, act in (("Rename", self._rename), ("Remove", self.remove)):
            menu.addSeparator()
            for kind, shape in self._shapes():
                self.button.offer(f"{verb} {shape.name}", partial(act, kind, shape))
        if recording and not self._shapes() and (earlier := self._drawn_before(recording.camera.name)):
            shapes: dict[str, Any] = {f"{kind}s": getattr(earlier, f"{kind}s") for kind in KINDS}
            reuse = partial(self._change, lambda camera: replace(camera, **shapes))
            self.button.offer(f"Use the zones, lines and masks last drawn on {earlier.name}", reuse)
        if recording and recording.camera.spots:
            forget = partial(self._change, lambda camera: replace(camera, spots=()))
            self.button.offer("Bring back what was dismissed as repeating", forget)
        menu.addSeparator()
        menu.addAction(commands["set_up"])

    def _ask(self) -> None:
        review, recording = self._review, self._review.navigator.recording
        if recording is None:
            return
        review.player.pause()
        camera, shown = recording.camera, recording.local(review.player.time).replace(tzinfo=None, microsecond=0)
        dialog = CameraDialog(camera.name, shown, CLOCK_SOURCES[recording.clock], sorted(available_timezones()), review)
        dialog.set_overrides(camera.time_zone, camera.pixel_aspect, camera.fps)
        dialog.only_this.setVisible(len(review.navigator.neighbours) > 1)

        def apply() -> None:
            stated, only_this = dialog.stated, dialog.only_this.isChecked()
            zone, aspect, fps = dialog.zone.currentData(), dialog.shape.currentData(), dialog.rate.value() or None
            self._change(
                lambda latest: replace(
                    corrected(latest, recording, shown, stated, only_this), time_zone=zone, pixel_aspect=aspect, fps=fps
                )
            )
            if (aspect, fps) != (camera.pixel_aspect, camera.fps):
                self._rescan()

        dialog.accepted.connect(apply)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()
