"""One pane, or two on the same frame with their zoom and pan linked."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from widgets.controls import ElidedLabel, MenuButton, column, row, text_label
from widgets.review.scene import Caption, Look, Scene
from widgets.review.sketch import SketchScreen


class Pane(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.model_button, self.mode_button = MenuButton("Model", "title-menu"), MenuButton("Mode")
        self.screen_view = SketchScreen()
        self.found, self.alone = ElidedLabel(), ElidedLabel(role="warning")
        for label in (self.found, self.alone):  # Their text changes with each frame, which must not move anything.
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        header = row(self.model_button, self.mode_button, (self.alone, 1), (self.found, 1), spacing=2)
        header.setContentsMargins(6, 2, 12, 2)
        self.setLayout(column(header, (self.screen_view, 1), spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMinimumWidth(200)
        self._caption: Caption | None = None

    def present(self, scene: Scene | None, caption: Caption, look: Look, own_confidence: bool) -> None:
        self.screen_view.show_scene(scene, look)
        found = f"found from {look.confidence:.0%}" if own_confidence else "found"
        self.found.setText(caption.waiting if scene is None or scene.marks is None else f"{len(scene.marks)} {found}")
        self.alone.setText(f"{len(scene.alone)} only here" if scene and scene.alone else "")
        if caption != self._caption:
            self._caption = caption
            self.model_button.set_choice(caption.model)
            self.mode_button.set_choice(caption.mode)
            self.mode_button.setVisible(bool(caption.mode))


class Stage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.panes = Pane(), Pane()
        self.screens = self.panes[0].screen_view, self.panes[1].screen_view
        self.caption = text_label()  # on saved pictures, which have no transport bar to tell the time
        self.caption.setContentsMargins(12, 4, 12, 5)
        self.caption.hide()
        self.screens[0].view_changed.connect(self.screens[1].set_view)
        self.screens[1].view_changed.connect(self.screens[0].set_view)
        self.setLayout(column((row(*((pane, 1) for pane in self.panes), spacing=2), 1), self.caption, spacing=0))
        self.set_side_by_side(False)

    def present(self, scenes: Sequence[Scene], captions: Sequence[Caption], look: Look) -> None:
        looks = look.of_panes(len(captions))
        for pane, caption, scene, own in zip(self.panes, captions, [*scenes, None, None], looks, strict=False):
            pane.present(scene, caption, own, own_confidence=looks[0] != look)

    def clear(self) -> None:
        for screen in self.screens:
            screen.show_scene(None, screen.look)
            screen.set_tool("")

    def set_side_by_side(self, both: bool) -> None:
        self.panes[1].setVisible(both)
        for pane in self.panes:
            pane.alone.setVisible(both)
        if not both:
            self.screens[1].show_scene(None, self.screens[1].look)
