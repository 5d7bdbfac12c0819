"""Draws boxes, trails and tags so that they never cover what they point at."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from core.boxes import Box
from core.detections import NO_TRACK
from core.overlay import HIGHLIGHT, Mark, class_colour
from widgets.review.scene import Look, Scene
from widgets.style import font

CLEARANCE = 2.5  # between an object and its box, in widget pixels
INK = QColor(10, 14, 20)
HALO = QColor(0, 0, 0, 110)
TAG_HEIGHT = 15
CROWD = 25  # With more objects in view, tags shrink to the track id.
MOST_TAGS = 80


def tint(mark: Mark, alpha: int = 255) -> QColor:
    return QColor(*class_colour(mark.label), alpha)


def draw_tag(painter: QPainter, place: QRectF, text: str, fill: QColor, ink: QColor = INK) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(place, 3, 3)
    painter.setPen(ink)
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


def outline(painter: QPainter, rect: QRectF, colour: QColor, width: float = 1.3, dashed: bool = False) -> None:
    """With a dark halo, so that it shows on snow as well as at night."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(HALO, width + 1.4))
    painter.drawRect(rect)
    painter.setPen(QPen(colour, width, Qt.PenStyle.DotLine if dashed else Qt.PenStyle.SolidLine))
    painter.drawRect(rect)


def draw_brackets(painter: QPainter, rect: QRectF, pen: QPen) -> None:
    arm = min(7.0, rect.width() / 3, rect.height() / 3)
    lines = []
    for x, inward_x in ((rect.left(), arm), (rect.right(), -arm)):
        for y, inward_y in ((rect.top(), arm), (rect.bottom(), -arm)):
            lines += [QLineF(x, y, x + inward_x, y), QLineF(x, y, x, y + inward_y)]
    painter.setPen(pen)
    painter.drawLines(lines)


class MarkPainter:
    def __init__(self, painter: QPainter, origin: QPointF, scale: float, bounds: QRectF) -> None:
        self._painter, self._x, self._y, self._scale, self._bounds = painter, origin.x(), origin.y(), scale, bounds
        painter.setFont(font(10, bold=True))
        self._metrics = QFontMetricsF(painter.font())

    def rect(self, box: Box) -> QRectF:
        corner = QPointF(self._x + box[0] * self._scale - CLEARANCE, self._y + box[1] * self._scale - CLEARANCE)
        width, height = (box[2] - box[0]) * self._scale, (box[3] - box[1]) * self._scale
        return QRectF(corner.x(), corner.y(), width + 2 * CLEARANCE, height + 2 * CLEARANCE)

    def paint(self, scene: Scene, look: Look, pinned: Collection[int]) -> None:
        placed = [(mark, rect) for mark in scene.marks or () if (rect := self.rect(mark.box)).intersects(self._bounds)]
        rects = [rect for _, rect in placed]
        if look.trails:
            for mark, _ in placed:
                if mark.moving:
                    self._trail(mark, rects)
        for mark in scene.missed:
            rects.append(self.rect(mark.box))
            outline(self._painter, rects[-1], QColor(*HIGHLIGHT), dashed=True)
        for mark, rect in placed:
            colour = QColor(*HIGHLIGHT) if mark in scene.alone else tint(mark)
            outline(self._painter, rect, colour)
            if mark in scene.alone or mark.track in pinned:
                pen = QPen(QColor("white") if mark.track in pinned else colour, 2)
                draw_brackets(self._painter, rect.adjusted(-3, -3, 3, 3), pen)
        if look.tags:
            self._tags(placed, rects, scene.alone)

    def _trail(self, mark: Mark, objects: Sequence[QRectF]) -> None:
        points = [QPointF(self._x + x * self._scale, self._y + y * self._scale + CLEARANCE) for x, y in mark.trail]
        reach = QRectF(points[0], points[-1]).normalized().adjusted(-20, -20, 20, 20)
        nearby = [rect.adjusted(1, 1, -1, -CLEARANCE) for rect in objects if rect.intersects(reach)]
        for age, (start, end) in enumerate(pairwise(points), 1):
            if not any(rect.contains(start) or rect.contains((start + end) / 2) for rect in nearby):
                pen = QPen(tint(mark, 30 + 200 * age // len(points)), 1.8, c=Qt.PenCapStyle.FlatCap)
                self._painter.setPen(pen)
                self._painter.drawLine(start, end)

    def _tags(self, placed: list[tuple[Mark, QRectF]], taken: list[QRectF], alone: Sequence[Mark]) -> None:
        """Each takes the first free place around its box, shortening itself if it must. With none, it is left out."""
        crowded = len(placed) > CROWD
        for mark, rect in sorted(placed, key=lambda pair: (pair[0] not in alone, pair[0].track))[:MOST_TAGS]:
            texts = ["only here"] if mark in alone else [] if crowded else [mark.name]
            texts += [] if mark.track == NO_TRACK else [str(mark.track)]
            near = [other for other in taken if other.intersects(rect.adjusted(-200, -24, 200, 24))]
            for text in texts:
                place = self._free_place(rect, self._metrics.horizontalAdvance(text) + 8, near)
                if place:
                    draw_tag(self._painter, place, text, QColor(*HIGHLIGHT) if mark in alone else tint(mark, 230))
                    taken.append(place)
                    break

    def _free_place(self, rect: QRectF, width: float, taken: Sequence[QRectF]) -> QRectF | None:
        left = min(max(rect.center().x() - width / 2, self._bounds.left()), self._bounds.right() - width)
        above, below = rect.top() - TAG_HEIGHT - 4, rect.bottom() + 4
        for x, y in (
            (left, above),
            (left, below),
            (rect.right() + 4, rect.top()),
            (rect.left() - width - 4, rect.top()),
        ):
            place = QRectF(x, y, width, TAG_HEIGHT)
            if self._bounds.contains(place) and not any(place.intersects(other) for other in taken):
                return place
        return None
