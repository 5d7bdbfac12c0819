"""Draws boxes, trails and tags so that they never cover what they point at."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from core.boxes import Box
from core.detections import NO_TRACK
from core.overlay import HIGHLIGHT, Mark, class_colour
from widgets.review.scene import Look, Scene
from widgets.style import font

CLEARANCE = 2.5  # between an object and its box, in widget pixels
LINE = 1.6
INK = QColor(10, 14, 20)
HALO = QColor(0, 0, 0, 90)
TAG_HEIGHT = 15
TAG_GAP = 4
CELL = 2
CROWD = 25  # With more objects in view, only those that move are tagged, and only with their id.
MOST_TAGS = 80


def tint(mark: Mark, alpha: int = 255) -> QColor:
    return QColor(*class_colour(mark.label), alpha)


def draw_tag(painter: QPainter, place: QRectF, text: str, fill: QColor, ink: QColor = INK) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(place, 3, 3)
    painter.setPen(ink)
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


def outline(painter: QPainter, rect: QRectF, colour: QColor, dashed: bool = False) -> None:
    """With a dark halo, so that it shows on snow as well as at night."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(HALO, LINE + 1.2))
    painter.drawRect(rect)
    painter.setPen(QPen(colour, LINE, Qt.PenStyle.DotLine if dashed else Qt.PenStyle.SolidLine))
    painter.drawRect(rect)


def draw_brackets(painter: QPainter, rect: QRectF, pen: QPen) -> None:
    arm = min(7.0, rect.width() / 3, rect.height() / 3)
    lines = []
    for x, inward_x in ((rect.left(), arm), (rect.right(), -arm)):
        for y, inward_y in ((rect.top(), arm), (rect.bottom(), -arm)):
            lines += [QLineF(x, y, x + inward_x, y), QLineF(x, y, x, y + inward_y)]
    painter.setPen(pen)
    painter.drawLines(lines)


def box_on_screen(box: Box, origin: QPointF, scale: float) -> QRectF:
    """With clearance, so that the line lies outside the object."""
    left, top = origin.x() + box[0] * scale - CLEARANCE, origin.y() + box[1] * scale - CLEARANCE
    return QRectF(left, top, (box[2] - box[0]) * scale + 2 * CLEARANCE, (box[3] - box[1]) * scale + 2 * CLEARANCE)


class _Occupancy:
    """Which parts of the screen are spoken for. A grid, so that a crowd costs no more for each object."""

    def __init__(self, bounds: QRectF) -> None:
        self._taken = np.zeros((int(bounds.height()) // CELL + 1, int(bounds.width()) // CELL + 1), bool)

    def take(self, rect: QRectF) -> None:
        self._cells(rect.left(), rect.top(), rect.right(), rect.bottom())[:] = True

    def is_free(self, left: float, top: float, right: float, bottom: float) -> bool:
        return not self._cells(left, top, right, bottom).any()

    def _cells(self, left: float, top: float, right: float, bottom: float) -> NDArray[np.bool_]:
        rows = slice(max(int(top) // CELL, 0), max(int(bottom) // CELL + 1, 0))
        return self._taken[rows, max(int(left) // CELL, 0) : max(int(right) // CELL + 1, 0)]


class MarkPainter:
    def __init__(self, painter: QPainter, origin: QPointF, scale: float, bounds: QRectF) -> None:
        self._painter, self._origin, self._scale, self._bounds = painter, origin, scale, bounds
        self._occupancy = _Occupancy(bounds)
        painter.setFont(font(10, bold=True))
        self._metrics = QFontMetricsF(painter.font())

    def paint(self, scene: Scene, look: Look, pinned: Collection[int]) -> None:
        alone, highlight = set(map(id, scene.alone)), QColor(*HIGHLIGHT)
        placed, missed = self._in_view(scene.marks or ()), self._in_view(scene.missed)
        for _, rect in (*placed, *missed):
            self._occupancy.take(rect)
        for mark, _ in placed if look.trails else ():
            if mark.moving:
                self._trail(mark)
        for _, rect in missed:
            outline(self._painter, rect, highlight, dashed=True)
        for mark, rect in placed:
            outline(self._painter, rect, highlight if id(mark) in alone else tint(mark))
            if id(mark) in alone or mark.track in pinned:
                pen = QPen(QColor("white") if mark.track in pinned else highlight, 2)
                draw_brackets(self._painter, rect.adjusted(-3, -3, 3, 3), pen)
        if look.tags:
            self._tags(placed, alone)

    def _in_view(self, marks: Sequence[Mark]) -> list[tuple[Mark, QRectF]]:
        rects = (box_on_screen(mark.box, self._origin, self._scale) for mark in marks)
        return [(mark, rect) for mark, rect in zip(marks, rects, strict=True) if rect.intersects(self._bounds)]

    def _trail(self, mark: Mark) -> None:
        left, top = self._origin.x(), self._origin.y() + CLEARANCE + CELL + 1
        points = [(left + x * self._scale, top + y * self._scale) for x, y in mark.trail]
        for age, ((x1, y1), (x2, y2)) in enumerate(pairwise(points), 1):
            if self._occupancy.is_free(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)):
                self._painter.setPen(QPen(tint(mark, 50 + 200 * age // len(points)), 2, c=Qt.PenCapStyle.FlatCap))
                self._painter.drawLine(QLineF(x1, y1, x2, y2))

    def _tags(self, placed: list[tuple[Mark, QRectF]], alone: Collection[int]) -> None:
        """Each takes the first free place around its box, shortening itself if it must. With none, it is left out."""
        crowded = len(placed) > CROWD
        wanted = [(mark, rect) for mark, rect in placed if not crowded or mark.moving]
        for mark, rect in sorted(wanted, key=lambda pair: (id(pair[0]) not in alone, pair[0].track))[:MOST_TAGS]:
            texts = [] if crowded else [f"{mark.label}, only here", "only here"] if id(mark) in alone else [mark.name]
            for text in texts if mark.track == NO_TRACK else [*texts, str(mark.track)]:
                if place := self._free_place(rect, self._metrics.horizontalAdvance(text) + 8):
                    draw_tag(self._painter, place, text, QColor(*HIGHLIGHT) if id(mark) in alone else tint(mark, 230))
                    self._occupancy.take(place)
                    break

    def _free_place(self, rect: QRectF, width: float) -> QRectF | None:
        left, top, right, bottom = rect.left(), rect.top(), rect.right(), rect.bottom()
        centred = min(max((left + right - width) / 2, 0), self._bounds.right() - width)
        above, below = (centred, top - TAG_HEIGHT - TAG_GAP), (centred, bottom + TAG_GAP)
        for x, y in (above, below, (right + TAG_GAP, top), (left - width - TAG_GAP, top)):
            place = QRectF(x, y, width, TAG_HEIGHT)
            if self._bounds.contains(place) and self._occupancy.is_free(x, y, x + width, y + TAG_HEIGHT):
                return place
        return None
