"""The Train workspace: it lays out the parts, and passes on what other workspaces send."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMessageBox, QStackedWidget

from app.train.actions import ACTIONS
from app.train.models import Models
from app.train.queue import JobQueue
from app.train.runs import Runs
from app.train.starting import Starting
from app.window import MainWindow
from app.workspace import Request, Workspace
from core.errors import FileError
from footage.suffixes import VIDEO_SUFFIXES
from training.importing.suffixes import SUFFIXES as MODEL_SUFFIXES
from widgets.controls import column, row
from widgets.empty import EmptyState
from widgets.train.page import JobPage
from widgets.train.setup import SetupPanel
from widgets.train.shelf import Shelf

DATASET_SUFFIXES = (".yaml", ".yml", ".json", ".xml")
WELCOME = (
    "Open a folder of labelled images and press Train. Ten are enough to start. "
    "With no labels at all, teach a camera from its video."
)
READY = (
    "Choose how long, and press Train. You can carry on working meanwhile. When it ends, you are told whether the new "
    "model is better, and nothing changes until you choose to use it."
)


class TrainWorkspace(Workspace):
    ACTIONS = ACTIONS

    def __init__(self, shell: MainWindow) -> None:
        super().__init__(shell)
        commands = self.commands
        self.queue = JobQueue(self)
        self.panel = SetupPanel(commands["train"], commands["advanced"])
        self.page, self.shelf = JobPage(commands), Shelf(commands)
        title = "Make a model that knows your cameras"
        self.welcome = EmptyState("school-outline", title, WELCOME, commands["open_dataset"], commands["teach"])
        self.ready = EmptyState("school-outline", "Ready to train", READY)
        self.pages = QStackedWidget()
        for page in (self.welcome, self.ready, self.page, self.shelf):
            self.pages.addWidget(page)
        bar = self.toolbar("open_dataset", "|", "teach", "evaluate", ">", "import_model", "library")
        self.setLayout(column(bar, (row(self.panel, (self.pages, 1), spacing=0), 1), spacing=0))
        self.starting, self.models, self.runs = Starting(self), Models(self), Runs(self)
        self.bind(library=lambda _: self.runs.refresh())
        self.runs.refresh()

    def open(self, request: Request) -> None:
        path, suffix = request.path, request.path.suffix.lower()
        if not path.exists():
            raise FileError(path, "no such file or folder")
        if path.is_dir() or suffix in DATASET_SUFFIXES:
            self.starting.open_dataset(request)
        elif suffix in MODEL_SUFFIXES:
            self.models.import_file(path)
        else:
            self.starting.ask_to_teach(request)

    def wants(self, path: Path) -> bool:
        return path.is_dir() or path.suffix.lower() in {*DATASET_SUFFIXES, *VIDEO_SUFFIXES} - {".xml"}

    def entered(self) -> None:
        self.starting.follow()
        self.models.refresh()
        self.runs.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.runs.show_task()

    def hideEvent(self, event: QHideEvent) -> None:
        self.runs.show_task()

    def shut_down(self) -> None:
        self.queue.shut_down()

    def compare(self, models: tuple[str, str], video: Path | None = None) -> None:
        """Play two models side by side: on this video, else on the footage last reviewed, else on one chosen now."""
        places = [video, *(path for name, path in self.shell.recent() if name == "review")]
        footage = next((path for path in places if path and path.exists()), None)
        if footage := footage or self.ask_file("Choose a video to compare the models on"):
            self.shell.open_in("review", Request(footage, models=models))

    def confirm(self, question: str) -> bool:
        answers = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.Question, "Farwatch", question, answers.Yes | answers.Cancel, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(answers.Cancel)
        return box.exec() == answers.Yes
