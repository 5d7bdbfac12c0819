"""Events as cards. Only those in view are ever loaded, so the list can be of any length."""

from dataclasses import dataclass

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QTransform
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.overlay import class_colour
from widgets.style import colour, font, icon

Index = QModelIndex | QPersistentModelIndex
CARD_HEIGHT, CROP_SIDE = 92, 78
BADGES = {"confirmed": ("check-circle", "good"), "dismissed": ("close-circle", "muted")}


@dataclass(frozen=True, slots=True)
class Card:
    label: str
    title: str
    when: str
    facts: str
    note: str
    verdict: str  # new, confirmed or dismissed
    crop: QImage


class CardModel(QAbstractListModel):
    """Emits `wanted` for a row that is painted before its card has been `put`."""

    wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[int, Card] = {}
        self._count = 0

    def reset_to(self, count: int, cards: dict[int, Card]) -> None:
        self.beginResetModel()
        self._count, self.cards = count, cards
        self.endResetModel()

    def put(self, row: int, card: Card) -> None:
        self.cards[row] = card
        self.dataChanged.emit(self.index(row), self.index(row))

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else self._count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        card = self.cards.get(index.row())
        if card and role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{card.title}, {card.when}, {card.facts}, {card.verdict}"
        return None


class CardDelegate(QStyledItemDelegate):
    def __init__(self, cards: CardModel) -> None:
        super().__init__(cards)
        self._cards = cards

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        body = QRectF(option.rect).adjusted(10.5, 2.5, -6.5, -2.5)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(colour("accent" if chosen else "border"))
        painter.setBrush(colour("selected" if chosen else "window"))
        painter.drawRoundedRect(body, 8, 8)
        card = self._cards.cards.get(index.row())
        if card is None:
            self._cards.wanted.emit(index.row())
        else:
            painter.setOpacity(0.55 if card.verdict == "dismissed" else 1)
            _paint_crop(painter, card.crop, body.topLeft() + QPointF(4.5, 4.5))
            _paint_words(painter, card, body.adjusted(CROP_SIDE + 14, 7, -8, -4).toRect())
        painter.restore()


def _paint_crop(painter: QPainter, crop: QImage, corner: QPointF) -> None:
    brush, scale = QBrush(crop), CROP_SIDE / max(crop.width(), 1)
    brush.setTransform(QTransform.fromTranslate(corner.x(), corner.y()).scale(scale, scale))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour("stage") if crop.isNull() else brush)
    painter.drawRoundedRect(QRectF(corner.x(), corner.y(), CROP_SIDE, CROP_SIDE), 5, 5)


def _paint_words(painter: QPainter, card: Card, room: QRect) -> None:
    painter.setBrush(QColor(*class_colour(card.label)))
    painter.drawEllipse(QPointF(room.left() + 4, room.top() + 10), 4, 4)
    if card.verdict in BADGES:
        icon(*BADGES[card.verdict]).paint(painter, QRect(room.right() - 18, room.top(), 19, 19))
    lines = (
        (card.title, font(13, bold=True), "text", 14),
        (card.when, font(13), "text", 0),
        (card.facts, font(11), "muted", 0),
        (card.note, font(11), "accent", 0),
    )
    for number, (text, style, tone, indent) in enumerate(lines):
        painter.setFont(style)
        painter.setPen(colour(tone))
        line = QRect(room.left() + indent, room.top() + 19 * number, room.width() - int(2.6 * indent), 19)
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


class CardList(QTableView):
    """A table of one column, since a list view visits every row to lay itself out."""

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName("Events")
        self.cards = CardModel()
        self.setModel(self.cards)
        self.setItemDelegate(CardDelegate(self.cards))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(CARD_HEIGHT // 4)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(CARD_HEIGHT)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The workspace's own keys move through it.

    def show_rows(self, count: int, cards: dict[int, Card], current: int | None) -> None:
        """Keeps the current card, or else the scroll position, where it is on screen."""
        before, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
        self.cards.reset_to(count, cards)
        if current is not None:
            self.setCurrentIndex(self.cards.index(current))
            scrolled += (current - before) * CARD_HEIGHT if before >= 0 else 0
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
