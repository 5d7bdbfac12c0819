"""A magnified patch of the picture, in square pixels, with its boxes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from core.annotations_geometry import Point
from core.boxes import Box
from core.picture import Pixels
from widgets.label.painting import Lens, Shape, paint_crosshair, paint_emphasis, paint_shapes
from widgets.style import colour, font
from widgets.viewport import to_image

MAGNIFICATION = 4  # at least; more once the picture itself is magnified


@dataclass(frozen=True, slots=True, eq=False)
class Focus:
    """What a loupe shows: all of `box` if there is one, and otherwise the place around `point`."""

    picture: Pixels
    tone: Pixels | None
    shapes_in: Callable[[Box], Sequence[Shape]]
    zoom: float  # of the canvas
    point: Point | None = None
    box: Box | None = None


def paint_loupe(painter: QPainter, area: QRect, focus: Focus) -> None:
    scale: float = max(MAGNIFICATION, min(round(2 * focus.zoom), 16))
    x, y = focus.point or (0, 0)
    if box := focus.box:
        scale = min(12, 0.8 * area.width() / max(box[2] - box[0], 1), 0.8 * area.height() / max(box[3] - box[1], 1))
        scale = math.floor(scale) or scale
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    lens = Lens(QPointF(round(area.center().x() - x * scale), round(area.center().y() - y * scale)), scale)
    height, width = focus.picture.shape[:2]
    reach_x, reach_y = area.width() / scale / 2 + 1, area.height() / scale / 2 + 1
    x1, y1 = max(int(x - reach_x), 0), max(int(y - reach_y), 0)
    x2, y2 = min(math.ceil(x + reach_x), width), min(math.ceil(y + reach_y), height)

    painter.save()
    painter.setClipRect(area)
    painter.fillRect(area, colour("stage"))
    if x2 > x1 and y2 > y1:
        stride = max(1, int(1 / scale))
        patch = np.ascontiguousarray(focus.picture[y1:y2:stride, x1:x2:stride])
        image = to_image(patch, focus.tone)
        painter.drawImage(QRectF(lens.origin + QPointF(x1, y1) * scale, lens.origin + QPointF(x2, y2) * scale), image)
    paint_shapes(painter, focus.shapes_in((x1, y1, x2, y2)), lens, area)
    if box:
        paint_emphasis(painter, [lens.outline(box).adjusted(-1, -1, 1, 1)])
    else:
        paint_crosshair(painter, area.center(), QRect(area.center().x() - 14, area.center().y() - 14, 29, 29), 4)
    painter.restore()


class Loupe(QWidget):
    """The one in the side panel. It asks for its focus when it paints."""

    def __init__(self, focus: Callable[[], Focus | None]) -> None:
        super().__init__()
        self._focus = focus
        self.setFixedHeight(156)
        self.setAccessibleName("Loupe")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if focus := self._focus():
                paint_loupe(painter, self.rect(), focus)
            else:
                painter.fillRect(self.rect(), colour("window"))
                painter.setPen(colour("muted"))
                painter.setFont(font(12))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Point at the picture\nto magnify it")
