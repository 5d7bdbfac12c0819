"""The scrub bar: a zoomable strip of time, with a lane for each kind of thing that happened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QWheelEvent
from PySide6.QtWidgets import QWidget

from core.overlay import Colour
from widgets.style import colour, font

Span = tuple[float, float]
NAMES_WIDTH, RIGHT_MARGIN, RULER = 82, 14, 20
LANE, LONE_LANE = 13, 24
TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400)
TICK_ROOM = 86
SHORTEST_VIEW = 2.0


@dataclass(frozen=True, slots=True, eq=False)
class Lane:
    name: str
    colour: Colour
    spans: NDArray[np.float64]  # (N, 2) seconds
    hatched: bool = False  # for time that could not be examined
    levels: NDArray[np.float64] | None = None  # a height from 0 to 1 for each span


def column_heights(lane: Lane, view: Span, columns: int) -> NDArray[np.float64]:
    """How much of each pixel column to fill. The briefest span still gets two columns."""
    edges = (lane.spans - view[0]) / (view[1] - view[0]) * columns
    inside = (edges[:, 1] >= 0) & (edges[:, 0] < columns)
    first = np.clip(edges[inside, 0], 0, columns - 1).astype(int)
    stop = np.minimum(np.maximum(np.ceil(np.minimum(edges[inside, 1], columns)).astype(int), first + 2), columns)
    levels = np.ones(len(first)) if lane.levels is None else lane.levels[inside]
    heights = np.zeros(columns)
    for level in np.unique(levels):
        starts, stops = (np.bincount(edge[levels == level], minlength=columns + 1) for edge in (first, stop))
        heights[np.cumsum(starts - stops)[:columns] > 0] = level
    return heights


class Timeline(QWidget):
    """Drag to scrub, and with Shift to mark a stretch. The wheel zooms; other buttons, or Shift and the wheel, pan."""

    scrubbed = Signal(float)
    stretch_marked = Signal(object)  # Span, or None

    def __init__(self) -> None:
        super().__init__()
        self.extent: Span = (0.0, 1.0)
        self.view: Span = self.extent
        self.position = 0.0
        self.stretch: Span | None = None
        self.lanes: Sequence[Lane] = ()
        self.examined: NDArray[np.float64] = np.zeros((0, 2))
        self._text: Callable[[float, bool], str] = lambda seconds, _: ""
        self._tick_shift = 0.0
        self._backdrop: tuple[object, QPixmap] | None = None
        self._anchor: float | None = None
        self._hover: float | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("Timeline")
        self.set_lanes((), self.examined)

    def set_extent(self, extent: Span, text: Callable[[float, bool], str], tick_shift: float = 0.0) -> None:
        """`text` words a time, with or without tenths. Ticks fall where the time plus `tick_shift` is round."""
        extent = extent[0], max(extent[1], extent[0] + 0.01)
        whole = self.view == self.extent or not extent[0] <= self.view[0] < extent[1]
        self.extent = extent
        if whole:
            self.view = extent
        else:
            self.set_view(self.view[0], self.view[1] - self.view[0])
        self._text, self._tick_shift, self._backdrop = text, tick_shift, None
        self.update()

    def set_lanes(self, lanes: Sequence[Lane], examined: NDArray[np.float64]) -> None:
        self.lanes, self.examined, self._backdrop = lanes, examined, None
        self.setFixedHeight(RULER + max(LONE_LANE, LANE * len(lanes)) + 6)
        self.update()

    def set_position(self, seconds: float) -> None:
        start, end = self.view
        if start <= self.position <= end and not start <= seconds <= end and self._anchor is None:
            self.set_view(seconds - (end - start) * 0.2, end - start)
        self.position = seconds
        self.update()

    def set_stretch(self, stretch: Span | None) -> None:
        self.stretch = stretch
        self.update()

    def set_view(self, start: float, length: float) -> None:
        length = min(max(length, SHORTEST_VIEW), self.extent[1] - self.extent[0])
        start = min(max(start, self.extent[0]), self.extent[1] - length)
        self.view = (start, start + length) if length < self.extent[1] - self.extent[0] else self.extent
        self.update()

    def zoom_by(self, factor: float, around: float | None = None) -> None:
        around, (start, end) = self.position if around is None else around, self.view
        length = max((end - start) / factor, SHORTEST_VIEW)
        self.set_view(around - length * min(max((around - start) / (end - start), 0), 1), length)

    def x_of(self, seconds: float) -> float:
        return NAMES_WIDTH + (seconds - self.view[0]) / (self.view[1] - self.view[0]) * self._columns

    def time_at(self, x: float) -> float:
        return self.view[0] + min(max((x - NAMES_WIDTH) / self._columns, 0), 1) * (self.view[1] - self.view[0])

    def paintEvent(self, event: QPaintEvent) -> None:
        state = self.size(), self.view, colour("panel").rgb(), self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop[0] != state:
            self._backdrop = state, self._draw_backdrop()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(NAMES_WIDTH - 6, 0, self._columns + 12, self.height())
            if self.stretch:
                left, right = (min(max(self.x_of(edge), 0), self.width()) for edge in self.stretch)
                painter.setPen(colour("accent"))
                painter.setBrush(colour("accent", 45))
                painter.drawRect(QRectF(left, RULER - 2, right - left, self.height() - RULER - 2))
            x = min(max(self.x_of(self.position), -20), self.width() + 20)
            painter.setPen(QPen(QColor("white"), 1.5))  # The track is dark in either theme.
            painter.drawLine(QPointF(x, RULER), QPointF(x, self.height() - 7))
            painter.setPen(QPen(colour("text"), 1.5))
            painter.setBrush(colour("text"))
            painter.drawEllipse(QPointF(x, RULER - 2), 3.5, 3.5)
            if self._hover is not None:
                self._draw_hover(painter, self._hover)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, (start, end) = event.angleDelta(), self.view
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.set_view(start - (turn.x() or turn.y()) / 1200 * (end - start), end - start)
        else:
            self.zoom_by(1.4 ** (turn.y() / 120), self.time_at(event.position().x()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._anchor = self.time_at(event.position().x())
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        seconds = self.time_at(event.position().x())
        self._hover = event.position().x() if event.position().x() >= NAMES_WIDTH else None
        self.update()
        if self._anchor is None:
            return
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self.set_view(self.view[0] + self._anchor - seconds, self.view[1] - self.view[0])
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.stretch_marked.emit(tuple(sorted((self._anchor, seconds))) if seconds != self._anchor else None)
        else:
            self.position = seconds
            self.scrubbed.emit(seconds)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._anchor = None

    def leaveEvent(self, event: object) -> None:
        self._hover = None
        self.update()

    @property
    def _columns(self) -> int:
        return max(self.width() - NAMES_WIDTH - RIGHT_MARGIN, 2)

    def _draw_backdrop(self) -> QPixmap:
        backdrop = QPixmap(self.size() * self.devicePixelRatioF())
        backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        backdrop.fill(colour("panel"))
        with QPainter(backdrop) as painter:
            painter.setFont(font(10))
            track = QRectF(NAMES_WIDTH, RULER, self._columns, self.height() - RULER - 6)
            painter.fillRect(track, colour("stage"))
            self._draw_lane(painter, Lane("", (44, 51, 66), self.examined), track)
            self._draw_ruler(painter, track)
            height = track.height() / max(len(self.lanes), 1)
            for number, lane in enumerate(self.lanes):
                strip = QRectF(track.left(), track.top() + number * height, track.width(), height)
                self._draw_lane(painter, lane, strip.adjusted(0, 2, 0, -2))
                name = painter.fontMetrics().elidedText(lane.name, Qt.TextElideMode.ElideRight, NAMES_WIDTH - 12)
                painter.setPen(colour("muted"))
                beside = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(QRectF(0, strip.top(), NAMES_WIDTH - 8, height), beside, name)
        return backdrop

    def _draw_lane(self, painter: QPainter, lane: Lane, strip: QRectF) -> None:
        heights = column_heights(lane, self.view, self._columns)
        starts = np.flatnonzero(np.diff(heights, prepend=-1)).tolist()
        fill = QColor(*lane.colour)
        for first, stop in zip(starts, [*starts[1:], len(heights)], strict=True):
            if height := heights[first] * strip.height():
                bar = QRectF(strip.left() + first, strip.bottom() - height, stop - first, height)
                striped = lane.hatched and stop - first > 6
                painter.fillRect(bar, QBrush(fill, Qt.BrushStyle.DiagCrossPattern) if striped else QBrush(fill))

    def _draw_ruler(self, painter: QPainter, track: QRectF) -> None:
        start, end = self.view
        least = (end - start) * TICK_ROOM / self._columns
        step = next((step for step in TICK_STEPS if step >= least), np.ceil(least / 86400) * 86400)
        first = np.ceil((start + self._tick_shift) / step) * step - self._tick_shift
        for seconds in np.arange(first, end, step).tolist():
            x = round(self.x_of(seconds))
            painter.setPen(QColor(255, 255, 255, 20))
            painter.drawLine(x, RULER, x, int(track.bottom()) - 1)
            painter.setPen(colour("muted"))
            if x + 24 < self.width():
                painter.drawText(QRectF(x - 45, 2, 90, 14), Qt.AlignmentFlag.AlignCenter, self._text(seconds, step < 1))

    def _draw_hover(self, painter: QPainter, x: float) -> None:
        text = self._text(self.time_at(x), self.view[1] - self.view[0] < 120)
        painter.setFont(font(10, bold=True))
        width = painter.fontMetrics().horizontalAdvance(text) + 12
        bubble = QRectF(min(max(x - width / 2, NAMES_WIDTH), self.width() - RIGHT_MARGIN - width), 1, width, 15)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour("primary"))
        painter.drawRoundedRect(bubble, 4, 4)
        painter.setPen(colour("on_primary"))
        painter.drawText(bubble, Qt.AlignmentFlag.AlignCenter, text)
