"""How boxes, handles, tags and the crosshair are drawn. All lie outside the box, whose few pixels matter."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLine, QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QPainter, QPen

from core.boxes import Box, Boxes, as_boxes
from core.dataset import Annotation
from core.overlay import class_colour
from widgets.style import font

SHADE = QColor(0, 0, 0, 150)
INK = QColor(12, 14, 18)
WHITE = QColor(255, 255, 255)
IGNORED = QColor(205, 210, 220)
HATCH = QColor(205, 210, 220, 170)
VEIL = QColor(0, 0, 0, 50)
HANDLE = 6
BOLD_FROM = 20  # screen pixels
TAG_HEIGHT = 16
SMALL_BOX = 64 * 64  # screen pixels of area
MOST_TAGS = 120  # on screen at once; beyond that they would only bury the picture


@dataclass(frozen=True, slots=True)
class Shape:
    """A box on the canvas. One with a score is a proposal."""

    annotation: Annotation
    score: float | None = None

    @property
    def box(self) -> Box:
        return self.annotation.box

    @property
    def caption(self) -> str:
        if self.annotation.ignore:
            return "ignore"
        return self.annotation.label if self.score is None else f"{self.annotation.label}? {self.score:.0%}"

    @property
    def colour(self) -> QColor:
        return IGNORED if self.annotation.ignore else label_colour(self.annotation.label)

    @property
    def gaps(self) -> QColor | None:
        """A proposal is dashed with black, and a difficult box with white."""
        return INK if self.score is not None else WHITE if self.annotation.difficult else None

    def at(self, box: Box) -> "Shape":
        return Shape(replace(self.annotation, box=box), self.score)


@dataclass(frozen=True, slots=True)
class Lens:
    """From pixels of the picture to those of a widget."""

    origin: QPointF
    scale: float

    def place(self, boxes: Boxes) -> Boxes:
        corner = (self.origin.x(), self.origin.y())
        return as_boxes(np.round(boxes * self.scale + corner * 2).clip(-1e5, 1e5))

    def outlines(self, boxes: Sequence[Box]) -> list[QRect]:
        return [_outline(*corners) for corners in self.place(as_boxes(boxes)).astype(int).tolist()]

    def outline(self, box: Box) -> QRect:
        return self.outlines([box])[0]


@lru_cache(maxsize=1024)
def label_colour(label: str) -> QColor:
    return QColor(*class_colour(label))


def size_text(box: Box) -> str:
    return f"{round(box[2] - box[0], 1):g} × {round(box[3] - box[1], 1):g}"


def paint_shapes(painter: QPainter, shapes: Sequence[Shape], lens: Lens, within: QRect, tags: bool = False) -> None:
    """Those in view, in as few calls as there are styles."""
    placed = lens.place(as_boxes([shape.box for shape in shapes]))
    seen = (placed[:, 2:] >= (within.left(), within.top())) & (placed[:, :2] <= (within.right(), within.bottom()))
    which = np.flatnonzero(seen.all(axis=1)).tolist()
    styles: dict[object, list[tuple[Shape, QRect]]] = defaultdict(list)
    for index, corners in zip(which, placed[which].astype(int).tolist(), strict=True):
        item, score = shapes[index].annotation, shapes[index].score
        styles[item.label, item.ignore, item.difficult, score is None].append((shapes[index], _outline(*corners)))
    for group in styles.values():
        _paint_outlines(painter, group[0][0], [outline for _, outline in group], bold=len(which) <= MOST_TAGS)
    if tags and len(which) <= MOST_TAGS:
        _paint_tags(painter, [pair for group in styles.values() for pair in group], within)


def _paint_tags(painter: QPainter, placed: list[tuple[Shape, QRect]], within: QRect) -> None:
    """Only where a tag is smaller than its box, and hides neither another tag nor a small box."""
    taken = [outline for _, outline in placed if outline.width() * outline.height() < SMALL_BOX]
    for shape, outline in placed:
        area = _tag_area(shape.caption, outline, within, gap=2)
        fits = outline.width() * outline.height() > 1.5 * area.width() * area.height()
        if fits and not any(area.intersects(other) for other in taken):
            paint_tag(painter, shape.caption, shape.colour, outline, within)
            taken.append(area)


def _paint_outlines(painter: QPainter, like: Shape, outlines: list[QRect], bold: bool) -> None:
    """A thin line, doubled where the box is large enough to carry it, inside a dark one."""
    rings = [outline.adjusted(-1, -1, 1, 1) for outline in outlines]
    doubled = [ring for ring in rings if min(ring.width(), ring.height()) > BOLD_FROM] if bold else []
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(SHADE)
    painter.drawRects(rings + [ring.adjusted(-1, -1, 1, 1) for ring in doubled])
    if like.annotation.ignore:
        for outline in outlines:
            painter.fillRect(outline, VEIL)
            painter.fillRect(outline, QBrush(HATCH, Qt.BrushStyle.BDiagPattern))
    painter.setPen(like.colour)
    painter.drawRects(outlines + doubled)
    if like.gaps:
        dashes = QPen(like.gaps)
        dashes.setDashPattern([2, 5])
        painter.setPen(dashes)
        painter.drawRects(outlines + doubled)


def paint_emphasis(painter: QPainter, outlines: Sequence[QRect]) -> None:
    """A white ring around boxes that are selected or pointed at."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for tone, grown in ((SHADE, 2), (WHITE, 1)):
        painter.setPen(tone)
        painter.drawRects([outline.adjusted(-grown, -grown, grown, grown) for outline in outlines])


def paint_handles(painter: QPainter, outline: QRect) -> None:
    """Wholly outside the box. A side too short for a handle of its own can still be dragged."""
    left, right = outline.left() - HANDLE - 1, outline.right() + 2
    top, bottom = outline.top() - HANDLE - 1, outline.bottom() + 2
    places = [(x, y) for x in (left, right) for y in (top, bottom)]
    if outline.width() > 4 * HANDLE:
        places += [((left + right) // 2, y) for y in (top, bottom)]
    if outline.height() > 4 * HANDLE:
        places += [(x, (top + bottom) // 2) for x in (left, right)]
    painter.setPen(INK)
    painter.setBrush(WHITE)
    painter.drawRects([QRect(x, y, HANDLE, HANDLE) for x, y in places])


def paint_tag(painter: QPainter, text: str, tone: QColor, outline: QRect, within: QRect, gap: int = 2) -> None:
    area = _tag_area(text, outline, within, gap)
    painter.fillRect(area, tone)
    painter.setFont(font(11, bold=True))
    painter.setPen(INK)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


def paint_crosshair(painter: QPainter, at: QPoint, within: QRect, gap: int = 5) -> None:
    """White between two dark lines shows on any scene. The gap leaves the point itself in view."""
    x, y = at.x(), at.y()
    for tone, offsets in ((SHADE, (-1, 1)), (WHITE, (0,))):
        painter.setPen(tone)
        for by in offsets:
            painter.drawLines(
                [
                    QLine(within.left(), y + by, x - gap, y + by),
                    QLine(x + gap, y + by, within.right(), y + by),
                    QLine(x + by, within.top(), x + by, y - gap),
                    QLine(x + by, y + gap, x + by, within.bottom()),
                ]
            )


def _tag_area(text: str, outline: QRect, within: QRect, gap: int) -> QRect:
    """Above the box, or below it where there is no room."""
    width = _tag_width(text)
    above = outline.top() - gap - TAG_HEIGHT
    top = above if above >= within.top() else min(outline.bottom() + gap + 2, within.bottom() - TAG_HEIGHT)
    return QRect(max(min(outline.left(), within.right() - width), within.left()), top, width, TAG_HEIGHT)


def _outline(x1: int, y1: int, x2: int, y2: int) -> QRect:
    """The rectangle whose stroke runs just outside these corners."""
    return QRect(x1 - 1, y1 - 1, x2 - x1 + 1, y2 - y1 + 1)


@lru_cache(maxsize=1024)
def _tag_width(text: str) -> int:
    return QFontMetrics(font(11, bold=True)).horizontalAdvance(text) + 8
