"""The row of zoom insets beside or below a picture."""

from collections.abc import Collection
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QLinearGradient, QPainter, QPen, QTransform

from core.boxes import Size
from core.insets import Inset, magnified
from core.overlay import HIGHLIGHT
from core.picture import Pixels
from widgets.review.marks import INK, draw_brackets, tint
from widgets.review.scene import Scene
from widgets.style import font, icon
from widgets.viewport import to_image

GAP = 8
MOST_INSETS = 5
SIDES = (84, 210)  # smallest and largest
CAPTION = 18
CORNER = 6


@dataclass(frozen=True, slots=True)
class Arrangement:
    area: QRectF  # left for the picture
    places: tuple[QRectF, ...] = ()
    below: bool = True


def arranged(room: QSizeF, picture: Size) -> Arrangement:
    """Insets go below the picture, or to its right if that leaves it clearly larger. They grow into any spare room."""
    width, height = room.width(), room.height()
    least = min(max(min(width, height) * 0.22, SIDES[0]), SIDES[1]) + 2 * GAP
    scales = [min((width - x) / picture[0], (height - y) / picture[1]) for x, y in ((0, least), (least, 0))]
    below = scales[0] >= 0.9 * scales[1]
    scale = scales[0 if below else 1]
    if scale <= 0:
        return Arrangement(QRectF(0, 0, width, height))
    length, spare = (width, height - picture[1] * scale) if below else (height, width - picture[0] * scale)
    count = min(max(round((length - GAP) / (min(spare - GAP, SIDES[1]))), 3), MOST_INSETS)
    side = int(min((length - GAP) / count - GAP, spare - 2 * GAP, SIDES[1]))
    first, across = (length - count * (side + GAP) + GAP) // 2, (height if below else width) - side - GAP
    corners = [(first + number * (side + GAP), across)[:: 1 if below else -1] for number in range(count)]
    area = QRectF(0, 0, width, across - GAP) if below else QRectF(0, 0, across - GAP, height)
    return Arrangement(area, tuple(QRectF(x, y, side, side) for x, y in corners), below)


def paint_vacancy(painter: QPainter, place: QRectF) -> None:
    painter.setPen(QColor(255, 255, 255, 18))
    painter.setBrush(QColor(255, 255, 255, 6))
    painter.drawRoundedRect(place, CORNER, CORNER)
    painter.setOpacity(0.5)
    icon("magnify-scan", "faint").paint(painter, QRectF(place.center() - QPointF(12, 12), QSizeF(24, 24)).toRect())
    painter.setOpacity(1)


def paint_tie(painter: QPainter, inset: Inset, place: QRectF, box: QRectF, below: bool) -> None:
    """A line from the inset to its box, faint where it crosses the picture."""
    start = QPointF(place.center().x(), place.top()) if below else QPointF(place.left(), place.center().y())
    end = QPointF(box.center().x(), box.bottom()) if below else QPointF(box.right(), box.center().y())
    fading = QLinearGradient(start, end)
    for share, alpha in ((0, 230), (0.25, 70), (0.75, 70), (1, 230)):
        fading.setColorAt(share, tint(inset.mark, alpha))
    painter.setPen(QPen(QBrush(fading), 1.2))
    painter.drawLine(start, end)


def paint_inset(
    painter: QPainter, inset: Inset, place: QRectF, scene: Scene, tone: Pixels | None, pinned: Collection[int]
) -> None:
    side = round(place.width() * painter.device().devicePixelRatioF())
    pixels = magnified(scene.picture, inset.window, (side, side))
    brush = QBrush(to_image(pixels, tone))
    brush.setTransform(QTransform.fromTranslate(place.x(), place.y()).scale(place.width() / side, place.width() / side))
    mark, held = inset.mark, inset.mark.track in pinned
    colour = QColor(*HIGHLIGHT) if mark in scene.alone else tint(mark, 255 if inset.in_sight else 110)
    painter.setBrush(brush)
    painter.setPen(QPen(QColor("white") if held else colour, 2.5 if held else 1.5))
    painter.drawRoundedRect(place, CORNER, CORNER)
    if inset.in_sight:
        (left, top, right, _), (x1, y1, x2, y2) = inset.window, mark.box
        zoom = place.width() / (right - left)
        box = QRectF(QPointF(x1 - left, y1 - top) * zoom, QPointF(x2 - left, y2 - top) * zoom).translated(
            place.topLeft()
        )
        draw_brackets(painter, box.adjusted(-3, -3, 3, 3).intersected(place), QPen(colour, 1.2))
    _paint_caption(painter, inset, place, colour, held)


def _paint_caption(painter: QPainter, inset: Inset, place: QRectF, colour: QColor, held: bool) -> None:
    mark = inset.mark
    caption = QRectF(place.left(), place.bottom() - CAPTION, place.width(), CAPTION).adjusted(1, 0, -1, -1)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(INK.red(), INK.green(), INK.blue(), 200))
    painter.drawRoundedRect(caption, CORNER - 1, CORNER - 1)
    words, middle = caption.adjusted(5, 0, -5, 0), Qt.AlignmentFlag.AlignVCenter
    painter.setFont(font(10))
    painter.setPen(QColor(225, 230, 240))
    detail = "pinned" if held else f"{mark.score:.0%}" if inset.in_sight and mark.label != "motion" else ""
    painter.drawText(words, middle | Qt.AlignmentFlag.AlignRight, detail)
    free = int(words.width()) - painter.fontMetrics().horizontalAdvance(detail) - 3
    painter.setFont(font(10, bold=True))
    painter.setPen(colour)
    painter.drawText(words, middle, painter.fontMetrics().elidedText(mark.name, Qt.TextElideMode.ElideMiddle, free))
