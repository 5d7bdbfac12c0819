"""The playback controls, above the timeline."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QFrame, QSizePolicy, QSlider

from widgets.controls import ElidedLabel, MenuButton, column, named, row, text_label, tool_button, with_role
from widgets.review.timeline import Timeline
from widgets.style import icon


class Transport(QFrame):
    def __init__(self, commands: Mapping[str, QAction], speeds: Sequence[float]) -> None:
        super().__init__()
        self.timeline = Timeline()
        self.play_button = with_role(tool_button(commands["play"]), "play")
        self.play_button.setIconSize(QSize(24, 24))
        self.speed = named(QComboBox(), "Speed", "Speed ([ and ])")
        self.speed.addItems([f"{speed:g}×" for speed in speeds])
        self.clock = text_label(role="heading")
        self.clock.setFixedWidth(self.fontMetrics().horizontalAdvance("00:00:00.0") * 3 // 2)
        self.clock.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.detail = ElidedLabel(role="muted")
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.camera = MenuButton("Camera")
        self.camera.setIcon(icon("cctv"))
        self.classes = MenuButton("All classes")
        self.confidence = named(
            QSlider(Qt.Orientation.Horizontal), "Confidence", "Lower shows more, and more false alarms"
        )
        self.confidence.setRange(5, 95)
        self.confidence.setFixedWidth(110)
        self._percent = text_label(role="muted")
        self._percent.setFixedWidth(self.fontMetrics().horizontalAdvance("Confidence 000%"))
        self.confidence.valueChanged.connect(lambda value: self._percent.setText(f"Confidence {value}%"))
        playing = tool_button(commands["step_back"]), self.play_button, tool_button(commands["step_on"]), self.speed
        showing = tool_button(commands["skip_idle"], True), self.camera, self.classes, self._percent, self.confidence
        controls = row(*playing, self.clock, (self.detail, 1), *showing, spacing=5)
        controls.setContentsMargins(10, 5, 14, 0)
        self.setLayout(column(controls, self.timeline, spacing=0))
        with_role(self, "bar")
