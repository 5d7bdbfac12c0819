"""While Label's edits are still being written, the window answers, and nobody reads the old files."""

import threading

import pytest

from app.label import sheet
from app.label.editor import Editor
from app.workspace import Request
from core.annotations import Labels
from core.errors import FileError

CAR, BUS = ("car", 80, 50, 120, 70), ("bus", 80, 50, 120, 70)
PATIENCE = 15


class Disk:
    """Holds up every write of a label file until it is released."""

    def __init__(self, write):
        self.writing, self.released, self.full = threading.Event(), threading.Event(), False
        self._write = write

    def write(self, path, content):
        self.writing.set()
        if not self.released.wait(PATIENCE):
            pytest.fail("the window waited for the disk")
        if self.full:
            raise FileError(path, "cannot be written (No space left on device)")
        self._write(path, content)


@pytest.fixture
def disk(monkeypatch):
    slow = Disk(sheet.write_bytes)
    monkeypatch.setattr(sheet, "write_bytes", slow.write)
    yield slow
    slow.released.set()


@pytest.fixture
def renaming(user, folder, disk, qtbot):
    for name in "abc":
        folder.image(name, CAR)
    user.open(folder.path)
    user.space.classes.rename("car", "bus")
    qtbot.waitUntil(disk.writing.is_set, timeout=1000 * PATIENCE)


def test_dataset_opens_at_once_and_shows_the_labels_as_they_will_be(renaming, window, folder, disk, qtbot):
    window.open_in("dataset", Request(folder.path))
    qtbot.wait(50)
    assert window.current.contents is None and folder.boxes("a") == [CAR]
    disk.released.set()
    qtbot.waitUntil(lambda: window.current.checked, timeout=1000 * PATIENCE)
    assert window.current.contents.figures.classes == {"bus": 3}


def test_a_training_starts_only_once_the_labels_are_on_disk(renaming, window, folder, disk, qtbot, monkeypatch):
    train, met = window.visit("train"), []
    monkeypatch.setattr(train.runs, "start", lambda *_: met.extend(folder.boxes(name) for name in "abc"))
    train.starting.train()
    assert not met
    disk.released.set()
    qtbot.waitUntil(lambda: bool(met) and "bus" in train.panel.summary.text(), timeout=1000 * PATIENCE)
    assert met == [[BUS]] * 3 and "car" not in train.panel.summary.text()


def test_ctrl_s_says_that_all_is_saved_only_when_it_is(renaming, user, press, folder, disk):
    press("Ctrl+S")
    assert "Everything is saved" not in user.message
    disk.released.set()
    user.wait(lambda: "Everything is saved" in user.message)
    assert [folder.boxes(name) for name in "abc"] == [[BUS]] * 3


def test_a_save_that_fails_after_leaving_is_reported_and_its_banner_goes_once_it_is_mended(renaming, user, disk):
    user.window.visit("review")
    disk.full = True
    disk.released.set()
    user.wait(lambda: "Not saved" in user.message)
    user.space.saving.patrol.stop()
    disk.full = False
    user.window.visit("label")
    user.wait(lambda: not user.desk.editor.has_unsaved)
    user.space.saving.patrol.start(10)
    user.wait(lambda: not user.banner.isVisible())


def test_two_threads_that_share_a_save_both_hear_of_every_failure(folder, disk):
    images = [folder.image(name, CAR) for name in "abcd"]
    editor, heard = Editor.open(folder.path), []
    editor.edit("Clear", dict.fromkeys(images, Labels(checked=True)))
    disk.full = True
    savers = [threading.Thread(target=lambda: heard.append(len(editor.save()))) for _ in range(2)]
    for saver in savers:
        saver.start()
    disk.writing.wait(PATIENCE)
    disk.released.set()
    for saver in savers:
        saver.join()
    assert heard == [4, 4]
