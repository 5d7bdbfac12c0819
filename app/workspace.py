"""What Review, Label, Dataset and Train have in common, and how one asks another to open something."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from PySide6.QtWidgets import QFileDialog, QWidget

from app.actions import Action, build_commands
from app.workers import Worker
from core.boxes import Box
from core.errors import UserError, describe
from widgets.controls import Toolbar

if TYPE_CHECKING:
    from app.window import MainWindow

WORKSPACES = ("review", "label", "dataset", "train")


@dataclass(frozen=True, slots=True)
class Request:
    """Something to open. Each workspace reads the fields that concern it."""

    path: Path  # a file or a folder
    others: tuple[Path, ...] = ()  # Review: what was dropped along with it
    image: Path | None = None  # Label: the image within `path` to start on
    box: Box | None = None  # Label: the box of that image to select
    class_file: Path | None = None  # Label
    save_dir: Path | None = None  # Label
    models: tuple[str, ...] = ()  # Review: names or files; two play side by side
    stretch: tuple[float, float] | None = None  # Review: the seconds to play, round and round
    pixel_aspect: float | None = None  # Train: the user's correction of a video's pixel shape


class Workspace(QWidget):
    """Subclassed as `NameWorkspace` in app/name/workspace.py, and built on the first visit."""

    ACTIONS: ClassVar[tuple[Action, ...]] = ()

    def __init__(self, shell: "MainWindow") -> None:
        super().__init__()
        self.shell = shell
        self.preferences = shell.preferences
        self.commands = build_commands(self.ACTIONS, self)

    def open(self, request: Request) -> None:
        raise NotImplementedError

    def wants(self, path: Path) -> bool:
        """Whether a path dropped while this workspace is visible opens here, instead of where its kind would."""
        return False

    def entered(self) -> None:
        """Called each time the workspace comes into view."""

    def left(self) -> None:
        """Called each time another takes its place."""

    def save_work(self) -> None:
        """Write whatever is unsaved, now. Called before closing, and after an unexpected error."""

    @property
    def has_unsaved_labels(self) -> bool:
        return False

    def wait_for_labels(self) -> None:
        """Return once its edits to label files have been written, or have failed. Called off the GUI thread."""

    def may_close(self) -> bool:
        """False keeps the window open, after asking the user."""
        return True

    def shut_down(self) -> None:
        """Stop timers and child processes. Workers are stopped by the window."""

    def bind(self, **handlers: Callable[..., object]) -> None:
        """Give actions their handlers, by id. Those of checkable actions are passed the new state."""
        for name, handler in handlers.items():
            command = self.commands[name]
            if command.isCheckable():
                command.toggled.connect(lambda checked, handler=handler: self.attempt(handler, checked))
            else:
                command.triggered.connect(lambda _=False, handler=handler: self.attempt(handler))

    def attempt(self, function: Callable[..., object], *arguments: object) -> bool:
        """Call `function`, and show a fault in the user's input as a message."""
        try:
            function(*arguments)
        except (UserError, OSError) as error:
            self.shell.messages.fail(describe(error))
            return False
        return True

    def enable(self, enabled: bool, *names: str) -> None:
        for name in names:
            self.commands[name].setEnabled(enabled)

    def worker(self, title: str = "") -> Worker:
        """A worker whose failures reach the message bar. With a title, so do its progress and a Cancel button."""
        worker = Worker(self)
        bar = self.shell.messages
        worker.failed.connect(bar.fail)
        if title:
            task = bar.add_task(title)
            task.cancelled.connect(worker.cancel)
            worker.busy_changed.connect(task.set_running)
            worker.progressed.connect(task.set_progress)
        return worker

    def toolbar(self, *items: str | QWidget) -> Toolbar:
        """A row of action ids and widgets. "|" is a divider, ">" pushes the rest right, and "id:" shows no text."""
        bar = Toolbar()
        for item in items:
            if isinstance(item, QWidget):
                bar.addWidget(item)
            elif item == "|":
                bar.addSeparator()
            elif item == ">":
                bar.add_stretch()
            else:
                bar.add_command(self.commands[item.removesuffix(":")], with_text=not item.endswith(":"))
        return bar

    def ask_file(self, title: str, kinds: str = "") -> Path | None:
        return self._chosen(title, QFileDialog.getOpenFileName(self, title, self._last_folder(title), kinds)[0])

    def ask_folder(self, title: str) -> Path | None:
        return self._chosen(title, QFileDialog.getExistingDirectory(self, title, self._last_folder(title)))

    def ask_save(self, title: str, name: str, kinds: str = "") -> Path | None:
        suggestion = str(Path(self._last_folder(title), name))
        return self._chosen(title, QFileDialog.getSaveFileName(self, title, suggestion, kinds)[0])

    def _last_folder(self, title: str) -> str:
        return self.preferences.get(f"folders.{title}", str(Path.home()))

    def _chosen(self, title: str, answer: str) -> Path | None:
        if not answer:
            return None
        self.preferences.set(f"folders.{title}", str(Path(answer).parent))
        return Path(answer)
