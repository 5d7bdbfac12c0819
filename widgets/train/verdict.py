"""The answer to "is it better?", with the figures before and after."""

from collections.abc import Sequence
from typing import Protocol

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from widgets.controls import button, column, row, text_label, with_role
from widgets.style import icon, plain_tip

TRENDS = {1: ("arrow-up-circle", "good"), 0: ("approximately-equal-box", "muted"), -1: ("arrow-down-circle", "danger")}
WORDS = {1: "better", 0: "similar", -1: "worse"}
CHANGES = 3


class Change(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def before(self) -> str: ...
    @property
    def after(self) -> str: ...
    @property
    def trend(self) -> int: ...
    @property
    def tip(self) -> str: ...


class Tile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.figures, self.trend = text_label(role="muted"), text_label(role="title"), text_label()
        self.setLayout(column(self.title, row(self.figures, self.trend, None), spacing=0))

    def show_change(self, change: Change) -> None:
        self.title.setText(change.title)
        self.figures.setText(f"{change.before} → {change.after}")
        self.trend.setText(WORDS[change.trend])
        with_role(self.trend, TRENDS[change.trend][1])
        self.setToolTip(plain_tip(change.tip))


class VerdictCard(QFrame):
    def __init__(self, compare: QAction, adopt: QAction, correct: QAction) -> None:
        super().__init__()
        self.headline, self.basis = text_label(role="title", wrap=True), text_label(role="muted", wrap=True)
        self.tiles = [Tile() for _ in range(CHANGES)]
        self.compare, self.adopt = button(compare, True, "compare"), button(adopt, icon_name="check")
        self.correct = button(correct, icon_name="vector-square-edit")
        self._emblem = QLabel()
        heading = row(self._emblem, (self.headline, 1), spacing=10)
        words = column(heading, row(*((tile, 1) for tile in self.tiles)), self.basis, spacing=10)
        buttons = column(self.compare, self.adopt, self.correct, None)
        self.setLayout(row((words, 1), buttons, margin=16, spacing=20))
        with_role(self, "card")

    def show_verdict(self, headline: str, trend: int, basis: str, changes: Sequence[Change]) -> None:
        self._emblem.setPixmap(icon(*TRENDS[trend]).pixmap(28, 28))
        self.headline.setText(headline)
        self.basis.setText(basis)
        for tile, change in zip(self.tiles, changes, strict=True):
            tile.show_change(change)
