"""The editing model, with no window."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from app.label.editor import Editor
from app.label.sheet import TRASH, ChangedMeanwhile
from converters.discover import read_dataset
from core.annotations import Labels
from core.dataset import Annotation
from core.errors import FileError, UserError

PERSON, CAR = ("person", 16.37, 24, 48, 96), ("car", 88, 56, 144, 88)


def add(editor, image, label="person", box=(1, 2, 9, 20)):
    editor.edit("Draw", {image: editor.sheet(image).labels.adding([Annotation(label, box)])})


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(["add", "remove", "verify", "delete", "undo", "redo"]), st.integers(0, 2))))
def test_the_disk_follows_every_step_and_undoing_all_restores_every_byte(steps):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        images = [folder / f"{index}.png" for index in range(3)]
        for image in images:
            Image.new("RGB", (40, 30)).save(image)
        box = "<bndbox><xmin>1.50</xmin><ymin>2</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
        (folder / "0.xml").write_text(f"<annotation><!--mine--><object><name>person</name>{box}</object></annotation>")
        before = {path: path.read_bytes() for path in folder.iterdir()}
        editor = Editor.open(folder)
        for kind, index in steps:
            image, labels = images[index], editor.sheet(images[index]).labels
            editor.sheet(images[0])
            if kind in ("undo", "redo"):
                getattr(editor, kind)()
            elif image in editor.deleted:
                continue
            elif kind == "delete":
                editor.delete_image(image)
            elif kind == "add":
                add(editor, image)
            else:
                editor.edit(kind, {image: labels.removing([0]) if kind == "remove" else replace(labels, verified=True)})
            assert editor.save() == []
        fresh = Editor.open(folder)
        assert set(fresh.layout.images) == set(images) - editor.deleted
        for image in fresh.layout.images:
            mine, theirs = editor.sheet(image).labels, fresh.sheet(image).labels
            assert (theirs.annotations, theirs.state) == (mine.annotations, mine.state)
        while editor.undo():
            assert editor.save() == []
        assert {path: path.read_bytes() for path in folder.iterdir() if path.is_file()} == before


def test_bulk_edits_are_one_step_and_undoing_a_delete_brings_back_unknown_fields(folder):
    images = [folder.image(name, PERSON, CAR) for name in "ab"]
    editor = Editor.open(folder.path)
    editor.relabel([(image, Annotation("car", CAR[1:])) for image in images], "van")
    editor.remove([(image, Annotation("person", PERSON[1:])) for image in images])
    editor.save()
    assert folder.boxes("a") == folder.boxes("b") == [("van", *CAR[1:])]
    editor.undo()
    editor.save()
    assert folder.boxes("b") == [PERSON, ("van", *CAR[1:])]
    assert folder.tree("b").findtext("object/note") == "person 16.37"


def test_a_stale_pick_changes_nothing(folder):
    images = [folder.image(name, CAR) for name in "ab"]
    editor = Editor.open(folder.path)
    folder.label("b", PERSON)
    with pytest.raises(ChangedMeanwhile):
        editor.remove([(image, Annotation("car", CAR[1:])) for image in images])
    assert not editor.has_unsaved


def test_undo_never_wipes_out_someone_elses_later_work(folder):
    image = folder.image("a", CAR)
    editor = Editor.open(folder.path)
    add(editor, image)
    editor.save()
    folder.label("a", PERSON)
    editor.undo()
    assert [type(failure) for failure in editor.save()] == [ChangedMeanwhile]
    editor.take_theirs(image)
    assert editor.undo() is None and editor.redo() is None and editor.save() == []
    assert folder.boxes("a") == [PERSON]


def test_a_file_that_someone_else_made_meanwhile_is_not_replaced(folder):
    image = folder.image("a")
    editor = Editor.open(folder.path)
    add(editor, image)
    folder.label("a", CAR)
    assert [type(failure) for failure in editor.save()] == [ChangedMeanwhile]
    assert folder.boxes("a") == [CAR]


def test_images_that_would_share_a_file_cannot_be_edited(folder):
    image = folder.image("a", CAR)
    shutil.copy(image, image.with_suffix(".bmp"))
    with pytest.raises(FileError, match="share"):
        add(Editor.open(folder.path), image)


def test_a_deleted_image_never_comes_back_over_a_new_one(folder):
    image = folder.image("a", CAR)
    editor = Editor.open(folder.path)
    editor.delete_image(image)
    folder.label("a", PERSON)
    with pytest.raises(FileError, match="taken this name"):
        editor.undo()
    assert folder.boxes("a") == [PERSON] and (folder.path / TRASH / "a.png").exists()


def test_a_new_class_shifts_no_id(folder):
    image = folder.image("a", PERSON, CAR)
    editor = Editor.open(folder.path)
    add(editor, image, "car")
    editor.save()
    assert not (folder.path / "classes.txt").exists()
    before = read_dataset(folder.path).classes
    add(editor, image, "bicycle")
    editor.save()
    assert read_dataset(folder.path).classes == (*before, "bicycle")


@pytest.fixture
def yolo(folder):
    folder.image("images/a"), folder.image("images/b")
    (folder.path / "labels").mkdir()
    (folder.path / "labels/a.txt").write_text("0 0.5 0.5 0.25 0.25\n1 0.1 0.1 0.1 0.1\n")
    (folder.path / "data.yaml").write_text("nc: 2\nnames: [person, car]\n")
    return folder.path


def rename(editor, old, new):
    editor.rename_class(old, new, editor.using(old)[0])
    assert editor.save() == []


def labels_in(path):
    dataset = read_dataset(path)
    return dataset.classes, [item.label for sample in dataset.samples for item in sample.annotations]


def test_renaming_and_merging_keep_yolo_ids(yolo):
    editor = Editor.open(yolo)
    rename(editor, "person", "walker")
    assert labels_in(yolo) == (("walker", "car"), ["walker", "car"])
    rename(editor, "car", "person")
    rename(editor, "walker", "person")
    assert labels_in(yolo) == (("walker", "person"), ["person", "person"])
    while editor.undo():
        editor.save()
    assert labels_in(yolo) == (("person", "car"), ["person", "car"])
    while editor.redo():
        editor.save()
    assert labels_in(yolo) == (("walker", "person"), ["person", "person"])


def test_an_id_with_no_name_is_not_handed_to_a_new_class(yolo):
    (yolo / "data.yaml").write_text("names: [person]\n")
    editor = Editor.open(yolo)
    assert "class 1 has no name" in str(editor.sheet(yolo / "images/a.png").fault)
    with pytest.raises(UserError, match="class list is complete"):
        add(editor, yolo / "images/b.png", "bus")


def test_a_yolo_folder_keeps_its_format_and_history_without_its_last_label_file(yolo):
    (yolo / "data.yaml").unlink()
    (yolo / "classes.txt").write_text("person\ncar\n")
    editor = Editor.open(yolo)
    editor.delete_image(yolo / "images/a.png")
    assert editor.continue_with(Editor.open(yolo)) and not editor.carries_marks


def test_a_class_file_settles_lists_that_disagree(yolo):
    (yolo / "classes.txt").write_text("car\nperson\n")
    assert Editor.open(yolo, class_file=yolo / "data.yaml").classes.names == ("person", "car")


def test_a_box_with_marks_from_an_export_can_be_relabelled(yolo):
    editor = Editor.open(yolo)
    editor.relabel([(yolo / "images/a.png", Annotation("person", (60, 45, 100, 75), difficult=True))], "car")
    assert editor.save() == [] and labels_in(yolo)[1] == ["car", "car"]


def test_an_empty_yolo_image_gets_an_empty_file(yolo):
    editor = Editor.open(yolo)
    editor.edit("Empty", {yolo / "images/b.png": Labels(checked=True)})
    editor.save()
    assert (yolo / "labels/b.txt").read_bytes() == b""
