"""The side panel: the scan's progress, filters, the cards, and what can be done with one."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTime, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QLineEdit,
    QProgressBar,
    QSizePolicy,
    QSpinBox,
    QStackedWidget,
    QTimeEdit,
    QToolButton,
    QWidget,
)

from widgets.controls import ElidedLabel, button, column, named, row, text_label, tool_button, with_role
from widgets.empty import EmptyState
from widgets.review.cards import CardList
from widgets.style import icon

PANEL_WIDTH = 330


def _choice(name: str) -> QComboBox:
    box = named(QComboBox(), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def _limit(name: str, suffix: str, largest: int) -> QSpinBox:
    limit = named(QSpinBox(suffix=suffix, maximum=largest), name)
    limit.setSpecialValueText("any")
    return limit


def offer_choices(box: QComboBox, anything: str, names: Sequence[str]) -> None:
    """Each name is its own data; the first row has none. What was chosen stays chosen if it is still there."""
    if box.count() and list(names) == [box.itemData(number) for number in range(1, box.count())]:
        return
    chosen = box.currentData()
    box.clear()
    box.addItem(anything, None)
    for name in names:
        box.addItem(name, name)
    box.setCurrentIndex(max(box.findData(chosen), 0))


class Filters(QWidget):
    changed = Signal()

    def __init__(self, groups: Sequence[str]) -> None:
        super().__init__()
        self.group, self.label = _choice("Show"), _choice("Class")
        self.zone, self.line, self.camera = _choice("Zone"), _choice("Line"), _choice("Camera")
        self.group.addItems(groups)
        self.timed = QCheckBox("Time")
        self.timed.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)  # To line up with its row.
        self.since, self.until = (named(QTimeEdit(), name) for name in ("From", "To"))
        self.shortest, self.tallest = _limit("Least height", " px", 9999), _limit("Greatest height", " px", 9999)
        self.briefest, self.longest = _limit("Shortest stay", " s", 99999), _limit("Longest stay", " s", 99999)
        self.more = named(QToolButton(), "Filter by time, size, stay, zone and line")
        self.more.setCheckable(True)
        self.more.setIcon(icon("filter-variant"))
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        form = self._form()
        self.more.toggled.connect(form.setVisible)
        self.setLayout(column(row((self.group, 6), (self.label, 5), self.more, spacing=5), form))
        self._limits = self.shortest, self.tallest, self.briefest, self.longest
        self._places = self.zone, self.line, self.camera
        for box in (self.group, self.label, *self._places):
            box.activated.connect(self.announce)
        for limit in self._limits:
            limit.valueChanged.connect(self.announce)
        for edit in (self.since, self.until):
            edit.timeChanged.connect(lambda: self.timed.setChecked(True))
            edit.timeChanged.connect(self.announce)
        self.timed.toggled.connect(self.announce)

    @property
    def narrowing(self) -> int:
        """How many of the folded filters are set."""
        chosen = sum(box.currentIndex() > 0 for box in self._places)
        return self.timed.isChecked() + sum(limit.value() > 0 for limit in self._limits) + chosen

    def set_elapsed(self, length: float | None) -> None:
        """Given a video's length, the times count from its start instead of being times of day."""
        edges = (22 * 3600, 6 * 3600) if length is None else (0, min(length + 1, 86399))
        with QSignalBlocker(self):
            for edit, seconds in zip((self.since, self.until), edges, strict=True):
                edit.setDisplayFormat("HH:mm" if length is None else "H:mm:ss")
                edit.setTime(QTime(0, 0).addSecs(int(seconds)))
            self.timed.setChecked(False)

    def choose_class(self, name: str) -> None:
        self.label.setCurrentIndex(self.label.findData(name))
        self.announce()

    def announce(self) -> None:
        self.more.setText(str(self.narrowing or ""))
        self.changed.emit()

    def clear(self) -> None:
        with QSignalBlocker(self):
            self.timed.setChecked(False)
            for limit in self._limits:
                limit.setValue(0)
            for box in (self.group, self.label, *self._places):
                box.setCurrentIndex(0)
        self.announce()

    def _form(self) -> QWidget:
        holder = QWidget()
        self.form = QFormLayout(holder, verticalSpacing=5)
        self.form.setContentsMargins(0, 0, 0, 0)
        ranges = (self.timed, self.since, self.until), (text_label("Height"), self.shortest, self.tallest)
        for name, low, high in (*ranges, (text_label("Stay"), self.briefest, self.longest)):
            self.form.addRow(name, row((low, 1), text_label("to", "muted"), (high, 1), spacing=5))
        self.form.addRow("Place", row((self.zone, 1), (self.line, 1), spacing=5))
        self.form.addRow("Camera", self.camera)
        holder.hide()
        return holder


class EventPanel(QFrame):
    def __init__(self, commands: Mapping[str, QAction], groups: Sequence[str]) -> None:
        super().__init__()
        self.heading = text_label("Events", "heading")
        self.waiting = ElidedLabel(role="muted")
        self.status = text_label(role="muted", wrap=True)
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.filters = Filters(groups)
        self.unexplained = with_role(QToolButton(), "link")
        named(self.unexplained, "Show unexplained movement", "The model could not name these. Any may be a visitor.")
        self.unexplained.hide()
        self.list = CardList()
        self.empty = EmptyState("magnify-scan", "", "")
        self.note = named(QLineEdit(placeholderText="Add a note (N)"), "Note")
        self._pages = QStackedWidget()
        self._pages.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.list)
        heading = row(self.heading, (self.waiting, 1), tool_button(commands["scan"], with_text=True))
        top = column(heading, self.progress, self.status, self.filters, self.unexplained, margin=10, spacing=6)
        confirm, dismiss = (
            button(commands["confirm"], icon_name="check"),
            button(commands["dismiss"], icon_name="close"),
        )
        verdicts = row((confirm, 1), (dismiss, 1), tool_button(commands["dismiss_repeats"]), spacing=6)
        outputs = row((button(commands["export"], primary=True), 1), (button(commands["coverage"]), 1), spacing=6)
        bottom = column(self.note, verdicts, outputs, margin=10, spacing=6)
        self.setLayout(column(top, (self._pages, 1), bottom, spacing=0))
        self.setFixedWidth(PANEL_WIDTH)
        with_role(self, "side")

    def set_scan(self, status: str, share: float | None) -> None:
        """No bar is shown without a share."""
        self.status.setText(status)
        self.progress.setVisible(share is not None)
        self.progress.setValue(round(1000 * (share or 0)))

    def set_unexplained(self, count: int) -> None:
        self.unexplained.setText(f"Also check {count:,} unexplained movement{'s' * (count != 1)}")
        self.unexplained.setVisible(bool(count))

    def show_list(self) -> None:
        self._pages.setCurrentWidget(self.list)

    def show_nothing(self, title: str, hint: str) -> None:
        self.empty.set_text(title, hint)
        self._pages.setCurrentWidget(self.empty)
