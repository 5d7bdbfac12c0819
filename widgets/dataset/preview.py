"""One image with its boxes, for seeing a problem or a crop in its surroundings."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPen
from PySide6.QtWidgets import QFrame

from core.boxes import Box
from core.dataset import Annotation
from core.overlay import HIGHLIGHT, class_colour
from core.picture import Pixels
from widgets.controls import ElidedLabel, button, column, row, text_label, with_role
from widgets.style import icon
from widgets.viewport import Viewport

_SMALLEST_VIEW = 48  # Pixels of the image around a tiny box.


class _Picture(Viewport):
    pan_buttons = Qt.MouseButton.LeftButton | Qt.MouseButton.MiddleButton

    def __init__(self) -> None:
        super().__init__()
        self.annotations: Sequence[Annotation] = ()
        self.chosen: Box | None = None

    def paint_picture(self, painter: QPainter) -> None:
        super().paint_picture(painter)
        if self.picture is None:
            icon("image-off-outline", "faint").paint(
                painter, QRect(self.rect().center() - QPoint(20, 20), QSize(40, 40))
            )

    def paint_over(self, painter: QPainter) -> None:
        for item in self.annotations:
            line = Qt.PenStyle.DashLine if item.ignore else Qt.PenStyle.SolidLine
            painter.setPen(QPen(QColor(*class_colour(item.label)), 1, line))
            painter.drawRect(self.rect_of(item.box))
        if self.chosen:
            painter.setPen(QPen(QColor(*HIGHLIGHT), 2))
            painter.drawRect(self.rect_of(self.chosen).adjusted(-3, -3, 3, 3))


class Preview(QFrame):
    def __init__(self, open_image: QAction) -> None:
        super().__init__()
        self.picture = _Picture()
        self.title = ElidedLabel(role="heading")
        self.detail = text_label(role="muted", wrap=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail.setMinimumWidth(100)
        heading = row((self.title, 1), button(open_image))
        self.setLayout(column(heading, (self.picture, 1), self.detail, margin=12))
        self.setMinimumWidth(280)
        with_role(self, "panel")

    def describe(self, title: str, detail: str) -> None:
        self.title.setText(title)
        self.detail.setText(detail)

    def show_picture(self, rgb: Pixels | None, annotations: Sequence[Annotation] = (), box: Box | None = None) -> None:
        self.picture.annotations, self.picture.chosen = annotations, box
        self.picture.set_picture(rgb)
        self.picture.fit()
        if box and rgb is not None:
            x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
            reach = max(2 * (box[2] - box[0]), 2 * (box[3] - box[1]), _SMALLEST_VIEW)
            self.picture.look_at((x - reach, y - reach, x + reach, y + reach), share=1)
