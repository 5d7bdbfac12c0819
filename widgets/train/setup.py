"""The side panel: the open dataset, the one question and the one button, and the jobs so far."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from widgets.controls import ElidedLabel, button, column, row, text_label, tool_button, with_role
from widgets.style import icon
from widgets.train.forms import LengthBox

JobRow = tuple[str, str, tuple[str, str]]  # name, state, and the name and tone of an icon
WIDTH = 290


class SetupPanel(QFrame):
    def __init__(self, train: QAction, advanced: QAction) -> None:
        super().__init__()
        self.dataset = ElidedLabel(role="heading")
        self.summary = text_label(role="muted", wrap=True)
        self.length, self.fixed_length = LengthBox(), text_label()
        self.train = button(train, primary=True, icon_name="school-outline")
        self.train.setMinimumHeight(40)
        self.changes = text_label(role="muted", wrap=True)
        self.obstacle = text_label(role="warning", wrap=True)
        self.obstacle.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.jobs = QListWidget()
        self.jobs.setAccessibleName("Runs")
        self.jobs.setIconSize(QSize(22, 22))
        self.jobs.setSpacing(1)
        self.jobs.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._jobs_title = text_label("RUNS", "section")
        top = column(text_label("DATASET", "section"), self.dataset, self.summary, spacing=4)
        question = row(text_label("How long"), (self.length, 1), (self.fixed_length, 1))
        rest = self.train, self.obstacle, row(tool_button(advanced, with_text=True), None), self.changes
        self.setLayout(column(top, question, *rest, self._jobs_title, (self.jobs, 1), margin=14, spacing=12))
        self.setFixedWidth(WIDTH)
        with_role(self, "panel")
        self.show_obstacle("")
        self.show_changes("", "")

    def show_dataset(self, name: str, summary: str) -> None:
        self.dataset.setText(name)
        self.summary.setText(summary)

    def show_obstacle(self, text: str) -> None:
        self.obstacle.setText(text)
        self.obstacle.setVisible(bool(text))

    def show_changes(self, changes: str, fixed_length: str) -> None:
        for label, text in ((self.changes, changes), (self.fixed_length, fixed_length)):
            label.setText(text)
            label.setVisible(bool(text))
        self.length.setVisible(not fixed_length)

    def show_jobs(self, rows: Sequence[JobRow], current: int) -> None:
        self.jobs.blockSignals(True)
        while self.jobs.count() > len(rows):
            self.jobs.takeItem(0)
        for at, (name, state, look) in enumerate(rows):
            item = self.jobs.item(at) or QListWidgetItem(self.jobs)
            item.setText(f"{name}\n{state}")
            item.setIcon(icon(*look))
        if self.jobs.currentRow() != current:
            self.jobs.setCurrentRow(current)
        self.jobs.blockSignals(False)
        self._jobs_title.setVisible(bool(rows))
