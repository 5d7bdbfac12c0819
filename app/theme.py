"""Dresses the application in light or dark."""

from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from resources import FOLDER
from widgets import style

Role = QPalette.ColorRole
PALETTE = {
    "window": (Role.Window,),
    "panel": (Role.Base, Role.ToolTipBase),
    "raised": (Role.AlternateBase, Role.Button, Role.Midlight),
    "border": (Role.Mid, Role.Dark, Role.Light),
    "text": (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText),
    "muted": (Role.PlaceholderText,),
    "accent": (Role.Link, Role.Accent),
    "primary": (Role.Highlight,),
    "on_primary": (Role.HighlightedText,),
}


class _Worn:
    choice = ""  # "light", "dark", or empty to follow the system
    scheme = ""


def apply(choice: str) -> None:
    application = _prepared()
    system = "light" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else "dark"
    scheme = choice if choice in style.SCHEMES else system
    _Worn.choice = choice
    if scheme == _Worn.scheme:
        return
    _Worn.scheme = scheme
    style.use_scheme(scheme)
    palette = QPalette()
    for name, roles in PALETTE.items():
        for role in roles:
            palette.setColor(role, style.colour(name))
    for role in PALETTE["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, style.colour("faint"))
    application.setPalette(palette)
    sheet = Template((FOLDER / "theme.qss").read_text("utf-8"))
    application.setStyleSheet(sheet.substitute(style.SCHEMES[scheme], icons=(FOLDER / "icons").as_posix()))


def opposite() -> str:
    return "light" if _Worn.scheme == "dark" else "dark"


@cache
def _prepared() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(FOLDER / "icons" / "farwatch.svg")))
    application.styleHints().colorSchemeChanged.connect(lambda: apply(_Worn.choice))
    return application
