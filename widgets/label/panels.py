"""The image list on the left of the canvas, and the strips above and below it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLabel, QLineEdit, QSizePolicy, QSlider, QToolButton, QWidget

from core.annotations import State
from core.picture import Pixels
from widgets.controls import ElidedLabel, column, row, text_label, with_role
from widgets.label.rows import RowList
from widgets.style import colour, icon

Answer = tuple[str, Callable[[], object]]  # a button's text, and what it does
STATE_LOOKS = {
    State.VERIFIED: ("check-decagram", "good"),
    State.DONE: ("check-circle", "accent"),
    State.EMPTY: ("circle-off-outline", "accent"),
    State.TROUBLE: ("alert", "danger"),
    State.TO_DO: ("circle-outline", "faint"),
}
FILTERS: dict[str, frozenset[State]] = {
    "All images": frozenset(State),
    **{str(state): frozenset({state}) for state in State},
    "Not yet verified": frozenset({State.DONE, State.EMPTY}),
}


def state_icon(state: State) -> QIcon:
    return icon(*STATE_LOOKS[state])


class ProgressStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: Mapping[State, int] = {}
        self.setFixedHeight(6)

    def paintEvent(self, event: QPaintEvent) -> None:
        total, left = max(sum(self.counts.values()), 1), 0.0
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("hover"))
            for state, (_, tone) in STATE_LOOKS.items():
                width = self.width() * self.counts.get(state, 0) / total
                if width and state is not State.TO_DO:
                    painter.fillRect(QRectF(left, 0, max(width, 2), self.height()), colour(tone))
                    left += max(width, 2)


class SearchBox(QLineEdit):
    """While it has the focus, no plain key is a shortcut. Return or Esc hands the keys back."""

    finished = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and Qt.KeyboardModifier.ControlModifier not in event.modifiers():
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            leaving = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape, Qt.Key.Key_Tab)
            if event.type() == QEvent.Type.KeyPress and event.key() in leaving:
                self.finished.emit()
                return True
        return super().event(event)


class ImagePanel(QFrame):
    filter_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.progress = text_label(role="heading")
        self._share = text_label(role="muted")
        self._strip = ProgressStrip()
        self.filter = QComboBox()
        self.filter.addItems(list(FILTERS))
        self.filter.setMaxVisibleItems(len(FILTERS))
        self.filter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.filter.setAccessibleName("Show images that are")
        self.search = SearchBox(placeholderText="Find by name or class", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.list = RowList("Images", "No image matches.")
        self.filter.currentIndexChanged.connect(self.filter_changed)
        self.search.textChanged.connect(self.filter_changed)
        heading = row(self.progress, None, self._share)
        self.setLayout(column(heading, self._strip, self.filter, self.search, (self.list, 1), margin=10))
        self.setMinimumWidth(190)
        with_role(self, "panel")

    @property
    def wanted_states(self) -> frozenset[State]:
        return list(FILTERS.values())[self.filter.currentIndex()]

    def set_counts(self, counts: Mapping[State, int]) -> None:
        total = sum(counts.values())
        done = total - counts.get(State.TO_DO, 0) - counts.get(State.TROUBLE, 0)
        self.progress.setText(f"{done:,} of {total:,} done")
        self._share.setText(f"{100 * done // max(total, 1)}%" if total < 10_000 else "")
        self._strip.counts = counts
        self._strip.update()
        for place, (title, states) in enumerate(FILTERS.items()):
            self.filter.setItemText(place, f"{title} ({sum(counts.get(state, 0) for state in states):,})")


class Banner(QFrame):
    """A fault that stays in view, above the picture, until it is settled."""

    def __init__(self) -> None:
        super().__init__()
        self.words = text_label(wrap=True)
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.buttons = [with_role(QToolButton(), "link") for _ in range(3)]
        self._answers: Sequence[Answer] = ()
        self._icon = QLabel()
        for place, each in enumerate(self.buttons):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.clicked.connect(lambda _=False, place=place: self._answers[place][1]())
        self.setLayout(
            column(row(self._icon, (self.words, 1)), row(None, *self.buttons, spacing=16), margin=8, spacing=4)
        )
        self.setObjectName("messages")
        self.hide()

    def tell(self, text: str = "", answers: Sequence[Answer] = (), level: str = "danger") -> None:
        """No text hides it."""
        self._answers = answers
        if text != self.words.text():
            self.words.setText(text)
            self._icon.setPixmap(icon("alert-outline", level).pixmap(20, 20))
            with_role(self, level)
        for place, each in enumerate(self.buttons):
            each.setVisible(place < len(answers))
            each.setText(answers[place][0] if place < len(answers) else "")
        self.setVisible(bool(text))


class Footer(QFrame):
    """Which image this is and whether it is saved, and the two sliders that change how it is shown."""

    tone_changed = Signal(object)  # a table of 256 levels, or None

    def __init__(self) -> None:
        super().__init__()
        self._state_icon = QLabel()
        self.state = text_label()
        self.about = ElidedLabel(role="muted")
        self.saved = text_label(role="muted")
        self.zoom = text_label(role="muted")
        self.zoom.setFixedWidth(46)
        self.zoom.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.brightness, self.contrast = self._slider("Brightness ([ and ])"), self._slider("Contrast ({ and })")
        marks = [QLabel(), QLabel()]
        for mark, name in zip(marks, ("brightness-6", "contrast-circle"), strict=True):
            mark.setPixmap(icon(name, "muted").pixmap(16, 16))
        tone = marks[0], self.brightness, marks[1], self.contrast
        self.setLayout(row(self._state_icon, self.state, (self.about, 1), self.saved, *tone, self.zoom, margin=7))
        with_role(self, "bar")

    def set_state(self, state: State) -> None:
        self._state_icon.setPixmap(state_icon(state).pixmap(16, 16))
        self.state.setText(state)

    def set_saved(self, text: str, role: str = "muted") -> None:
        self.saved.setText(text)
        if self.saved.property("role") != role:
            with_role(self.saved, role)

    def reset_tone(self) -> None:
        self.brightness.setValue(0)
        self.contrast.setValue(0)

    def _slider(self, tip: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(-10, 10)
        slider.setPageStep(2)
        slider.setFixedWidth(70)
        slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        slider.setToolTip(tip)
        slider.setAccessibleName(tip)
        slider.valueChanged.connect(
            lambda: self.tone_changed.emit(tone_table(self.brightness.value(), self.contrast.value()))
        )
        return slider


def tone_table(brightness: int, contrast: int) -> Pixels | None:
    """Brightness is a gamma, which lifts shadows without burning out lights."""
    if not brightness and not contrast:
        return None
    levels = np.linspace(0, 1, 256) ** (2 ** (-brightness / 5))
    return np.asarray((((levels - 0.5) * 2 ** (contrast / 5) + 0.5).clip(0, 1) * 255).round(), np.uint8)
