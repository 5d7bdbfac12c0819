"""Bar charts in the theme's colours."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from widgets.style import colour, font

Align = Qt.AlignmentFlag


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: int
    tint: QColor | str = "primary"  # A colour, or the name of one of the theme's.
    note: str = ""  # Shown after the value.


class _Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: Sequence[Bar] = ()
        self._largest = 1

    def set_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self._largest = max((bar.value for bar in bars), default=0) or 1
        self.setAccessibleDescription(", ".join(f"{bar.label} {bar.value}" for bar in bars[:50]))
        self.update()

    def _length(self, bar: Bar, room: float) -> float:
        """A bar that counts anything at all can be seen."""
        return max(room * bar.value / self._largest, 2) if bar.value else 0

    @staticmethod
    def _draw_bar(painter: QPainter, place: QRectF, tint: QColor | str) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(tint) if isinstance(tint, str) else tint)
        painter.drawRoundedRect(place, 3, 3)

    @staticmethod
    def _draw_text(painter: QPainter, place: QRectF, text: str, align: Qt.AlignmentFlag, tone: str = "text") -> None:
        painter.setPen(colour(tone))
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()))
        painter.drawText(place, align | Align.AlignVCenter, shown)


class RowChart(_Chart):
    """A named bar on each row. It is as tall as its rows, so many belong in a scroll area."""

    clicked = Signal(str)  # the bar's label
    ROW = 24
    _label_width = _value_width = 0

    def set_bars(self, bars: Sequence[Bar]) -> None:
        super().set_bars(bars)
        measure = self.fontMetrics().horizontalAdvance
        self._label_width = max((measure(bar.label) for bar in bars), default=0) + 14
        self._value_width = max((measure(self._value_text(bar)) for bar in bars), default=0) + 14
        self.setMinimumHeight(self.ROW * len(bars))

    @staticmethod
    def _value_text(bar: Bar) -> str:
        return f"{bar.value:,}  {bar.note}".strip()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in range(
                event.rect().top() // self.ROW, min(event.rect().bottom() // self.ROW + 1, len(self.bars))
            ):
                bar, top = self.bars[row], row * self.ROW
                left = min(self._label_width, self.width() * 0.35)
                length = self._length(bar, self.width() - left - self._value_width)
                self._draw_text(painter, QRectF(0, top, left - 8, self.ROW), bar.label, Align.AlignLeft)
                self._draw_bar(painter, QRectF(left, top + 5, length, self.ROW - 10), bar.tint)
                after = QRectF(left + length + 6, top, self._value_width, self.ROW)
                self._draw_text(painter, after, self._value_text(bar), Align.AlignLeft, "muted")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        row = int(event.position().y() // self.ROW)
        if event.button() == Qt.MouseButton.LeftButton and 0 <= row < len(self.bars):
            self.clicked.emit(self.bars[row].label)


class ColumnChart(_Chart):
    """A histogram: each bin's label below its column, and its count above."""

    LINE = 20

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(4 * self.LINE)

    def paintEvent(self, event: QPaintEvent) -> None:
        floor = self.height() - self.LINE
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(12))
            painter.fillRect(QRectF(0, floor, self.width(), 1), colour("border"))
            for index, bar in enumerate(self.bars):
                width = self.width() / len(self.bars)
                left, height = index * width, self._length(bar, floor - self.LINE)
                self._draw_bar(painter, QRectF(left + width * 0.12, floor - height, width * 0.76, height), bar.tint)
                above = QRectF(left, floor - height - self.LINE, width, self.LINE)
                self._draw_text(painter, above, f"{bar.value:,}" if bar.value else "", Align.AlignHCenter)
                below = QRectF(left, floor + 2, width, self.LINE)
                self._draw_text(painter, below, bar.label, Align.AlignHCenter, "muted")
