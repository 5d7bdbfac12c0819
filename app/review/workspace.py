from app.window import MainWindow
from app.workspace import Workspace
from widgets.controls import column
from widgets.empty import EmptyState


class ReviewWorkspace(Workspace):
    def __init__(self, shell: MainWindow) -> None:
        super().__init__(shell)
        self.setLayout(column(EmptyState("cctv", "Drop footage here", "A video, or a recorder’s whole export folder.")))
