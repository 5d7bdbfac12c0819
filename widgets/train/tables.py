"""Tables of figures."""

from collections.abc import Sequence
from typing import Protocol

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLayout, QScrollArea, QSizePolicy, QTableWidget, QTableWidgetItem, QWidget

from widgets.controls import column, frame, text_label
from widgets.style import plain_tip

Align = Qt.AlignmentFlag
ROW_HEIGHT = 28
WIDEST_COLUMN = 300


class Rows(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def headings(self) -> Sequence[str]: ...
    @property
    def tips(self) -> Sequence[str]: ...
    @property
    def rows(self) -> Sequence[Sequence[str]]: ...
    @property
    def labels(self) -> int: ...


class Grid(QTableWidget):
    """Read-only. The first `labels` columns are names, and the rest are figures."""

    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(64)
        header.setMaximumSectionSize(WIDEST_COLUMN)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def show_rows(self, table: Rows) -> None:
        self.setAccessibleName(table.title)
        self.setColumnCount(len(table.headings))
        self.setRowCount(len(table.rows))
        for at, (heading, tip) in enumerate(zip(table.headings, table.tips, strict=True)):
            align = (Align.AlignLeft if at < table.labels else Align.AlignRight) | Align.AlignVCenter
            items = [QTableWidgetItem(text) for text in (heading, *(cells[at] for cells in table.rows))]
            items[0].setToolTip(plain_tip(tip) if tip else "")
            self.setHorizontalHeaderItem(at, items[0])
            for place, item in enumerate(items):
                item.setTextAlignment(align)
                if place:
                    self.setItem(place - 1, at, item)
            self.setColumnWidth(at, max(self.fontMetrics().horizontalAdvance(item.text()) for item in items) + 30)


def table_card(table: Rows, title: str = "") -> QWidget:
    """As tall as its rows."""
    grid = Grid()
    grid.show_rows(table)
    grid.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    grid.setFixedHeight(ROW_HEIGHT * (len(table.rows) + 1) + 12)
    card = frame(column(text_label(title or table.title, "heading"), grid, margin=12, spacing=4))
    card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return card


class Sheet(QScrollArea):
    """A scrolling column whose content is replaced as a whole."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)

    def fill(self, *parts: QWidget | QLayout) -> None:
        page = QWidget()
        page.setLayout(column(*parts, None, spacing=12))
        self.setWidget(page)
