"""The dialog that corrects a camera's clock and the shape of its picture."""

from datetime import datetime

from PySide6.QtCore import QDate, QDateTime, QTime, QTimeZone
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDateTimeEdit,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QWidget,
)

from widgets.controls import column, text_label, with_role
from widgets.style import plain_title

PIXEL_SHAPES = {
    "As the file says": None,
    "Square pixels": 1.0,
    "Twice as wide (1080N, half D1)": 2.0,
    "A third wider (1440 × 1080)": 4 / 3,
    "Half as wide (2CIF)": 0.5,
}


class CameraDialog(QDialog):
    def __init__(self, name: str, now: datetime, source: str, zones: list[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(plain_title(f"Camera {name}"))
        shown = QDateTime(QDate(now.year, now.month, now.day), QTime(now.hour, now.minute, now.second), QTimeZone.utc())
        self.time = QDateTimeEdit(displayFormat="yyyy-MM-dd  HH:mm:ss")
        self.time.setTimeZone(QTimeZone.utc())  # Only so that Qt applies no daylight saving of its own.
        self.time.setDateTime(shown)
        self.only_this = QCheckBox("Correct only this file, not the whole camera")
        self.zone = QComboBox(maxVisibleItems=14)
        self.zone.addItem("This computer’s", None)
        for zone in zones:
            self.zone.addItem(zone, zone)
        self.shape = QComboBox()
        for title, aspect in PIXEL_SHAPES.items():
            self.shape.addItem(title, aspect)
        self.rate = QDoubleSpinBox(suffix=" frames a second", maximum=240)
        self.rate.setSpecialValueText("As the file says")
        form = QFormLayout(verticalSpacing=8)
        form.addRow(text_label("Clock", "heading"))
        form.addRow(text_label(f"{source} Compare it with the time burned into the picture.", "muted", wrap=True))
        form.addRow("This frame was filmed at", self.time)
        form.addRow("", self.only_this)
        form.addRow("Time zone", self.zone)
        form.addRow(text_label("Picture", "heading"))
        form.addRow(
            text_label("If people look too thin, or move too fast. A change means a new scan.", "muted", wrap=True)
        )
        form.addRow("Shape", self.shape)
        form.addRow("Rate", self.rate)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        with_role(buttons.button(QDialogButtonBox.StandardButton.Ok), "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, buttons, margin=18, spacing=14))

    @property
    def stated(self) -> datetime:
        """Without a zone."""
        return datetime.fromisoformat(self.time.dateTime().toString("yyyy-MM-ddTHH:mm:ss"))

    def set_overrides(self, zone: str | None, pixel_aspect: float | None, fps: float | None) -> None:
        if pixel_aspect not in PIXEL_SHAPES.values():
            self.shape.addItem(f"{pixel_aspect:g} times as wide", pixel_aspect)
        self.shape.setCurrentIndex(max(self.shape.findData(pixel_aspect), 0))
        self.zone.setCurrentIndex(max(self.zone.findData(zone), 0))
        self.rate.setValue(fps or 0)
