"""A picture that can be zoomed and panned: the base of the player and of the label canvas."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QNativeGestureEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from core.boxes import Box, Size
from core.picture import Pixels, resized
from widgets.style import colour

LARGEST_SCALE = 64.0
WHEEL_STEP = 1.25


@dataclass(frozen=True, slots=True)
class View:
    """Relative to the picture's and the widget's size, so that it carries over to another of either."""

    zoom: float = 1.0  # 1 fits the whole picture
    x: float = 0.5  # the point at the middle of the widget, as a share of the picture's width
    y: float = 0.5


def to_image(rgb: Pixels, tone: Pixels | None = None) -> QImage:
    """A QImage that owns its pixels, in the format that Qt draws fastest. `tone` is a table of 256 levels."""
    if tone is not None:
        rgb = np.asarray(cv2.LUT(rgb, tone), np.uint8)
    height, width = rgb.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA, np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4))
    return image


class Viewport(QWidget):
    """The wheel or a pinch zooms, and dragging with `pan_buttons` pans. Subclasses draw in `paint_over`."""

    view_changed = Signal(object)  # View

    pan_buttons = Qt.MouseButton.MiddleButton
    crisp_from = 3.0  # From this scale up, pixels are drawn as squares.
    smallest_zoom = 1.0

    def __init__(self) -> None:
        super().__init__()
        self.picture: Pixels | None = None
        self.view = View()
        self._halvings: list[Pixels] = []
        self._tone: Pixels | None = None
        self._drawn: tuple[QPointF, QImage] | None = None
        self._grip: QPointF | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # Not an override of event(), under which PySide crashes on any error in a mouse or paint handler.
        self.installEventFilter(self)
        self.setMinimumSize(160, 120)

    @property
    def picture_size(self) -> Size:
        return (1, 1) if self.picture is None else (self.picture.shape[1], self.picture.shape[0])

    @property
    def area(self) -> QRectF:
        """The part of the widget that the picture may use. It starts at the top left corner."""
        return QRectF(self.rect())

    @property
    def fit_scale(self) -> float:
        (width, height), area = self.picture_size, self.area
        return min(max(area.width(), 1) / width, max(area.height(), 1) / height)

    @property
    def scale(self) -> float:
        """Widget pixels to each pixel of the picture."""
        return self.fit_scale * self.view.zoom

    @property
    def origin(self) -> QPointF:
        """Where the picture's top left corner lies in the widget."""
        (width, height), scale = self.picture_size, self.scale
        return self.area.center() - QPointF(self.view.x * width, self.view.y * height) * scale

    def to_widget(self, x: float, y: float) -> QPointF:
        return self.origin + QPointF(x, y) * self.scale

    def to_picture(self, point: QPointF) -> tuple[float, float]:
        offset = (point - self.origin) / self.scale
        return offset.x(), offset.y()

    def rect_of(self, box: Box) -> QRectF:
        return QRectF(self.to_widget(box[0], box[1]), self.to_widget(box[2], box[3]))

    def set_picture(self, rgb: Pixels | None) -> None:
        """Keeps the zoom and position."""
        self.picture = rgb
        self._halvings = [] if rgb is None else [rgb]
        self._redraw()

    def set_tone(self, table: Pixels | None) -> None:
        """Show the picture through a table of 256 levels, such as one that brightens it."""
        self._tone = table
        self._redraw()

    def set_view(self, view: View) -> None:
        view = self._within_bounds(view)
        if view != self.view:
            self.view = view
            self._redraw()
            self.view_changed.emit(view)

    def fit(self) -> None:
        self.set_view(View())

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        """The point of the picture under `around` stays where it is."""
        middle = self.area.center()
        around = middle if around is None else around
        zoom = self._within_bounds(View(self.view.zoom * factor)).zoom
        (x, y), (width, height) = self.to_picture(around), self.picture_size
        shift = (middle - around) / (self.fit_scale * zoom)
        self.set_view(View(zoom, (x + shift.x()) / width, (y + shift.y()) / height))

    def pan_by(self, shift: QPointF) -> None:
        (width, height), view = self.picture_size, self.view
        self.set_view(
            View(view.zoom, view.x - shift.x() / self.scale / width, view.y - shift.y() / self.scale / height)
        )

    def look_at(self, box: Box, share: float = 0.5) -> None:
        """Centre on `box`, zoomed until it takes up this share of the widget."""
        (width, height), area = self.picture_size, self.area
        scale = share * min(area.width() / max(box[2] - box[0], 1), area.height() / max(box[3] - box[1], 1))
        self.set_view(View(scale / self.fit_scale, (box[0] + box[2]) / 2 / width, (box[1] + box[3]) / 2 / height))

    def area_changed(self) -> None:
        self._redraw()
        self.set_view(self.view)

    def start_pan(self, at: QPointF) -> None:
        """Pan with the mouse until its button is released."""
        self._grip = at

    @property
    def panning(self) -> bool:
        return self._grip is not None

    def paint_over(self, painter: QPainter) -> None:
        """Draw on top of the picture, in widget coordinates."""

    def paint_picture(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), colour("stage"))
        if self.picture is not None:
            self._drawn = self._drawn or self._render()
            painter.drawImage(*self._drawn)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_picture(painter)
            if self.picture is not None:
                self.paint_over(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.area_changed()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return False

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(WHEEL_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() & self.pan_buttons:
            self.start_pan(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self.pan_by(event.position() - self._grip)
            self._grip = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def _redraw(self) -> None:
        self._drawn = None
        self.update()

    def _within_bounds(self, view: View) -> View:
        if self.picture is None:
            return view
        smallest = min(self.smallest_zoom, 1 / self.fit_scale) if self.smallest_zoom < 1 else 1.0
        zoom = max(min(view.zoom, LARGEST_SCALE / self.fit_scale), smallest)
        (width, height), scale, area = self.picture_size, self.fit_scale * zoom, self.area
        reach_x, reach_y = min(area.width() / scale / width / 2, 0.5), min(area.height() / scale / height / 2, 0.5)
        return View(zoom, min(max(view.x, reach_x), 1 - reach_x), min(max(view.y, reach_y), 1 - reach_y))

    def _render(self) -> tuple[QPointF, QImage]:
        """The visible part, at the screen's own resolution. Repainting what lies over it then costs only a copy."""
        ratio = self.devicePixelRatioF()
        (width, height), scale, origin = self.picture_size, self.scale * ratio, self.origin * ratio
        left, top = max(round(origin.x()), 0), max(round(origin.y()), 0)
        right = min(round(origin.x() + width * scale), math.ceil(self.area.right() * ratio))
        bottom = min(round(origin.y() + height * scale), math.ceil(self.area.bottom() * ratio))
        source = self._halved(max(0, math.floor(math.log2(1 / scale))))
        step_x, step_y = source.shape[1] / width / scale, source.shape[0] / height / scale
        to_source = [
            [step_x, 0, (left + 0.5 - origin.x()) * step_x - 0.5],
            [0, step_y, (top + 0.5 - origin.y()) * step_y - 0.5],
        ]
        method = cv2.INTER_NEAREST if self.scale >= self.crisp_from else cv2.INTER_LINEAR
        size = max(right - left, 1), max(bottom - top, 1)
        flags = method | cv2.WARP_INVERSE_MAP
        shown = cv2.warpAffine(source, np.array(to_source), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        image = to_image(np.asarray(shown, np.uint8), self._tone)
        image.setDevicePixelRatio(ratio)
        return QPointF(left, top) / ratio, image

    def _halved(self, times: int) -> Pixels:
        """Averaged down first, since sampling alone would skip over the smallest objects."""
        while len(self._halvings) <= times:
            last = self._halvings[-1]
            self._halvings.append(resized(last, (max(last.shape[1] // 2, 1), max(last.shape[0] // 2, 1))))
        return self._halvings[times]
