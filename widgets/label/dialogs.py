"""The dialog that takes frames from a video."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QDoubleSpinBox,
    QRadioButton,
    QSlider,
    QSpinBox,
    QWidget,
)

from core.picture import Pixels
from widgets.controls import ElidedLabel, button, column, row, text_label
from widgets.style import plain_title
from widgets.viewport import Viewport


class FramesDialog(QDialog):
    """Look through a video and pick frames by hand, or ask for an interval or the most different."""

    def __init__(self, parent: QWidget, video_name: str, frame_count: int) -> None:
        super().__init__(parent)
        self.picked: set[int] = set()
        self.preview = Viewport()
        self.preview.setMinimumSize(640, 340)
        self.position = QSlider(Qt.Orientation.Horizontal)
        self.position.setRange(0, frame_count - 1)
        self.position.setPageStep(25)
        self.place = text_label(role="muted")
        self.pick = button("Pick this frame", icon_name="plus")
        self.different = QRadioButton("The most different frames")
        self.different.setChecked(True)
        self.count = QSpinBox(minimum=1, maximum=min(frame_count, 10_000), value=min(frame_count, 100))
        self.interval = QRadioButton("One frame every")
        self.seconds = QDoubleSpinBox(decimals=2, minimum=0.01, maximum=86_400, value=1, suffix=" s")
        self.by_hand = QRadioButton("Frames picked by hand")
        self._picked_count = text_label("none yet", "muted")
        self.folder = ElidedLabel()
        self.change_folder = button("Change…")
        self.take = button("Take frames", primary=True)
        cancel = button("Cancel")
        for each in (self.pick, self.change_folder, cancel):
            each.setAutoDefault(False)
        self.take.setDefault(True)
        QShortcut(QKeySequence("Space"), self, self.pick.click)
        self.pick.setToolTip("Space picks the frame on show. The arrow keys step through the video")
        self.pick.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pick.clicked.connect(self._toggle_frame)
        self.position.valueChanged.connect(self._show_picks)
        self.by_hand.toggled.connect(self._show_picks)
        self.count.valueChanged.connect(self.different.click)
        self.seconds.valueChanged.connect(self.interval.click)
        self.take.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        self._lay_out(cancel)
        self.setWindowTitle(plain_title(f"Take frames from {video_name}"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.position.setFocus()

    def show_frame(self, rgb: Pixels, place: str) -> None:
        self.preview.set_picture(rgb)
        self.place.setText(place)

    def _lay_out(self, cancel: QWidget) -> None:
        for choice in (self.different, self.interval, self.by_hand):
            choice.setMinimumWidth(220)
        for number in (self.count, self.seconds):
            number.setFixedWidth(110)
        self.setLayout(
            column(
                (self.preview, 1),
                row((self.position, 1), self.place, self.pick),
                row(self.different, self.count, None),
                row(self.interval, self.seconds, None),
                row(self.by_hand, self._picked_count, None),
                row(text_label("Into", "muted"), (self.folder, 1), self.change_folder),
                row(None, cancel, self.take),
                margin=16,
                spacing=10,
            )
        )

    def _toggle_frame(self) -> None:
        self.picked ^= {self.position.value()}
        self.by_hand.setChecked(True)
        self._show_picks()

    def _show_picks(self) -> None:
        self.pick.setText("Leave this frame" if self.position.value() in self.picked else "Pick this frame")
        self._picked_count.setText(f"{len(self.picked):,} picked" if self.picked else "none yet")
        self.take.setEnabled(bool(self.picked) or not self.by_hand.isChecked())
