"""No box is lost, and no file is overwritten unasked."""

import subprocess
import sys
import time

import pytest
from PySide6.QtWidgets import QMessageBox

from app.label.sheet import TRASH

PERSON, CAR, NEW = ("person", 20, 20, 28, 36), ("car", 80, 50, 120, 70), ("car", 5, 5, 15, 15)

NUDGE_FOREVER = """
import sys
from pathlib import Path
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from app.window import MainWindow
from app.workspace import Request

application = QApplication()
window = MainWindow()
window.show()
window.activateWindow()
window.open_in("label", Request(Path(sys.argv[1])))
while not (window.current.desk.editable and window.isActiveWindow()):
    QTest.qWait(10)
QTest.keyClick(window.windowHandle(), Qt.Key.Key_Tab)
for presses in range(1, 10_000):
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_Right)
    print(presses, flush=True)
    QTest.qWait(5)
"""


def test_a_kill_in_the_middle_of_editing_leaves_a_whole_and_recent_file(folder):
    folder.image("a", ("car", 0, 50, 10, 70))
    with subprocess.Popen([sys.executable, "-c", NUDGE_FOREVER, folder.path], stdout=subprocess.PIPE) as child:
        try:
            presses = [int(child.stdout.readline()) for _ in range(10)][-1]
            deadline = time.monotonic() + 30
            while folder.boxes("a")[0][1] < presses and time.monotonic() < deadline:
                time.sleep(0.002)
        finally:
            child.kill()
    ((_, x1, _, x2, _),) = folder.boxes("a")
    assert x1 >= presses and x2 - x1 == 10


def test_a_failed_save_stays_in_view_holds_the_window_open_and_is_retried(user, folder, tmp_path, monkeypatch):
    folder.image("a"), folder.image("b")
    (folder.path / "classes.txt").write_text("car\n")
    saves = tmp_path / "drive" / "labels"
    user.open(folder.path, save_dir=saves)
    saves.parent.write_text("The drive is gone.")
    user.draw(*NEW[1:])
    user.press("D")
    assert user.banner.isVisible() and "a.xml" in user.banner.words.text()
    assert user.space.footer.saved.text() == "Not saved" and user.desk.tally.states[0] == "Needs attention"

    monkeypatch.setattr(user.space.saving, "ask_about_unsaved", lambda: QMessageBox.StandardButton.Cancel)
    assert not user.window.close()
    monkeypatch.setattr(user.space, "ask_folder", lambda _: tmp_path)
    user.answer("Save copies in…")
    assert b"<xmax>15</xmax>" in (tmp_path / "a.xml").read_bytes()

    saves.parent.unlink()
    user.space.saving.patrol.start(10)
    user.wait(lambda: not user.banner.isVisible())
    assert (saves / "a.xml").read_bytes() == (tmp_path / "a.xml").read_bytes()
    assert user.desk.tally.states[0] == "Done"


@pytest.mark.parametrize(
    ("answer", "kept", "set_aside"), [("Keep mine", [CAR, NEW], [PERSON]), ("Load theirs", [PERSON], [CAR, NEW])]
)
def test_a_file_changed_by_someone_else_is_not_overwritten_unasked(user, folder, answer, kept, set_aside):
    folder.image("a", CAR)
    user.space.saving.patrol.stop()
    user.open(folder.path)
    folder.label("a", PERSON)
    user.draw(*NEW[1:])
    user.press("Ctrl+S")
    assert folder.boxes("a") == [PERSON] and "someone else" in user.banner.words.text()
    user.answer(answer)
    assert folder.boxes("a") == user.shown == kept and not user.banner.isVisible()
    assert folder.boxes(f"{TRASH}/a") == set_aside


def test_their_change_simply_appears_when_there_is_none_here(user, folder):
    folder.image("a", CAR)
    user.open(folder.path)
    folder.label("a", PERSON)
    user.space.saving.patrol.start(10)
    user.wait(lambda: user.shown == [PERSON])
    assert not user.banner.isVisible()


def test_a_corrupt_file_is_left_alone_until_the_user_sets_it_aside(user, folder):
    folder.image("a", CAR), folder.image("b", CAR)
    broken = folder.xml("b").read_bytes()[:-30]
    folder.xml("b").write_bytes(broken)
    user.open(folder.path)
    assert user.desk.tally.states == ["Done", "Needs attention"]
    user.press("T", "Ctrl+V", "Space", "X", "Shift+X", "Ctrl+S")
    user.draw(*NEW[1:])
    assert user.at == "b" and folder.xml("b").read_bytes() == broken and "b.xml" in user.banner.words.text()
    user.answer("Set it aside and start afresh")
    user.draw(*NEW[1:])
    assert folder.boxes("b") == [NEW] and (folder.path / TRASH / "b.xml").read_bytes() == broken


@pytest.mark.parametrize(
    ("answer", "box"), [("Rescale the boxes", ("car", 40, 25, 60, 35)), ("Keep them as they are", CAR)]
)
def test_a_wrong_size_is_never_guessed(user, folder, answer, box):
    folder.image("a", CAR, size=(320, 240))
    user.open(folder.path)
    assert user.shown == []
    user.answer(answer)
    assert folder.boxes("a") == user.shown == [box] and folder.tree("a").findtext("size/width") == "160"


def test_a_folder_resized_after_labelling_is_rescaled_at_once(user, folder):
    folder.image("a", CAR, size=(320, 240)), folder.image("b", CAR), folder.image("c", CAR, size=(640, 480))
    user.open(folder.path)
    user.answer("Rescale in every such image")
    user.wait(lambda: "Rescaled 2" in user.message)
    assert [folder.boxes(name)[0][1] for name in "abc"] == [40, 80, 20]


def test_labels_in_the_other_format_are_not_passed_over_in_silence(user, folder):
    folder.image("a", CAR), folder.image("b")
    (folder.path / "b.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    user.open(folder.path)
    assert "b.txt is not read" in user.message


def test_a_broken_image_is_named_and_passed(user, folder):
    image = folder.image("a", CAR)
    folder.image("b", PERSON)
    image.write_bytes(image.read_bytes()[:80])
    user.open(folder.path)
    assert "a.png" in user.banner.words.text()
    user.press("Tab", "Z", "T", "E", "Space", "D")
    assert user.shown == [PERSON] and folder.boxes("a") == [CAR]
