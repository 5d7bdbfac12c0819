"""Small building blocks that give every workspace the same look. Their `role` selects a rule in the style sheet."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from widgets.style import icon, plain_tip

Part = QWidget | QLayout
Item = Part | tuple[Part, int] | None  # a part, a part with its stretch, or None for empty space that stretches
AnyWidget = TypeVar("AnyWidget", bound=QWidget)
AnyBox = TypeVar("AnyBox", bound=QBoxLayout)


def with_role(widget: AnyWidget, role: str) -> AnyWidget:
    widget.setProperty("role", role)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    return widget


def named(widget: AnyWidget, name: str, tip: str = "") -> AnyWidget:
    """For a control with no label beside it: screen readers say the name, and the pointer shows the tip."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip or name))
    return widget


def text_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text, never markup. Roles: title, heading, section, muted, good, warning, danger."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    return with_role(label, role)


def button(command: QAction | str, primary: bool = False, icon_name: str = "") -> QPushButton:
    """A push button with this text, or one that triggers an action and is enabled along with it."""
    made = QPushButton(command if isinstance(command, str) else command.iconText())
    if icon_name:
        made.setIcon(icon(icon_name, "on_primary" if primary else "text"))
    if isinstance(command, QAction):
        made.setToolTip(command.toolTip())
        made.setEnabled(command.isEnabled())
        command.enabledChanged.connect(made.setEnabled)
        made.clicked.connect(command.trigger)
    return with_role(made, "primary" if primary else "")


def tool_button(command: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(command)
    made.setIconSize(QSize(20, 20))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def row(*items: Item, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def frame(layout: QLayout, role: str = "card") -> QFrame:
    """Roles: card (rounded, outlined), panel (a flat side panel), bar (a strip with a line above)."""
    made = QFrame()
    made.setLayout(layout)
    return with_role(made, role)


def _filled(layout: AnyBox, items: tuple[Item, ...], margin: int, spacing: int) -> AnyBox:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


class Toolbar(QToolBar):
    """The strip along the top of a workspace. What does not fit moves into an overflow menu."""

    def __init__(self) -> None:
        super().__init__()
        self.setIconSize(QSize(20, 20))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def add_command(self, command: QAction, with_text: bool = True) -> None:
        self.addAction(command)
        made = self.widgetForAction(command)
        if isinstance(made, QToolButton) and not with_text:
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def add_stretch(self) -> None:
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(space)


class ElidedLabel(QLabel):
    """One line of plain text that shortens itself instead of widening the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setText(text)
        with_role(self, role)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tip(text) if text else "")

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.contentsRect().width())
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), shown)


class MenuButton(QToolButton):
    """Shows the current choice, and opens a menu of the others."""

    def __init__(self, name: str, role: str = "menu") -> None:
        super().__init__()
        self.choices = QMenu(self)
        self.setMenu(self.choices)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setAccessibleName(name)
        self.set_choice(name)
        with_role(self, role)

    def set_choice(self, text: str) -> None:
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 190).replace("&", "&&"))

    def offer(self, text: str, choose: Callable[[], object], checked: bool | None = None) -> None:
        choice = self.choices.addAction(text.replace("&", "&&"))
        choice.setCheckable(checked is not None)
        choice.setChecked(bool(checked))
        choice.triggered.connect(lambda: choose())
