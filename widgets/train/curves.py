"""A titled line chart in the theme's colours."""

from collections.abc import Sequence
from html import escape
from itertools import cycle
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLabel

from widgets.controls import column, row, text_label, with_role
from widgets.style import colour, font

Line = tuple[str, Sequence[float], Sequence[float]]  # name, x, y
TONES = ("accent", "good", "warning", "danger", "text", "muted", "primary", "faint")
STROKES = {Qt.PenStyle.SolidLine: "━━", Qt.PenStyle.DashLine: "╸╸╸", Qt.PenStyle.DotLine: "•••"}  # with their keys
MOST_DOTS = 20


class LineChart(QFrame):
    """Both axes start at 0. With no `y_limit`, the lines set it."""

    def __init__(self, title: str, x_title: str, x_limit: float, y_limit: float | None = None) -> None:
        super().__init__()
        self.lines: Sequence[Line] = ()
        self._x_title, self._x_limit, self._y_limit = x_title, x_limit, y_limit
        self._plot: Any = None
        self._legend = QLabel(wordWrap=True)
        self._layout = column(text_label(title, "heading"), row(self._legend), margin=12, spacing=4)
        self.setLayout(self._layout)
        self.setAccessibleName(title)
        with_role(self, "card")

    def set_lines(self, lines: Sequence[Line]) -> None:
        changed, self.lines = lines != self.lines, lines
        if changed and self.isVisible():
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self._draw()

    def _draw(self) -> None:
        import pyqtgraph  # It is slow to load, so it waits until a chart is seen.

        if self._plot is None:
            self._plot = pyqtgraph.PlotWidget(enableMenu=False)
            self._plot.setMouseEnabled(False, False)
            self._plot.hideButtons()
            self._plot.showGrid(y=True, alpha=0.5)
            self._plot.setMinimumSize(160, 90)
            self._layout.addWidget(self._plot, 1)
        plot = self._plot
        plot.clear()
        plot.setBackground(colour("panel"))
        for axis in map(plot.getAxis, ("left", "bottom")):
            axis.setPen(colour("border"))
            axis.setTextPen(colour("muted"))
            axis.setStyle(tickFont=font(11), maxTickLevel=1, maxTextLevel=1)
        plot.getAxis("left").setWidth(34)
        plot.setLabel("bottom", self._x_title or None)
        keys = []
        for (name, xs, ys), tint, (stroke, key) in zip(self.lines, cycle(map(colour, TONES)), cycle(STROKES.items())):
            dots = (
                {"symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": tint} if len(xs) <= MOST_DOTS else {}
            )
            plot.plot(list(xs), list(ys), pen=pyqtgraph.mkPen(tint, width=2, style=stroke), antialias=True, **dots)
            keys.append(f"<span style='color:{tint.name()}'>{key}</span>&nbsp;{escape(name)}")
        self._legend.setText(f"<p>{'&nbsp;&nbsp;&nbsp; '.join(keys)}</p>")
        top = self._y_limit or 1.05 * max((max(ys, default=0) for _, _, ys in self.lines), default=0) or 1
        plot.setRange(xRange=(0, self._x_limit), yRange=(0, top), padding=0.03)
