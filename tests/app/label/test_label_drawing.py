"""Drawing and editing boxes, with real mouse and key events."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.actions import WINDOW_ACTIONS
from app.label.actions import ACTIONS
from core.images import load_image

PERSON, CAR = ("person", 20, 20, 28, 36), ("car", 80, 50, 120, 70)
SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def two_boxes(user, folder):
    folder.image("a", PERSON, CAR), folder.image("b", shade=30)
    user.open(folder.path)


def test_no_key_is_bound_twice():
    keys = [key for action in (*ACTIONS, *WINDOW_ACTIONS) for key in action.shortcuts]
    assert len(keys) == len(set(keys))


def test_a_box_is_w_and_a_drag_and_the_class_stays(user, folder, tmp_path):
    folder.image("a"), folder.image("b")
    (tmp_path / "names.txt").write_text("walker\nvan\n")
    user.open(folder.path, class_file=tmp_path / "names.txt")
    user.draw(10, 12, 14, 20)
    user.press("W", "2")
    user.drag(60, 60, 40, 50)
    user.press("D")
    user.draw(150, 110, 170, 130)
    assert folder.boxes("a") == [("walker", 10, 12, 14, 20), ("van", 40, 50, 60, 60)]
    assert folder.boxes("b") == [("van", 150, 110, 160, 120)]
    user.press("1")
    assert folder.boxes("b")[0][0] == "walker"


def test_a_click_draws_nothing_and_ctrl_draws_a_square(user, folder):
    folder.image("a")
    user.open(folder.path)
    user.draw(10, 10, 10, 10)
    assert folder.boxes("a") is None
    user.drag(10, 10, 30, 15, CTRL)
    assert folder.boxes("a") == [("person", 10, 10, 30, 30)]


def test_move_resize_and_nudge(user, folder, two_boxes):
    user.drag(24, 28, 34, 33)
    assert folder.boxes("a")[0] == ("person", 30, 25, 38, 41)
    user.drag(39, 42, 43, 45)  # The handle is outside the box.
    assert folder.boxes("a")[0] == ("person", 30, 25, 42, 44)
    user.press("Right", "Right", "Shift+Down", "Ctrl+Left")
    assert folder.boxes("a") == [("person", 31, 25, 44, 45), CAR]
    user.press("Ctrl+Z")
    assert folder.boxes("a")[0] == ("person", 30, 25, 42, 44)


def test_several_boxes_are_selected_moved_and_deleted_together(user, folder, two_boxes):
    user.click(24, 28)
    user.click(100, 60, SHIFT)
    user.drag(100, 60, 100, 0)
    assert folder.boxes("a") == [("person", 20, 0, 28, 16), ("car", 80, 30, 120, 50)]
    user.press("Esc")
    user.drag(5, 1, 150, 100, SHIFT)
    user.press("Del")
    assert folder.boxes("a") == []


@pytest.mark.parametrize("key", ["Esc", "W", "Tab", "H", "D"])
def test_a_key_in_the_middle_of_a_drag_ends_it_and_moves_nothing(user, folder, two_boxes, key):
    start, end = user.canvas.to_widget(24, 28).toPoint(), user.canvas.to_widget(50, 50).toPoint()
    QTest.mousePress(user.canvas, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(user.canvas, end)
    user.press(key)
    QTest.mouseRelease(user.canvas, Qt.MouseButton.LeftButton, pos=end)
    user.wait()
    assert folder.boxes("a") == [PERSON, CAR] and folder.boxes("b") is None


def test_paste_takes_the_previous_image_until_something_is_copied(user, folder, two_boxes):
    user.press("D", "Ctrl+V", "Ctrl+V")
    assert folder.boxes("b") == [PERSON, CAR]
    user.press("Shift+X")
    assert "Undo brings them back" in user.message
    user.press("A", "Tab", "Ctrl+C", "D", "Ctrl+V")
    assert folder.boxes("b") == [PERSON]
    user.press("Ctrl+D")
    assert len(set(folder.boxes("b"))) == 2


def test_flags_and_regions_to_ignore_reach_the_dataset(user, folder, two_boxes):
    from converters.discover import read_dataset

    user.press("Tab", "F", "Space", "R")
    user.drag(100, 5, 150, 30)
    (sample,) = read_dataset(folder.path).samples
    assert sample.verified
    assert [(item.difficult, item.ignore) for item in sample.annotations] == [
        (True, False),
        (False, False),
        (False, True),
    ]


def test_undo_and_redo_go_to_the_image_they_change(user, folder, two_boxes):
    before = folder.contents()
    user.press("Tab", "Del", "D")
    user.draw(5, 5, 15, 15)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.at == "a" and folder.contents() == before
    user.press("Ctrl+Y", "Ctrl+Y")
    assert user.at == "b" and folder.boxes("a") == [CAR] and len(folder.boxes("b")) == 1


def test_classes_are_added_renamed_and_merged_across_the_folder(user, folder):
    folder.image("a", PERSON, CAR), folder.image("b", CAR)
    user.open(folder.path)
    user.press("Tab", "Ctrl+E")
    user.type_name("<b>child</b> & co")
    assert folder.boxes("a")[0][0] == "<b>child</b> & co"
    user.press("Esc", "1", "F2")
    user.type_name("Car")
    user.wait(lambda: folder.boxes("b")[0][0] == "Car")
    user.press("F2")
    user.type_name("person")
    user.wait(lambda: folder.boxes("b")[0][0] == "person")
    assert (folder.path / "classes.txt").read_text().splitlines() == ["Car", "person", "<b>child</b> & co"]


def test_zoom_and_brightness_are_kept_and_a_held_key_shows_the_neighbour(user, folder, two_boxes):
    def shade():
        return user.canvas.grab().toImage().pixelColor(user.canvas.width() - 40, user.canvas.height() - 40).red()

    before = folder.contents()
    user.press("Tab", "Z")
    view = user.canvas.view
    QTest.keyPress(user.window.windowHandle(), Qt.Key.Key_E)
    user.wait(lambda: user.canvas.caption)
    assert shade() == 30 and user.shown == [PERSON, CAR]
    QTest.keyRelease(user.window.windowHandle(), Qt.Key.Key_E)
    assert shade() == 120
    user.press("]", "]", "D")
    assert view.zoom > 1 and user.canvas.view == view and shade() > 40
    assert folder.contents() == before


@pytest.mark.parametrize("still_held", [True, False])
def test_a_held_key_does_not_wait_for_the_decoder(user, folder, monkeypatch, qtbot, still_held):
    def slow(image):
        assert image.stem == "a" or decoded.wait(15)
        return load_image(image)

    decoded = threading.Event()
    monkeypatch.setattr("app.label.pager.load_image", slow)
    folder.image("a")
    neighbour = folder.image("b")
    user.open(folder.path)
    QTest.keyPress(user.window.windowHandle(), Qt.Key.Key_E)
    if not still_held:
        QTest.keyRelease(user.window.windowHandle(), Qt.Key.Key_E)
    assert not user.canvas.caption
    with qtbot.waitSignal(user.space.viewing._neighbour_loaded):
        decoded.set()
    user.wait(lambda: bool(user.canvas.caption) == still_held)
    assert (neighbour.name in user.canvas.caption) == still_held


def test_nothing_is_painted_over_a_selected_tiny_box(user, folder):
    folder.image("a", ("person", 70, 50, 72, 53))
    user.open(folder.path)
    user.press("Tab")
    inside = user.canvas.grab(user.canvas.rect_of((70, 50, 72, 53)).toRect().adjusted(1, 1, -1, -1)).toImage()
    assert {inside.pixelColor(x, y).name() for x in range(inside.width()) for y in range(inside.height())} == {
        "#787878"
    }
