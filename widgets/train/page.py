"""One job: how it is going, and what came of it."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFontDatabase
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QProgressBar, QStackedWidget, QTabWidget, QWidget

from core.picture import Pixels
from widgets.controls import ElidedLabel, button, column, frame, row, text_label, tool_button, with_role
from widgets.train.curves import LineChart
from widgets.train.tables import Sheet
from widgets.train.verdict import VerdictCard
from widgets.viewport import Viewport
from widgets.wall import Wall

PROGRESS_STEPS = 1000


def _padded(*parts: QWidget) -> QWidget:
    page = QWidget()
    layout = row(*((part, 1) for part in parts), spacing=12)
    layout.setContentsMargins(0, 12, 0, 0)
    page.setLayout(layout)
    return page


class Samples(QStackedWidget):
    """A picture of what the model finds, once there is one."""

    def __init__(self) -> None:
        super().__init__()
        self.view = Viewport()
        waiting = text_label("Pictures appear here after the first check.", "muted", wrap=True)
        waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(waiting)
        self.addWidget(self.view)

    def show_picture(self, pixels: Pixels | None) -> None:
        self.setCurrentIndex(pixels is not None)
        if pixels is not None:
            self.view.set_picture(pixels)


class Mistakes(QWidget):
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.model, self.kind = QComboBox(), QComboBox()
        for combo, name in ((self.model, "Model"), (self.kind, "Kind of mistake")):
            combo.setAccessibleName(name)
            combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.wall, self.hint = Wall(), ElidedLabel(role="muted")
        self.wall.setSelectionMode(Wall.SelectionMode.SingleSelection)
        self.wall.setSelectionRectVisible(False)
        self.open = button("Open in Label", icon_name="vector-square-edit")
        self.open.clicked.connect(self.opened)
        self.wall.activated.connect(self.opened)
        self.wall.chosen.connect(lambda: self.open.setEnabled(self.wall.current is not None))
        self.setLayout(column(row(self.model, self.kind, (self.hint, 1), self.open), (self.wall, 1)))


class JobPage(QWidget):
    def __init__(self, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self.title, self.subject = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.status, self.caution = text_label(wrap=True), text_label(role="warning", wrap=True)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = QProgressBar(textVisible=False)
        self.stop, self.resume = button(commands["stop"], icon_name="stop"), button(commands["resume"], True, "play")
        self.report = button(commands["save_report"], icon_name="file-chart-outline")
        self.verdict = VerdictCard(commands["compare"], commands["adopt"], commands["correct"])
        self.quality = LineChart("How well it does: higher is better", "", 100, 100)
        self.loss = LineChart("Its errors (loss): lower is better", "Training done, %", 100)
        self.samples, self.scores, self.mistakes = Samples(), Sheet(), Mistakes()
        self.curves = [
            LineChart("Precision against recall", "Recall, %", 100, 100),
            LineChart("F1 against confidence", "Confidence", 1, 100),
        ]
        self.log = QPlainTextEdit(readOnly=True)
        self.log.setAccessibleName("Log")
        self.log.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._charts = QWidget()
        self._charts.setLayout(column(self.quality, self.loss, spacing=12))
        samples = frame(
            column(text_label("What it finds, in pieces of images", "heading"), (self.samples, 1), margin=12)
        )
        self.pages = {
            "Progress": _padded(self._charts, samples),
            "Scores": _padded(self.scores),
            "Curves": _padded(*self.curves),
            "Mistakes": _padded(self.mistakes),
            "Log": _padded(self.log),
        }
        self.tabs = QTabWidget()
        for title, page in self.pages.items():
            self.tabs.addTab(page, title)
        buttons = self.stop, self.resume, self.report, tool_button(commands["remove_job"])
        heading = row((column(self.title, self.subject, spacing=0), 1), *buttons)
        parts = heading, self.status, self.bar, self.caution, self.verdict, (self.tabs, 1)
        self.setLayout(column(*parts, margin=16, spacing=8))

    def show_status(self, text: str, role: str, progress: float | None, caution: str) -> None:
        """A progress of 0 is work of unknown length, and None is no work."""
        for label, words in ((self.status, text), (self.caution, caution)):
            label.setText(words)
            label.setVisible(bool(words))
        if self.status.property("role") != role:
            with_role(self.status, role)
        self.bar.setVisible(progress is not None)
        self.bar.setRange(0, PROGRESS_STEPS if progress != 0 else 0)
        self.bar.setValue(round(PROGRESS_STEPS * (progress or 0)))

    def offer_tabs(self, titles: Sequence[str]) -> None:
        for at, title in enumerate(self.pages):
            if self.tabs.isTabVisible(at) != (title in titles):
                self.tabs.setTabVisible(at, title in titles)

    def show_tab(self, title: str) -> None:
        self.tabs.setCurrentWidget(self.pages[title])

    def show_log(self, lines: Sequence[str]) -> None:
        text, scroll = "\n".join(lines), self.log.verticalScrollBar()
        if text != self.log.toPlainText():
            place, following = scroll.value(), scroll.value() == scroll.maximum()
            self.log.setPlainText(text)
            scroll.setValue(scroll.maximum() if following else place)
