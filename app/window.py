"""The main window: a rail of workspaces, their menus, and the message bar."""

from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from app import theme
from app.actions import WINDOW_ACTIONS, build_commands
from app.settings import Preferences
from app.workers import Worker
from app.workspace import WORKSPACES, Request, Workspace
from widgets.controls import column, row
from widgets.messages import MessageBar
from widgets.rail import Rail
from widgets.style import plain_title

ROOMY = QSize(1680, 980)  # On a smaller screen, the first window takes all of it.
RECENT_ITEMS = 6
SAVE_PREFERENCES_MS = 5000


class MainWindow(QMainWindow):
    dataset_changed = Signal()
    models_changed = Signal()  # Emitted by whoever adds to the model library, or removes from it.

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        theme.apply(self.preferences.get("window.theme", ""))
        self.dataset: Path | None = None  # The folder that Label, Dataset and Train are working on.
        self.current: Workspace | None = None
        self.workspaces: dict[str, Workspace] = {}
        self.commands = build_commands(WINDOW_ACTIONS, self)
        self.messages = MessageBar()
        self._pages = QStackedWidget()
        self._router = Worker(self)
        self._router.failed.connect(self.messages.fail)
        self._places = QActionGroup(self)
        self._connect()
        self._lay_out()
        self._build_menus()

    def workspace(self, name: str) -> Workspace:
        if name not in self.workspaces:
            kind = getattr(import_module(f"app.{name}.workspace"), f"{name.title()}Workspace")
            self.workspaces[name] = kind(self)
            self._pages.addWidget(self.workspaces[name])
        return self.workspaces[name]

    def visit(self, name: str) -> Workspace:
        workspace = self.workspace(name)
        self.commands[name].setChecked(True)
        if workspace is not self.current:
            self.show_page(workspace)
            workspace.entered()
        return workspace

    def show_page(self, page: QWidget) -> None:
        if self.current:
            self.current.left()
        self.current = page if isinstance(page, Workspace) else None
        if self.current is None and (place := self._places.checkedAction()):
            place.setChecked(False)
        if self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        page.setFocus()
        self._build_menus()
        self._show_title()

    def open_in(self, name: str, request: Request) -> None:
        workspace = self.visit(name)
        self.messages.clear()
        workspace.attempt(workspace.open, request)

    def open_path(self, path: Path, *others: Path) -> None:
        """Open a file or folder in the workspace that suits it."""
        from app.routing import workspace_for

        if self.current and self.current.wants(path):
            self.current.attempt(self.current.open, Request(path, others))
        else:
            self._router.run(lambda _: workspace_for(path), lambda name: self.open_in(name, Request(path, others)))

    def opened(self, name: str, path: Path) -> None:
        """Note that a workspace has `path` open, for the title and the recent items."""
        item = [name, str(path.absolute())]
        others = [earlier for earlier in self.preferences.get("window.recent", []) if earlier != item]
        self.preferences.set("window.recent", [item, *others][:RECENT_ITEMS])
        self.workspace(name).setWindowTitle(plain_title(path.absolute().name))
        self._show_title()

    def recent(self) -> list[tuple[str, Path]]:
        """Workspaces and what they had open, the latest first."""
        items = [
            item for item in self.preferences.get("window.recent", []) if isinstance(item, list) and len(item) == 2
        ]
        return [(name, Path(str(path))) for name, path in items if name in WORKSPACES]

    def set_dataset(self, folder: Path) -> None:
        if folder != self.dataset:
            self.dataset = folder
            self.dataset_changed.emit()

    def save_work(self) -> None:
        for workspace in self.workspaces.values():
            workspace.attempt(workspace.save_work)
        self.preferences.save()

    @property
    def has_unsaved_labels(self) -> bool:
        return any(workspace.has_unsaved_labels for workspace in self.workspaces.values())

    def wait_for_labels(self) -> None:
        """For a worker, before it reads or edits the dataset: Label may have thousands of files still to write."""
        for workspace in list(self.workspaces.values()):
            workspace.wait_for_labels()

    def shut_down(self) -> None:
        for workspace in self.workspaces.values():
            workspace.shut_down()
        workers = self.findChildren(Worker)
        for worker in workers:
            worker.cancel()
        for worker in workers:
            worker.shut_down()
        self.preferences.set("window.geometry", bytes(self.saveGeometry().toHex().data()).decode())
        self.preferences.save()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.save_work()
        event.setAccepted(all(workspace.may_close() for workspace in self.workspaces.values()))
        if event.isAccepted():
            self.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.acceptProposedAction()
            self.open_path(*paths)

    def _connect(self) -> None:
        from app import help  # It needs this class.

        pages = {"welcome": help.show_welcome, "demo": help.play_demo}
        for name, show in (pages | {"shortcuts": help.show_shortcuts, "about": help.show_about}).items():
            self.commands[name].triggered.connect(lambda _=False, show=show: show(self))
        for name in WORKSPACES:
            self._places.addAction(self.commands[name])
            self.commands[name].triggered.connect(lambda _=False, name=name: self.visit(name))
        self.commands["quit"].triggered.connect(self.close)
        self.commands["switch_theme"].triggered.connect(lambda: self._set_theme(theme.opposite()))
        self.commands["system_theme"].triggered.connect(lambda: self._set_theme(""))
        saver = QTimer(self, interval=SAVE_PREFERENCES_MS)
        saver.timeout.connect(lambda: self.preferences.save())
        saver.start()

    def _lay_out(self) -> None:
        places = [self.commands[name] for name in WORKSPACES]
        rail = Rail(places, [self.commands["switch_theme"], self.commands["shortcuts"]])
        body = QWidget()
        body.setLayout(row(rail, column((self._pages, 1), self.messages, spacing=0), spacing=0))
        self.setCentralWidget(body)
        self.setAcceptDrops(True)
        self._show_title()
        if not self.restoreGeometry(QByteArray.fromHex(self.preferences.get("window.geometry", "").encode())):
            self.resize(self.screen().availableSize().boundedTo(ROOMY))
            if self.size() != ROOMY:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _show_title(self) -> None:
        subject = self.current.windowTitle() if self.current else ""
        self.setWindowTitle(f"{subject} – Farwatch" if subject else "Farwatch")

    def _build_menus(self) -> None:
        """Only the visible workspace's actions are in the menus, so only its keys are live."""
        rows = [(action, self.current.commands) for action in self.current.ACTIONS] if self.current else []
        rows += [(action, self.commands) for action in WINDOW_ACTIONS]
        for old in self.menuBar().findChildren(QMenu):
            if old.title():
                old.clear()
                old.deleteLater()
        self.menuBar().clear()
        titles = dict.fromkeys(["File", *(action.menu for action, _ in rows if action.menu)])
        menus = {title: self.menuBar().addMenu(f"&{title}") for title in titles}
        for action, commands in rows:
            if action.menu:
                if action.separated:
                    menus[action.menu].addSeparator()
                menus[action.menu].addAction(commands[action.id])

    def _set_theme(self, name: str) -> None:
        self.preferences.set("window.theme", name)
        theme.apply(name)
