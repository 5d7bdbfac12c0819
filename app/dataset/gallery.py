"""The gallery: chooses which crops to show."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox

from app.crops import keep_supplied
from app.dataset.contents import ORDERS, Contents
from core.dataset import IGNORE_LABEL
from widgets.controls import ElidedLabel, column, frame, row, tool_button
from widgets.wall import Crop, Wall

if TYPE_CHECKING:
    from app.dataset.workspace import DatasetWorkspace


class Gallery(QObject):
    def __init__(self, workspace: "DatasetWorkspace") -> None:
        super().__init__(workspace)
        self._contents: Contents | None = None
        self._sorter, self._cutter = workspace.worker(), workspace.worker()
        self.wall = Wall()
        keep_supplied(self.wall, self._cutter)
        self.classes = QComboBox(maxVisibleItems=24, minimumContentsLength=18)
        self.classes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.classes.setAccessibleName("Class")
        self.order = QComboBox()
        self.order.addItems(ORDERS)
        self.order.setAccessibleName("Order")
        for box in (self.classes, self.order):
            box.activated.connect(lambda _: self._list())
        self.status = ElidedLabel(role="muted")
        edits = [tool_button(workspace.commands[name], with_text=True) for name in ("relabel", "remove")]
        history = [tool_button(workspace.commands[name]) for name in ("undo", "redo")]
        controls = row(self.classes, self.order, (self.status, 1), *edits, *history, margin=10)
        self.page = frame(column(controls, row(self.wall, margin=5), spacing=0), "panel")

    def clear(self) -> None:
        self._contents = None
        self._sorter.cancel()
        self._cutter.cancel()
        self.classes.clear()
        self.wall.pictures.clear()
        self.wall.show_crops([])

    def show_contents(self, contents: Contents) -> None:
        self._contents = contents
        chosen, counts = self.classes.currentData(), contents.figures.classes
        self.classes.clear()
        for name, count in counts.items():
            self.classes.addItem(f"{name} ({count:,})", name)
        if contents.figures.regions:
            self.classes.addItem("Regions to ignore", IGNORE_LABEL)
        found = self.classes.findData(chosen)
        commonest = max(counts, key=counts.__getitem__, default=None)
        self.classes.setCurrentIndex(found if found >= 0 else self.classes.findData(commonest))
        self._list(keep_place=found >= 0)

    def show_class(self, name: str) -> None:
        self.classes.setCurrentIndex(self.classes.findData(name))
        self._list()

    def _list(self, keep_place: bool = False) -> None:
        contents, label, order = self._contents, self.classes.currentData(), self.order.currentText()
        shown = self.wall.crops

        def work(_: object) -> list[Crop] | None:
            crops = contents.crops(label, order) if contents else []
            return None if crops == shown else crops  # A check that ends must not disturb a selection.

        self._sorter.run(work, lambda crops: None if crops is None else self.wall.show_crops(crops, keep_place))
