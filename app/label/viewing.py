"""Commands that change how the image is shown, and never its labels."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent

from app.label.pager import Page
from core.boxes import Box, as_boxes
from widgets.viewport import WHEEL_STEP, View

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace

CLOSE_UP = 6.0  # screen pixels to each of the picture
CONTEXT = 12  # pixels of the picture left around a box that is zoomed to
SWITCHES = {"tags": True, "loupe": True, "keep_drawing": False, "squares": False}  # remembered between runs


class ViewCommands(QObject):
    _neighbour_loaded = Signal()

    def __init__(self, workspace: "LabelWorkspace") -> None:
        super().__init__(workspace)
        self._workspace, self._desk, self._canvas = workspace, workspace.desk, workspace.canvas
        self._before_close_up: tuple[View, View] | None = None  # the view that Z left, and the one it went to
        self._held: tuple[int, Future[Page]] | None = None  # the step of the key that is down, and its image
        self._neighbour_loaded.connect(self._neighbour_arrived)
        canvas, footer = self._canvas, workspace.footer
        canvas.installEventFilter(self)
        canvas.view_changed.connect(lambda _: self.show_zoom())
        footer.tone_changed.connect(canvas.set_tone)
        self._desk.page_shown.connect(self._show_page)
        workspace.bind(
            zoom_in=lambda: canvas.zoom_by(WHEEL_STEP**2, canvas.pointer),
            zoom_out=lambda: canvas.zoom_by(WHEEL_STEP**-2, canvas.pointer),
            zoom_box=self._close_up,
            actual_size=lambda: canvas.zoom_by(1 / canvas.scale, canvas.pointer),
            fit=canvas.fit,
            fit_width=lambda: canvas.zoom_by(canvas.width() / canvas.picture_size[0] / canvas.scale),
            brighter=lambda: footer.brightness.setValue(footer.brightness.value() + 1),
            darker=lambda: footer.brightness.setValue(footer.brightness.value() - 1),
            more_contrast=lambda: footer.contrast.setValue(footer.contrast.value() + 1),
            less_contrast=lambda: footer.contrast.setValue(footer.contrast.value() - 1),
            reset_tone=footer.reset_tone,
            flick_back=partial(self._flick, -1),
            flick_on=partial(self._flick, 1),
            hide_boxes=self._hide_boxes,
            panels=self._show_panels,
            **{name: self._switch(name) for name in SWITCHES},
        )
        workspace.commands["panels"].setChecked(True)
        for name, usual in SWITCHES.items():
            workspace.commands[name].setChecked(workspace.preferences.get(f"label.{name}", usual))

    def show_zoom(self) -> None:
        self._workspace.footer.zoom.setText(f"{self._canvas.scale:.0%}" if self._canvas.picture is not None else "")

    def point_out(self, box: Box) -> None:
        """Zoom to a box that another workspace has named, and select it if it is still there."""
        annotations = self._desk.labels().annotations
        self._canvas.select([index for index, item in enumerate(annotations) if item.box == box][-1:])
        self._canvas.fit()
        self._zoom_to(box)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A shortcut tells of its key going down, but not of it coming up."""
        kind = event.type()
        released = kind == QEvent.Type.KeyRelease and isinstance(event, QKeyEvent) and not event.isAutoRepeat()
        if self._held and (released or kind == QEvent.Type.FocusOut):
            self._show_page()
        elif kind == QEvent.Type.Resize:
            self.show_zoom()
        return False

    def _show_page(self) -> None:
        self._held, self._canvas.caption = None, ""
        self._canvas.set_picture(self._desk.page.picture if self._desk.page else None)
        self.show_zoom()

    def _flick(self, step: int) -> None:
        """Called at every repeat of the key, since X11 reports some repeats as the key coming up."""
        loading = self._desk.pager.page(self._desk.editor, self._desk.beside(step))
        self._canvas.setFocus()
        if not self._held or self._held[1] is not loading:
            self._held = step, loading
            loading.add_done_callback(lambda _: self._neighbour_loaded.emit())

    def _neighbour_arrived(self) -> None:
        self._workspace.attempt(self._show_neighbour)

    def _show_neighbour(self) -> None:
        if not self._held:
            return
        step, loading = self._held
        if loading.cancelled() or not loading.done():
            return
        page = loading.result()
        if page.fault:
            raise page.fault
        self._canvas.cancel_drag()
        self._canvas.caption = f"{'Next' if step > 0 else 'Previous'} image: {page.image.name}"
        self._canvas.set_picture(page.picture)

    def _close_up(self) -> None:
        canvas, before = self._canvas, self._canvas.view
        if self._before_close_up and self._before_close_up[1].zoom == before.zoom:
            canvas.set_view(self._before_close_up[0])
            self._before_close_up = None
        elif canvas.selection:
            boxes = as_boxes([canvas.shapes[index].box for index in canvas.selection])
            (x1, y1), (x2, y2) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
            self._zoom_to((x1, y1, x2, y2))
        else:
            canvas.zoom_by(max(CLOSE_UP / canvas.scale, 2), canvas.pointer)
            self._before_close_up = before, canvas.view

    def _zoom_to(self, box: Box) -> None:
        before = self._canvas.view
        self._canvas.look_at((box[0] - CONTEXT, box[1] - CONTEXT, box[2] + CONTEXT, box[3] + CONTEXT), share=0.6)
        self._before_close_up = before, self._canvas.view

    def _hide_boxes(self, hidden: bool) -> None:
        self._canvas.boxes_hidden = hidden
        self._canvas.select([])

    def _show_panels(self, shown: bool) -> None:
        self._workspace.images.setVisible(shown)
        self._workspace.inspector.setVisible(shown)

    def _switch(self, name: str) -> Callable[[bool], None]:
        def switch(on: bool) -> None:
            canvas, commands = self._canvas, self._workspace.commands
            self._workspace.preferences.set(f"label.{name}", on)
            canvas.tags, canvas.loupe = commands["tags"].isChecked(), commands["loupe"].isChecked()
            canvas.squares = commands["squares"].isChecked()
            canvas.refresh()

        return switch
