"""A list that asks only for the rows on screen, so that 50,000 cost no more than ten. It never takes the keys."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QIcon, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from widgets.style import colour, font, plain_tip

ROW_HEIGHT = 24
MIDDLE = Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    mark: QIcon | QColor
    detail: str = ""  # on the right
    key: str = ""  # written on a coloured mark
    tip: str = ""
    faint: bool = False


class RowList(QAbstractScrollArea):
    picked = Signal(int, object)  # row, keyboard modifiers
    opened = Signal(int)
    menu_wanted = Signal(int, QPoint)

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__()
        self.count = 0
        self.selected: Collection[int] = ()
        self.placeholder = placeholder
        self.row_at: Callable[[int], Row] = lambda _: Row("", QColor())
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setMinimumHeight(2 * ROW_HEIGHT)
        self.verticalScrollBar().setSingleStep(ROW_HEIGHT)

    def set_rows(self, count: int, row_at: Callable[[int], Row]) -> None:
        self.count, self.row_at = count, row_at
        self._fit_scroll_bar()
        self.viewport().update()

    def set_selected(self, rows: Collection[int]) -> None:
        """A single row is scrolled into view."""
        self.selected = frozenset(rows)
        if len(rows) == 1:
            bar, top = self.verticalScrollBar(), next(iter(rows)) * ROW_HEIGHT
            margin = min(2 * ROW_HEIGHT, self.viewport().height() // 4)
            bar.setValue(min(max(bar.value(), top + ROW_HEIGHT + margin - self.viewport().height()), top - margin))
        self.viewport().update()

    def rect_of(self, row: int) -> QRect:
        return QRect(0, row * ROW_HEIGHT - self.verticalScrollBar().value(), self.viewport().width(), ROW_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, first = self.viewport().rect(), self.verticalScrollBar().value() // ROW_HEIGHT
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area, colour("panel"))
            for row in range(first, min(first + area.height() // ROW_HEIGHT + 2, self.count)):
                self._paint_row(painter, self.row_at(row), self.rect_of(row), row in self.selected)
            if not self.count:
                painter.setPen(colour("muted"))
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(8, 10, -8, 0), flags, self.placeholder)

    def _paint_row(self, painter: QPainter, row: Row, area: QRect, selected: bool) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        if selected:
            painter.setBrush(colour("selected"))
            painter.drawRoundedRect(area, 5, 5)
        mark = QRect(6, area.top() + 4, 16, 16)
        if isinstance(row.mark, QIcon):
            painter.drawPixmap(mark, _pixmap(row.mark, self.devicePixelRatioF(), colour("text").rgb()))
        else:
            painter.setBrush(row.mark)
            painter.drawRoundedRect(mark if row.key else mark.adjusted(3, 3, -3, -3), 3, 3)
            painter.setPen(QColor(Qt.GlobalColor.black))
            painter.setFont(font(11, bold=True))
            painter.drawText(mark, Qt.AlignmentFlag.AlignCenter, row.key)
        painter.setFont(self.font())
        metrics, words = painter.fontMetrics(), area.adjusted(30, 0, -6, 0)
        painter.setPen(colour("muted"))
        painter.drawText(words, MIDDLE | Qt.AlignmentFlag.AlignRight, row.detail)
        room = words.width() - metrics.horizontalAdvance(row.detail) - 6
        painter.setPen(colour("muted" if row.faint else "text"))
        painter.drawText(words, MIDDLE, metrics.elidedText(row.text, Qt.TextElideMode.ElideMiddle, room))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self._row_under(event.position().toPoint())
        if row is not None and event.button() == Qt.MouseButton.RightButton:
            self.menu_wanted.emit(row, event.globalPosition().toPoint())
        elif row is not None:
            self.picked.emit(row, event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_under(event.position().toPoint())) is not None:
            self.opened.emit(row)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (row := self._row_under(event.pos())) is not None:
            found = self.row_at(row)
            QToolTip.showText(event.globalPos(), plain_tip(found.tip or found.text), self)
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()
        self.set_selected(self.selected)

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, self.count * ROW_HEIGHT - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())

    def _row_under(self, point: QPoint) -> int | None:
        row = (point.y() + self.verticalScrollBar().value()) // ROW_HEIGHT
        return row if 0 <= row < self.count else None


@lru_cache(maxsize=32)
def _pixmap(mark: QIcon, ratio: float, _theme: int) -> QPixmap:
    """An icon is drawn from a font each time, which adds up over a column of them."""
    return mark.pixmap(QSize(16, 16), ratio)
