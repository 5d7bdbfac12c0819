"""The welcome page, the list of keys, the demo and the About box."""

from importlib import import_module

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from app.actions import WELCOME_ACTIONS, WINDOW_ACTIONS, Action, build_commands
from app.version import farwatch_version
from app.window import MainWindow
from app.workspace import WORKSPACES, Request
from resources import DEMO_CLIP, FOLDER
from widgets.shortcuts import ShortcutList
from widgets.welcome import Welcome

DEMO_CREDIT = "Demo footage: PETS 2009, University of Reading."


def play_demo(window: MainWindow) -> None:
    window.open_in("review", Request(DEMO_CLIP, models=("baseline", "improved"), stretch=(0, float("inf"))))
    window.messages.say(f"{DEMO_CREDIT} Click a person to pin the zoom; amber marks what only one model found.")


def show_welcome(window: MainWindow) -> Welcome:
    icons = {action.id: action.icon for action in WINDOW_ACTIONS}
    page = window.findChild(Welcome) or _new_welcome(window)
    page.set_recent([(icons[name], path) for name, path in window.recent()])
    window.show_page(page)
    return page


def _new_welcome(window: MainWindow) -> Welcome:
    commands = build_commands(WELCOME_ACTIONS, window)

    def open_chosen(name: str, title: str, folder: bool) -> None:
        workspace = window.workspace(name)
        if path := workspace.ask_folder(title) if folder else workspace.ask_file(title):
            window.open_in(name, Request(path))

    def reopen(number: int) -> None:
        if page.isVisible():  # A double click is also a click.
            name, path = window.recent()[number]
            window.open_in(name, Request(path))

    commands["recordings"].triggered.connect(lambda: open_chosen("review", "Open a folder of recordings", True))
    commands["video"].triggered.connect(lambda: open_chosen("review", "Open a video", False))
    commands["images"].triggered.connect(lambda: open_chosen("label", "Open a folder of images", True))
    page = Welcome([commands["recordings"], commands["video"]], commands["images"], window.commands["demo"])
    page.recent_chosen.connect(reopen)
    return page


def show_shortcuts(window: MainWindow) -> ShortcutList:
    """The visible workspace's keys come first."""
    names = sorted(WORKSPACES, key=lambda name: not window.commands[name].isChecked())
    tables: dict[str, tuple[Action, ...]] = {
        name.title(): import_module(f"app.{name}.actions").ACTIONS for name in names
    }
    groups = {
        name: [(row.title.removesuffix("…"), row.keys, row.tip) for row in table if row.shortcuts]
        for name, table in (tables | {"Everywhere": WINDOW_ACTIONS}).items()
    }
    dialog = ShortcutList({name: rows for name, rows in groups.items() if rows}, window)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
    return dialog


def show_about(window: MainWindow) -> None:
    purpose = "Finds small, distant people and vehicles in surveillance video, offline."
    terms = "Free software under the GNU GPL, version 3 or later, with no warranty."
    text = f"Farwatch {farwatch_version()}\n\n{purpose}\n\n{terms}\n{DEMO_CREDIT}"
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Farwatch", text, QMessageBox.StandardButton.Close, window)
    box.setIconPixmap(window.windowIcon().pixmap(64))
    notices = box.addButton("Notices", QMessageBox.ButtonRole.HelpRole)
    notices.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(FOLDER / "notices.txt")))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
