"""The page that the window opens on when it is given nothing to open."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QListWidget, QListWidgetItem, QWidget

from widgets.controls import button, column, frame, row, text_label
from widgets.empty import Emblem
from widgets.style import icon, plain_tip

RECENT_ROW = 28


class Welcome(QWidget):
    recent_chosen = Signal(int)

    def __init__(self, footage: Sequence[QAction], images: QAction, demo: QAction) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(64, 64))
        slogan = text_label("Finds small, distant people and vehicles in surveillance video, offline.", "muted")
        cards = row(
            _card("cctv", "Review footage", "See who came, from a video or a recorder’s export folder.", *footage),
            _card("vector-square-edit", "Label images", "Draw boxes to teach it your own cameras and classes.", images),
            _card("play-circle-outline", "Try the demo", "Watch two models side by side on a short clip.", demo),
            spacing=14,
        )
        self.recent = QListWidget()
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for chosen in (self.recent.itemClicked, self.recent.itemActivated):
            chosen.connect(lambda item: self.recent_chosen.emit(self.recent.row(item)))
        self._recent_card = frame(column(text_label("RECENT", "section"), self.recent, margin=14))
        heading = row(logo, column(None, text_label("Farwatch", "display"), slogan, None, spacing=2), None, spacing=16)
        hint = text_label("You can also drop a file or folder anywhere on this window.", "muted")
        page = QWidget()
        page.setLayout(column(heading, cards, self._recent_card, hint, spacing=20))
        page.setMaximumWidth(940)
        self.setLayout(column(None, row(None, (page, 100), None), None, margin=20))

    def set_recent(self, items: Sequence[tuple[str, Path]]) -> None:
        """Each has the name of an icon, and a path."""
        self.recent.clear()
        for icon_name, path in items:
            item = QListWidgetItem(icon(icon_name, "muted"), f"{path.name}   ·   {path.parent}", self.recent)
            item.setToolTip(plain_tip(str(path)))
        self.recent.setFixedHeight(max(self.recent.sizeHintForRow(0), RECENT_ROW) * len(items))
        self._recent_card.setVisible(bool(items))


def _card(icon_name: str, title: str, hint: str, *commands: QAction) -> tuple[QFrame, int]:
    buttons = row(*(button(command, primary=command is commands[0]) for command in commands), None)
    words = text_label(title, "heading"), text_label(hint, "muted", wrap=True)
    return frame(column(Emblem(icon_name, 48), *words, None, buttons, margin=18, spacing=10)), 1
