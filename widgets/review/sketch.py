"""A screen on which zones, masks and lines are shown and drawn."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from core.overlay import Point
from widgets.review.marks import HALO, TAG_HEIGHT, draw_tag
from widgets.review.screen import Screen
from widgets.style import font

COLOURS = {"zone": (130, 190, 255), "line": (255, 150, 215), "mask": (205, 210, 220)}
SNAP = 10  # widget pixels
FINISHING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


@dataclass(frozen=True, slots=True)
class Figure:
    kind: str  # zone, line or mask
    name: str
    points: tuple[Point, ...]  # as shares of the picture


class SketchScreen(Screen):
    """Drag for a rectangle or a line, or click corner by corner and finish on the first, or with Enter."""

    drawn = Signal(str, object)  # kind, and points in pixels of the picture
    tool_ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.figures: Sequence[Figure] = ()
        self.tool = ""
        self._corners: list[Point] = []
        self._pointer: Point | None = None

    def set_figures(self, figures: Sequence[Figure]) -> None:
        self.figures = figures
        self.update()

    def imitate(self, other: "SketchScreen") -> None:
        self.view, self.pinned, self.plan = other.view, set(other.pinned), deepcopy(other.plan)
        self.figures, self.look = other.figures, other.look

    def set_tool(self, kind: str) -> None:
        ended = bool(self.tool) and not kind
        self.tool, self._corners, self._pointer = kind, [], None
        self.setCursor(Qt.CursorShape.CrossCursor if kind else Qt.CursorShape.ArrowCursor)
        if kind:
            self.setFocus()
        self.update()
        if ended:
            self.tool_ended.emit()

    def paint_over(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(self.area)
        width, height = self.picture_size
        for figure in self.figures if self.look.boxes or self.tool else ():
            self._draw(painter, figure.kind, [(x * width, y * height) for x, y in figure.points], figure.name)
        if self._corners and self._pointer:
            self._draw(painter, self.tool, self._dragged() if self._pressed else [*self._corners, self._pointer], "")
        painter.restore()
        super().paint_over(painter)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (*FINISHING_KEYS, Qt.Key.Key_Escape) and self.tool:
            if event.type() == QEvent.Type.KeyPress:
                self._finish(self._corners if event.key() in FINISHING_KEYS else [])
            event.accept()  # As a shortcut too, so that the key comes here.
            return True
        return super().eventFilter(watched, event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.tool or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        self._pointer = self._inside(event.position())
        if len(self._corners) > 2 and self._near(self._corners[0], self._pointer):
            self._finish(self._corners)
        elif not self._corners or not self._near(self._corners[-1], self._pointer):
            self._pressed = None if self._corners else event.position()
            self._corners.append(self._pointer)
            if self.tool == "line" and len(self._corners) == 2:
                self._finish(self._corners)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.tool or self.panning:
            super().mouseMoveEvent(event)
        else:
            self._pointer = self._inside(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self.tool or self.panning:
            super().mouseReleaseEvent(event)
            return
        self._pointer = self._inside(event.position())
        dragged, self._pressed = self._pressed is not None and not self._near(self._corners[0], self._pointer), None
        if dragged:
            self._finish(self._dragged())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tool:
            self._finish(self._corners)
        else:
            super().mouseDoubleClickEvent(event)

    def _finish(self, points: list[Point]) -> None:
        kind = self.tool
        self.set_tool("")
        if len(points) >= (2 if kind == "line" else 3):
            self.drawn.emit(kind, tuple(points))

    def _dragged(self) -> list[Point]:
        (x1, y1), (x2, y2) = self._corners[0], self._pointer or self._corners[0]
        return [(x1, y1), (x2, y2)] if self.tool == "line" else [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]

    def _inside(self, point: QPointF) -> Point:
        (x, y), (width, height) = self.to_picture(point), self.picture_size
        return min(max(x, 0), width), min(max(y, 0), height)

    def _near(self, first: Point, second: Point) -> bool:
        return (self.to_widget(*first) - self.to_widget(*second)).manhattanLength() < SNAP

    def _draw(self, painter: QPainter, kind: str, points: Sequence[Point], name: str) -> None:
        polygon, rgb = QPolygonF([self.to_widget(*point) for point in points]), COLOURS[kind]
        painter.setPen(QPen(HALO, 3.5))
        painter.drawPolyline(polygon if kind == "line" else QPolygonF([*polygon.toList(), polygon.first()]))
        painter.setPen(QPen(QColor(*rgb), 2, Qt.PenStyle.DashLine))
        hatching = QBrush(QColor(*rgb, 110), Qt.BrushStyle.BDiagPattern)
        painter.setBrush(hatching if kind == "mask" else QBrush(QColor(*rgb, 22)))
        if kind == "line":
            painter.drawPolyline(polygon)
        else:
            painter.drawPolygon(polygon)
        if name:
            painter.setFont(font(10, bold=True))
            corner = self.to_widget(*min(points, key=lambda point: (point[1], point[0])))
            width = painter.fontMetrics().horizontalAdvance(name) + 8
            place = QRectF(corner.x(), max(corner.y() - TAG_HEIGHT - 2, 0), width, TAG_HEIGHT)
            draw_tag(painter, place, name, QColor(10, 14, 20, 190), QColor(*rgb))
