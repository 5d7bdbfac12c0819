"""The strip along the bottom of the window: what just happened, what went wrong, and what is still running."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QLabel, QProgressBar, QSizePolicy, QToolButton, QWidget

from widgets.controls import row, text_label, with_role
from widgets.style import icon

Offer = tuple[str, Callable[[], object]]  # a button's text, and what it does
ICONS = {"good": "check-circle-outline", "warning": "alert-outline", "danger": "alert-circle-outline"}
LINGER_MS = 8000
QUICK_TASK_MS = 250
LONGEST_MESSAGE = 600


def opening(path: Path, text: str = "Open") -> Offer:
    """An offer to show a file in the system's own viewer."""
    return text, lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))


class Task(QWidget):
    """Progress and a Cancel button, shown only once the work has proved slow."""

    cancelled = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.cancel_button = QToolButton()
        self.cancel_button.setText("Cancel")
        self.cancel_button.clicked.connect(self.cancelled)
        self._delay = QTimer(self, singleShot=True, interval=QUICK_TASK_MS)
        self._delay.timeout.connect(self.show)
        self.setLayout(row(text_label(title, "muted"), self._bar, self.cancel_button))
        self.hide()

    def set_running(self, running: bool) -> None:
        if running:
            self._bar.setRange(0, 0)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def set_progress(self, done: float, total: float) -> None:
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(round(1000 * min(done / total, 1)) if total else 0)


class MessageBar(QFrame):
    """News fades. Warnings and failures stay until they are dismissed or replaced."""

    def __init__(self) -> None:
        super().__init__()
        self.level = ""
        self._offered: Offer | None = None
        self._icon = QLabel()
        self._text = text_label(wrap=True)
        self._text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.offer_button = with_role(QToolButton(), "link")
        self.offer_button.clicked.connect(self._take_offer)
        self._dismiss = QToolButton()
        self._dismiss.setIcon(icon("close", "muted"))
        self._dismiss.setAccessibleName("Dismiss")
        self._dismiss.clicked.connect(self.clear)
        self._fade = QTimer(self, singleShot=True, interval=LINGER_MS)
        self._fade.timeout.connect(self.clear)
        self._row = row(self._icon, (self._text, 1), self.offer_button, self._dismiss)
        self._row.setContentsMargins(12, 1, 6, 1)
        self.setLayout(self._row)
        self.setMinimumHeight(30)
        self.setObjectName("messages")
        self.clear()

    @property
    def text(self) -> str:
        return self._text.text()

    def say(self, text: str, offer: Offer | None = None) -> None:
        self._show("good", text, offer)
        if not offer:
            self._fade.start()

    def warn(self, text: str, offer: Offer | None = None) -> None:
        self._show("warning", text, offer)

    def fail(self, text: str, offer: Offer | None = None) -> None:
        self._show("danger", text, offer)

    def clear(self) -> None:
        self._show("", "", None)

    def add_task(self, title: str) -> Task:
        task = Task(title)
        self._row.addWidget(task)
        return task

    def _show(self, level: str, text: str, offer: Offer | None) -> None:
        self._fade.stop()
        self.level, self._offered = level, offer
        half = LONGEST_MESSAGE // 2
        self._text.setText(text if len(text) <= LONGEST_MESSAGE else f"{text[:half]} … {text[-half:]}")
        self._icon.setVisible(bool(level))
        self._dismiss.setVisible(bool(level))
        self.offer_button.setVisible(bool(offer))
        self.offer_button.setText(offer[0] if offer else "")
        if level:
            self._icon.setPixmap(icon(ICONS[level], level).pixmap(18, 18))
        with_role(self, level)

    def _take_offer(self) -> None:
        offer = self._offered
        self.clear()
        if offer:
            offer[1]()
