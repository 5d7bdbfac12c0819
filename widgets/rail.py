"""The column of workspaces down the left of the window."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QToolButton

from widgets.controls import column, tool_button, with_role


class Rail(QFrame):
    def __init__(self, places: list[QAction], extras: list[QAction]) -> None:
        super().__init__()
        logo = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        logo.setPixmap(QApplication.windowIcon().pixmap(32, 32))
        logo.setFixedHeight(44)
        top, bottom = [_stop(place, 24) for place in places], [_stop(extra, 18) for extra in extras]
        self.setLayout(column(logo, *top, None, *bottom, margin=5, spacing=4))
        with_role(self, "rail")


def _stop(command: QAction, side: int) -> QToolButton:
    stop = tool_button(command)
    stop.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    stop.setIconSize(QSize(side, side))
    stop.setFixedWidth(60)
    return stop
