"""What a view shows while it has nothing in it: what it is for, and what to do next."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from widgets.controls import button, column, row, text_label
from widgets.style import colour, icon

ROOM_FOR_EMBLEM = 240


class Emblem(QWidget):
    """An icon on a tinted disc."""

    def __init__(self, icon_name: str, side: int = 84) -> None:
        super().__init__()
        self._icon = icon(icon_name, "accent")
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        side = self.width()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("accent", 30))
            painter.drawEllipse(self.rect())
            self._icon.paint(painter, QRect(side // 4, side // 4, side // 2, side // 2))


class EmptyState(QWidget):
    """Each action becomes a button, the first of them the main one."""

    def __init__(self, icon_name: str, title: str, hint: str, *commands: QAction) -> None:
        super().__init__()
        self._emblem = Emblem(icon_name)
        self.title = text_label(title, "title", wrap=True)
        self.hint = text_label(hint, "muted", wrap=True)
        for label in (self.title, self.hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = [button(command, primary=command is commands[0]) for command in commands]
        words = QWidget()
        words.setLayout(column(self.title, self.hint))
        words.setMaximumWidth(520)
        parts = row(None, self._emblem, None), row(None, (words, 100), None), row(None, *buttons, None)
        self.setLayout(column(None, *parts, None, margin=20, spacing=18))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._emblem.setVisible(self.height() >= ROOM_FOR_EMBLEM)

    def set_text(self, title: str, hint: str) -> None:
        self.title.setText(title)
        self.hint.setText(hint)
