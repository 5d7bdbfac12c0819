"""Opening folders, states, and moving through the images."""

import json
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.label import places
from app.settings import Preferences
from converters.discover import read_dataset

CAR = ("car", 80, 50, 120, 70)


def test_states_filter_progress_and_next_to_do(user, folder):
    for name in ("f1", "f2", "f3", "f10"):
        folder.image(name, *([CAR] if name == "f2" else []))
    user.open(folder.path)
    user.press("X", "Space", "N")
    assert user.at == "f3" and user.space.images.progress.text() == "2 of 4 done"
    assert user.desk.tally.states == ["Checked and empty", "Verified", "To do", "To do"]
    user.draw(5, 5, 20, 20)
    user.press("Del")  # A box drawn by mistake must not leave a background picture.
    assert [sample.image.stem for sample in read_dataset(folder.path).samples] == ["f1", "f2"]

    user.space.images.filter.setCurrentIndex(1)
    user.press("A")
    assert user.at == "f3"
    user.press("D")
    assert user.at == "f10"


def test_typing_in_the_search_box_triggers_no_command(user, folder):
    folder.image("gate"), folder.image("wax 1"), folder.image("z", CAR)
    user.open(folder.path)
    QTest.mouseClick(user.space.images.search, Qt.MouseButton.LeftButton)
    user.press("W", "A", "X", "Space", "1", "Return")
    assert user.at == "wax 1" and user.canvas.hasFocus() and not user.desk.editor.history.done
    user.space.images.search.setText("Car")
    assert user.at == "z"


def test_keys_typed_ahead_of_the_decoder_reach_the_right_image(user, folder, press):
    for index in range(9):
        folder.image(f"f{index}")
    user.open(folder.path)
    user.press("End", "Space", "Home", *"DDDDD", "Space")
    assert sorted(path.stem for path in folder.path.glob("*.xml")) == ["f5", "f8"]


def test_a_save_folder_mirrors_the_tree_and_the_place_is_remembered(user, folder, tmp_path):
    folder.image("mon/a"), folder.image("tue/a")
    user.open(folder.path, save_dir=tmp_path / "xml")
    user.press("D")
    user.draw(5, 5, 20, 20)
    assert list(tmp_path.rglob("*.xml")) == [tmp_path / "xml/tue/a.xml"]
    user.window.save_work()
    assert places.recall(Preferences(), folder.path).image == folder.path / "tue/a.png"
    user.press("Ctrl+W")
    user.open(folder.path)
    assert user.desk.image.parent.name == "tue" and user.shown == [("person", 5, 5, 20, 20)]


@pytest.mark.parametrize("name", ["b.png", "b.xml"])
def test_an_image_or_label_file_opens_its_folder_there(user, folder, name):
    folder.image("a"), folder.image("b", CAR)
    user.open(folder.path / name)
    assert user.shown == [CAR] and len(user.desk.listed) == 2


def test_a_box_named_by_another_workspace_is_selected_and_zoomed_to(user, folder):
    folder.image("a")
    image = folder.image("b", CAR, ("person", 150, 100, 165, 108))
    user.open(folder.path, image=image, box=(150, 100, 165, 108))
    assert user.canvas.selection == (1,) and user.canvas.view.zoom > 1
    user.wait(lambda: "outside" in user.space.inspector.doubt.text())


def test_a_folder_that_cannot_open_leaves_the_open_one(user, folder, tmp_path):
    folder.image("a", CAR)
    (tmp_path / "empty").mkdir()
    user.open(folder.path)
    user.open(tmp_path / "empty")
    assert "no images" in user.message and user.shown == [CAR]


def test_deleting_an_image_is_undone_even_after_the_folder_is_listed_again(user, folder):
    folder.image("a", CAR), folder.image("b")
    before = folder.contents()
    user.open(folder.path)
    user.press("Ctrl+Shift+D")
    assert user.at == "b" and read_dataset(folder.path).samples == ()
    new = folder.image("c")
    user.open(folder.path)
    user.press("Ctrl+Z")
    assert user.at == "a" and user.shown == [CAR] and len(user.desk.listed) == 3
    new.unlink()
    assert folder.contents() == before


def test_yolo_folders_are_edited_in_place(user, folder):
    folder.image("a")
    (folder.path / "classes.txt").write_text("person\ncar\n")
    (folder.path / "a.txt").write_text("1 0.5 0.5 0.3333 0.25\n")
    user.open(folder.path)
    user.draw(0, 0, 16, 12)
    user.press("Space")
    assert (folder.path / "a.txt").read_text() == "1 0.5 0.5 0.3333 0.25\n0 0.050000 0.050000 0.100000 0.100000\n"
    assert "YOLO" in user.message and not folder.xml("a").exists()


def test_every_reference_case_shows_its_boxes_or_its_fault_and_viewing_writes_nothing(user, shared, tmp_path):
    expected = json.loads((shared / "cases/expected.json").read_text("utf-8"))
    for case, answer in expected["labels"].items():
        if case == "img_huge":
            continue  # Seconds to decode, and no different here.
        copy = shutil.copytree(shared / "cases/labels" / case, tmp_path / "copies" / str(len(case)) / case[::-1])
        before = {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()}
        user.open(copy)
        said = f"{user.message} {user.banner.words.text()}".lower()
        if isinstance(answer, dict):
            assert answer["problem"].lower() in said, case
        else:
            assert [box[0] for box in user.shown] == [box[0] for box in answer], case
            assert [box[1:] for box in user.shown] == [pytest.approx(box[1:], abs=0.01) for box in answer], case
            warning = expected["label_notes"][case].get("warn", "")
            if warning.lower() not in said:
                user.wait(lambda warning=warning: warning in user.space.inspector.doubt.text())
        user.press("Ctrl+S", "D")
        assert {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()} == before, case
