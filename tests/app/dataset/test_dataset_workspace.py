import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog

from app.label import sheet
from app.workspace import Request
from converters.discover import read_dataset
from core.annotations import State
from core.errors import FileError
from tests.converters.making import CAR, PERSON, boxes_of, labelled, snapshot, voc_xml, write, write_image
from widgets.dataset.dialogs import Report

LEFT, PATIENCE = Qt.MouseButton.LeftButton, 20_000


@pytest.fixture
def folder(tmp_path):
    for number in range(10):
        labelled(tmp_path / "yard" / f"{number}.jpg", CAR, *[PERSON] * (number < 4), pixels=number)
    return tmp_path / "yard"


@pytest.fixture
def settle(qtbot, window):
    from app.workers import Worker

    def wait():
        qtbot.wait(1)
        workers = window.workspace("dataset").findChildren(Worker)
        qtbot.waitUntil(lambda: not any(worker.busy for worker in workers), timeout=PATIENCE)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow, timeout=PATIENCE)

    return wait


@pytest.fixture
def opened(window, settle):
    def open_dataset(path):
        window.open_in("dataset", Request(path))
        settle()
        return window.current

    return open_dataset


def click_crop(qtbot, wall, row, keys=Qt.KeyboardModifier.NoModifier):
    qtbot.mouseClick(wall.viewport(), LEFT, keys, wall.visualRect(wall.model().index(row)).center())


def dialog_of(window):
    return next(dialog for dialog in window.findChildren(QDialog) if dialog.isVisible())


def test_the_overview_counts_and_leads_to_the_gallery(folder, opened, window, qtbot, settle):
    write_image(folder / "to-do.jpg")
    workspace = opened(folder)
    overview, wall = workspace.overview, workspace.gallery.wall
    totals = [total.value.text() for total in (overview.images, overview.boxes, overview.to_do, overview.problems)]
    assert (totals, window.dataset) == (["10", "14", "1", "0"], folder)
    assert {bar.label: bar.value for bar in overview.sizes.bars if bar.value} == {"32–64": 14}
    qtbot.mouseClick(overview.classes, LEFT, pos=QPoint(20, overview.classes.ROW + 5))
    settle()
    assert [crop[1].label for crop in wall.crops] == ["person"] * 4
    qtbot.waitUntil(lambda: all((image, item.box) in wall.pictures for image, item in wall.crops), timeout=PATIENCE)


def test_a_problem_is_a_click_from_its_image(folder, opened, window, qtbot, press, monkeypatch):
    write(folder / "7.xml", voc_xml(("car", 150, 5, 170, 20)))
    table = opened(folder).problems.table
    press("2")
    requests = []
    monkeypatch.setattr(window, "open_in", lambda *request: requests.append(request))
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(0, 1)).center())
    assert requests == [("label", Request(folder, image=folder / "7.jpg", box=(150, 5, 170, 20)))]


def test_crops_are_relabelled_and_deleted_in_bulk_and_it_can_be_undone(folder, opened, window, qtbot, press, settle):
    workspace, before = opened(folder), snapshot(folder)
    press("3")
    click_crop(qtbot, workspace.gallery.wall, 4)
    click_crop(qtbot, workspace.gallery.wall, 6, Qt.KeyboardModifier.ShiftModifier)
    press("R")
    name = dialog_of(window).name
    qtbot.keyClicks(name, "van")
    qtbot.keyClick(name, Qt.Key.Key_Return)
    settle()
    labels = [sample.annotations[0].label for sample in read_dataset(folder).samples]
    assert labels == ["car"] * 4 + ["van"] * 3 + ["car"] * 3
    press("Ctrl+A", "Del")
    settle()
    assert workspace.contents.figures.classes == {"car": 0, "person": 4, "van": 3}
    assert boxes_of(read_dataset(folder).samples[0]) == [PERSON]
    for key in ("Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+Z"):
        press(key)
        settle()
    assert before.items() <= snapshot(folder).items()
    assert len(workspace.gallery.wall.crops) == 10


def test_label_shows_what_the_gallery_changed(folder, opened, window, qtbot, press, settle):
    def labels_in_label():
        known = window.workspace("label").desk.editor.known(folder / "0.jpg")
        return known and [item.label for item in known.labels.annotations]

    wall = opened(folder).gallery.wall
    press("3")
    click_crop(qtbot, wall, 0)
    press("Return")
    label = window.workspace("label")
    assert window.current is label
    qtbot.waitUntil(lambda: label.canvas.picture is not None, timeout=PATIENCE)
    assert labels_in_label() == ["car", "person"]
    press("Ctrl+3")
    settle()
    click_crop(qtbot, wall, 0)
    press("Del")
    settle()
    press("Ctrl+2")
    qtbot.waitUntil(lambda: labels_in_label() == ["person"], timeout=PATIENCE)


def test_label_counts_what_the_gallery_changed_in_an_image_not_on_show(folder, opened, window, qtbot, press, settle):
    def counts_in_label():
        qtbot.wait(1)
        qtbot.waitUntil(lambda: not (label.opening.busy or desk.counting), timeout=PATIENCE)
        return +desk.tally.class_counts, +desk.tally.counts

    window.open_in("label", Request(folder, image=folder / "5.jpg"))
    label, desk = window.current, window.current.desk
    qtbot.waitUntil(lambda: desk.page is not None, timeout=PATIENCE)
    desk.go(0)
    assert counts_in_label() == ({"car": 10, "person": 4}, {State.DONE: 10})
    wall = opened(folder).gallery.wall
    press("3")
    click_crop(qtbot, wall, 5)
    press("Del")
    settle()
    press("Ctrl+2")
    assert counts_in_label() == ({"car": 9, "person": 4}, {State.DONE: 9, State.EMPTY: 1})
    assert desk.image.name == "0.jpg"


def test_work_done_elsewhere_is_never_overwritten(folder, opened, window, qtbot, press, settle):
    wall = opened(folder).gallery.wall
    press("3")
    click_crop(qtbot, wall, 0)
    press("Del")
    settle()
    theirs = (
        write(folder / "0.xml", voc_xml(("bus", 1, 1, 9, 9))),
        write(folder / "1.xml", voc_xml(("bus", 1, 1, 9, 9))),
    )
    before = snapshot(folder)
    for keys in (["Ctrl+Z"], ["Ctrl+A", "Del"]):
        press(*keys)
        settle()
        assert (snapshot(folder), window.messages.level) == (before, "danger")
    window.visit("review")
    window.visit("dataset")
    settle()
    assert window.current.contents.figures.classes["bus"] == len(theirs)


def test_an_edit_that_cannot_be_saved_is_taken_back(folder, opened, window, press, settle, monkeypatch):
    def write_or_fail(path, content, write_bytes=sheet.write_bytes):
        if path.name == "5.xml":
            raise FileError(path, "cannot be written (No space left on device)")
        write_bytes(path, content)

    opened(folder)
    before = snapshot(folder)
    monkeypatch.setattr(sheet, "write_bytes", write_or_fail)
    press("3", "Ctrl+A", "Del")
    settle()
    assert snapshot(folder) == before
    assert "5.xml" in window.messages.text
    assert "Nothing was changed" in window.messages.text


def test_split_and_convert_write_beside_the_dataset(folder, opened, window, qtbot, press, settle):
    opened(folder)
    press("Ctrl+Shift+E")
    qtbot.mouseClick(dialog_of(window).confirm, LEFT)
    qtbot.waitUntil(lambda: bool(window.findChild(Report)), timeout=PATIENCE)
    assert "train 8 (80%), val 1 (10%), test 1 (10%)" in dialog_of(window).summary.text()
    qtbot.mouseClick(dialog_of(window).follow, LEFT)
    settle()
    assert window.current.contents.figures.sides == {"train": 8, "val": 1, "test": 1}

    press("Ctrl+E")
    dialog = dialog_of(window)
    dialog.folder.setText(str(folder))
    qtbot.mouseClick(dialog.confirm, LEFT)
    assert "not empty" in dialog.complaint.text()
    dialog.folder.setText("as coco")
    dialog.target.setCurrentText("COCO")
    qtbot.mouseClick(dialog.confirm, LEFT)
    qtbot.waitUntil((folder.parent / "as coco").exists, timeout=PATIENCE)
    assert len(read_dataset(folder.parent / "as coco").samples) == 10


def test_coco_is_shown_but_not_edited(tmp_path, opened, window, press):
    write_image(tmp_path / "a.jpg")
    records = {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 1, "name": "<b>car"}]}
    records["annotations"] = [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9]}]
    workspace = opened(write(tmp_path / "labels.json", json.dumps(records)))
    assert workspace.contents.figures.classes == {"<b>car": 1}
    press("3", "Ctrl+A", "Del")
    assert "Convert them to Pascal VOC" in window.messages.text


def test_a_folder_that_is_no_dataset_says_why(tmp_path, opened):
    workspace = opened(tmp_path)
    assert "holds no images" in workspace.invitation.hint.text()
    assert not workspace.commands["convert"].isEnabled()
