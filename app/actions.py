"""The action table: each command is one record, from which menus, buttons, tooltips and the key list are built."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from widgets.style import icon, plain_tip


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    title: str
    shortcuts: tuple[str, ...] = ()
    icon: str = ""  # a Material Design Icons name, such as "folder-open-outline"
    menu: str = ""  # in no menu if empty
    tip: str = ""
    checkable: bool = False
    separated: bool = False  # starts a new group in its menu
    label: str = ""  # on a button, where the title is too long

    @property
    def keys(self) -> str:
        """The shortcuts as this platform writes them."""
        native = QKeySequence.SequenceFormat.NativeText
        return " or ".join(QKeySequence(shortcut).toString(native) for shortcut in self.shortcuts)


WINDOW_ACTIONS = (
    Action("review", "Review", ("Ctrl+1",), "cctv", "Window", "Find people and vehicles in footage", checkable=True),
    Action("label", "Label", ("Ctrl+2",), "vector-square-edit", "Window", "Draw boxes on images", checkable=True),
    Action("dataset", "Dataset", ("Ctrl+3",), "database-outline", "Window", "Check, convert and split", checkable=True),
    Action("train", "Train", ("Ctrl+4",), "school-outline", "Window", "Train and compare models", checkable=True),
    Action("switch_theme", "Switch light and dark", (), "theme-light-dark", "Window", separated=True, label="Theme"),
    Action("system_theme", "Follow the system’s light or dark", (), "", "Window"),
    Action("welcome", "Welcome page", (), "home-outline", "Help"),
    Action("demo", "Play the demo", (), "play-circle-outline", "Help"),
    Action("shortcuts", "Keyboard shortcuts", ("F1",), "keyboard-outline", "Help", label="Keys"),
    Action("about", "About Farwatch", (), "information-outline", "Help", separated=True),
    Action("quit", "Quit", ("Ctrl+Q",), "", "File", separated=True),
)
WELCOME_ACTIONS = (
    Action("recordings", "Open a folder…"),
    Action("video", "A video…"),
    Action("images", "Open a folder…"),
)


def build_commands(table: Iterable[Action], owner: QWidget) -> dict[str, QAction]:
    """A QAction for each row, by id. Its keys work while `owner` is visible."""
    commands = {}
    for row in table:
        command = QAction(row.title, owner)
        command.setShortcuts([QKeySequence(shortcut) for shortcut in row.shortcuts])
        command.setCheckable(row.checkable)
        command.setIconText(row.label or row.title.removesuffix("…"))
        command.setToolTip(plain_tip(f"{row.tip or row.title} ({row.keys})" if row.keys else row.tip or row.title))
        if row.icon:
            command.setIcon(icon(row.icon))
            command.setIconVisibleInMenu(not row.checkable)  # An icon would hide the tick.
        owner.addAction(command)
        commands[row.id] = command
    return commands
