"""The check's findings, by kind."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QHeaderView, QStackedWidget, QTableView, QWidget

from core.dataset import Fault, Problem
from widgets.controls import ElidedLabel, column, frame, row
from widgets.empty import EmptyState
from widgets.style import colour, icon, plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
KIND, FILE, MESSAGE = range(3)
TITLES = {
    Fault.BROKEN: "Broken file",
    Fault.SIZE: "Wrong size",
    Fault.CLASSES: "Class names",
    Fault.SAME_NAME: "Same name",
    Fault.LEAK: "Leak",
    Fault.ORPHANED: "No image",
    Fault.ZERO_AREA: "Zero area",
    Fault.OFF_IMAGE: "Off the image",
    Fault.DUPLICATE: "Duplicate",
    Fault.TOO_SMALL: "Too small",
    Fault.ORIENTATION: "Rotation",
    Fault.NOTE: "Note",
}
_TOP = QModelIndex()


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.problems: Sequence[Problem] = ()

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.problems)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 3

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return ("Kind", "File", "What is wrong")[section % 3] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        problem, place = self.problems[index.row()], index.column()
        if role == Role.DisplayRole:
            message = problem.message
            if message.partition(" ")[0].isalpha():  # A sentence, not a file's name.
                message = message[0].upper() + message[1:]
            return (TITLES[problem.kind], (problem.image or problem.path).name, message)[place]
        if role == Role.DecorationRole and place == KIND:
            return icon("alert-circle", "danger") if problem.error else icon("alert-outline", "warning")
        if role == Role.ForegroundRole and place == FILE and problem.image:
            return colour("accent")
        return plain_tip(str(problem)) if role == Role.ToolTipRole else None


class ProblemList(QStackedWidget):
    chosen = Signal()  # Another row has become the current one.
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._all: Sequence[Problem] = ()
        self._model = _Model()
        self.kinds = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.kinds.setAccessibleName("Kind of problem")
        self.kinds.activated.connect(self._filter)
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setTabKeyNavigation(False)
        self.table.setModel(self._model)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(28)
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.resizeSection(KIND, 135)
        header.resizeSection(FILE, 230)
        header.setSectionResizeMode(MESSAGE, QHeaderView.ResizeMode.Stretch)
        self.table.selectionModel().currentRowChanged.connect(self.chosen)
        self.table.clicked.connect(lambda index: self.opened.emit() if index.column() == FILE else None)
        self.table.doubleClicked.connect(lambda index: self.opened.emit() if index.column() != FILE else None)

        hint = ElidedLabel("Click an image’s name to open it in Label.", "muted")
        self.nothing = EmptyState("check-decagram-outline", "", "")
        self._listing: QWidget = frame(column(row(self.kinds, (hint, 1), margin=10), self.table, spacing=0), "panel")
        self.addWidget(self.nothing)
        self.addWidget(self._listing)

    @property
    def shown(self) -> Sequence[Problem]:
        return self._model.problems

    @property
    def current(self) -> Problem | None:
        index = self.table.currentIndex()
        return self.shown[index.row()] if index.isValid() else None

    def show_problems(self, problems: Sequence[Problem], note: str = "") -> None:
        """`note` says why the list is not final."""
        sound = "Every image decodes and every label reads. No box is off its image, empty or drawn twice."
        self.nothing.set_text("Nothing found so far" if note else "No problems found", note or sound)
        self.setCurrentWidget(self._listing if problems else self.nothing)
        self._all = problems
        kind, counts = self.kinds.currentData(), Counter(problem.kind for problem in problems)
        self.kinds.clear()
        self.kinds.addItem(f"All kinds ({len(problems):,})")
        for each in filter(counts.get, Fault):
            self.kinds.addItem(f"{TITLES[each]} ({counts[each]:,})", each.value)
        self.kinds.setCurrentIndex(max(self.kinds.findData(kind), 0))
        self._filter(keep_place=True)

    def _filter(self, _index: int = 0, keep_place: bool = False) -> None:
        kind, place = self.kinds.currentData(), self.table.currentIndex().row() if keep_place else 0
        self._model.beginResetModel()
        self._model.problems = [problem for problem in self._all if problem.kind == kind] if kind else self._all
        self._model.endResetModel()
        self.table.setCurrentIndex(self._model.index(min(max(place, 0), len(self.shown) - 1), KIND))
        self.chosen.emit()
