from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.workspace import Request

NO_KEYS = Qt.KeyboardModifier.NoModifier


class Folder:
    """Makes a dataset of 160×120 images, and reads its files without the product's own reader."""

    def __init__(self, path: Path):
        self.path = path
        path.mkdir()

    def image(self, name, *boxes, shade=120, extra="", size=(160, 120)):
        """Each box is a name and four corners. With none, and no `extra`, there is no label file."""
        path = self.path / f"{name}.png"
        path.parent.mkdir(exist_ok=True, parents=True)
        Image.fromarray(np.full((120, 160, 3), shade, np.uint8)).save(path)
        if boxes or extra:
            self.label(name, *boxes, extra=extra, size=size)
        return path

    def label(self, name, *boxes, extra="", size=(160, 120)):
        objects = "".join(
            f"<object><name>{label}</name><note>{label} {x1}</note><bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin>"
            f"<xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox></object>"
            for label, x1, y1, x2, y2 in boxes
        )
        sizes = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
        self.xml(name).write_text(
            f"<annotation><filename>{name}</filename>{sizes}{extra}{objects}</annotation>", "utf-8"
        )

    def xml(self, name):
        return self.path / f"{name}.xml"

    def tree(self, name):
        return etree.fromstring(self.xml(name).read_bytes())

    def boxes(self, name):
        """None where there is no file."""
        if not self.xml(name).exists():
            return None
        return [
            (item.findtext("name"), *(float(corner.text) for corner in item.find("bndbox")))
            for item in self.tree(name).findall("object")
        ]

    def contents(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


class Annotator:
    """Uses the Label workspace with the mouse and the keyboard. Positions are in pixels of the image."""

    def __init__(self, window, qtbot, press):
        self.window, self._qtbot, self._press = window, qtbot, press
        self.space = window.visit("label")
        self.desk, self.canvas, self.banner = self.space.desk, self.space.canvas, self.space.banner

    def open(self, path, **details):
        self.window.open_in("label", Request(path, **details))
        self.wait()

    def wait(self, condition=lambda: True):
        """Until nothing is being opened, counted, decoded, checked for changes or saved."""
        desk = self.desk

        def settled():
            if self.space.opening.busy or self.space.saving.busy or desk._watcher.busy:
                return False
            shown = not desk.is_open or (not desk.counting and desk.page and desk.page.image == desk.image)
            return bool(shown and condition())

        self._qtbot.waitUntil(settled, timeout=15_000)

    def press(self, *keys):
        self._press(*keys)
        self.wait()

    def drag(self, x1, y1, x2, y2, keys=NO_KEYS):
        start, end = self.canvas.to_widget(x1, y1).toPoint(), self.canvas.to_widget(x2, y2).toPoint()
        QTest.mousePress(self.canvas, Qt.MouseButton.LeftButton, keys, start)
        QTest.mouseMove(self.canvas, (start + end) / 2)
        QTest.mouseRelease(self.canvas, Qt.MouseButton.LeftButton, keys, end)
        self.wait()

    def click(self, x, y, keys=NO_KEYS):
        self.drag(x, y, x, y, keys)

    def draw(self, *corners):
        self._press("W")
        self.drag(*corners)

    def answer(self, text):
        """Press a button of the banner."""
        (button,) = [button for button in self.banner.buttons if button.isVisible() and button.text() == text]
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        self.wait()

    def type_name(self, name):
        from widgets.dialogs import NameDialog

        (dialog,) = [dialog for dialog in self.space.findChildren(NameDialog) if dialog.isVisible()]
        QTest.keyClicks(dialog.name, name)
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)
        self.back_to_window()

    def back_to_window(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    @property
    def at(self):
        return self.desk.image.stem

    @property
    def shown(self):
        return [(shape.annotation.label, *shape.box) for shape in self.canvas.shapes]

    @property
    def message(self):
        return self.window.messages.text


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "yard")


@pytest.fixture
def user(window, qtbot, press):
    return Annotator(window, qtbot, press)
