"""A full disk, a read-only folder, a lost drive and a second window, while labelling and converting."""

import pytest

from app.label import places
from app.label.editor import Editor
from app.label.sheet import TRASH, ChangedMeanwhile
from app.settings import Preferences
from converters.discover import read_dataset
from core.dataset import Annotation
from tests.converters.making import labelled, snapshot

CAR, NEW = ("car", 80, 50, 120, 70), ("car", 5, 5, 15, 15)


def add(editor, image, label="car"):
    editor.edit("Draw", {image: editor.sheet(image).labels.adding([Annotation(label, NEW[1:])])})


@pytest.mark.parametrize(("fault", "cause"), [("full_disk", "File too large"), ("read_only", "Permission denied")])
def test_an_edit_that_cannot_be_written_harms_nothing_and_is_saved_later(user, folder, request, fault, cause):
    folder.image("a", CAR), folder.image("b")
    before = folder.contents()
    with request.getfixturevalue(fault)(100 if fault == "full_disk" else folder.path):
        user.open(folder.path)
        user.draw(*NEW[1:])
        assert f"a.xml: cannot be written ({cause})" in user.banner.words.text()
        user.press("D")
        user.draw(*NEW[1:])
        assert user.space.footer.saved.text() == "Not saved" and folder.contents() == before
    user.answer("Try again")
    assert (folder.boxes("a"), folder.boxes("b")) == ([CAR, NEW], [NEW]) and not user.banner.isVisible()


def test_a_read_only_file_is_not_replaced(folder, read_only):
    image = folder.image("a", CAR)
    editor = Editor.open(folder.path)
    add(editor, image)
    with read_only(folder.xml("a")):
        assert [failure.cause for failure in editor.save()] == ["cannot be written (Permission denied)"]
    assert folder.boxes("a") == [CAR]


@pytest.mark.parametrize("mount_point", [False, True])
def test_edits_wait_for_a_drive_to_come_back_and_can_still_be_undone(user, folder, unplugged, mount_point):
    folder.image("a", CAR), folder.image("b")
    user.open(folder.path)
    user.draw(*NEW[1:])
    user.press("D")
    with unplugged(folder.path, mount_point):
        user.desk.editor.reread(folder.path / "a.png")  # As on turning back to it.
        user.draw(*NEW[1:])
        assert f"Not saved: {folder.path}: the folder can no longer be reached" in user.banner.words.text()
    user.answer("Try again")
    assert (folder.boxes("a"), folder.boxes("b")) == ([CAR, NEW], [NEW])
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (folder.boxes("a"), folder.boxes("b")) == ([CAR], None)


def test_labels_on_a_lost_drive_do_not_pass_for_images_to_do(user, folder, tmp_path, unplugged):
    images, saves = [folder.image(name) for name in "ab"], tmp_path / "drive"
    editor = Editor.open(folder.path, save_folder=saves)
    add(editor, images[0])
    assert editor.save() == []
    with unplugged(saves):
        assert "connect its drive" in str(editor.sheet(images[1]).fault)
        user.open(folder.path, save_dir=saves)
        assert "Is its drive connected?" in user.message


def test_two_windows_keep_both_versions_of_one_image(folder):
    shared, other = folder.image("a", CAR), folder.image("b")
    first, second = Editor.open(folder.path), Editor.open(folder.path)
    add(first, shared, "bus")
    add(second, shared, "van")
    add(second, other, "van")
    assert first.save() == []
    assert [type(failure) for failure in second.save()] == [ChangedMeanwhile]
    second.keep_mine(shared)
    assert second.save() == []
    assert [folder.boxes(name)[-1][0] for name in ("a", f"{TRASH}/a", "b")] == ["van", "bus", "van"]


def test_two_windows_that_each_add_a_yolo_class_swap_no_ids(folder):
    a, b, c = (folder.image(name) for name in "abc")
    (folder.path / "classes.txt").write_text("car\n")
    (folder.path / "c.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    first, second = Editor.open(folder.path), Editor.open(folder.path)
    add(first, a, "bus")
    add(second, b, "van")
    assert first.save() == second.save() == []
    assert first.sheet(b).labels.annotations[0].label == "van"
    add(first, c, "fox")
    assert first.save() == []
    dataset = read_dataset(folder.path)
    assert dataset.classes == ("car", "bus", "van", "fox")
    assert [sample.annotations[-1].label for sample in dataset.samples] == ["bus", "van", "fox"]


def test_two_windows_remember_each_others_save_folders(tmp_path):
    windows = Preferences(), Preferences()
    wanted = [places.Place(tmp_path / name, save_dir=tmp_path / f"{name} labels") for name in "abc"]
    for turn, place in enumerate(wanted):
        places.remember(windows[turn % 2], place)
        windows[turn % 2].save()
    assert [places.recall(Preferences(), place.folder) for place in wanted] == wanted


@pytest.fixture
def dataset(tmp_path):
    for number in range(10):
        labelled(tmp_path / "dataset" / f"{number}.jpg", CAR, pixels=number)
    return tmp_path / "dataset"


@pytest.mark.parametrize("command", [("convert", "--to", "coco"), ("split",)])
def test_an_export_that_cannot_be_written_leaves_nothing(farwatch, dataset, tmp_path, full_disk, read_only, command):
    out, before = tmp_path / "out", snapshot(tmp_path)
    for fault, cause in ((full_disk(2000), "File too large"), (read_only(tmp_path), "Permission denied")):
        with fault:
            outcome = farwatch(command[0], dataset, out, *command[1:])
        assert (outcome.status, outcome.err) == (1, f"farwatch: {out}: cannot be written ({cause})\n")
        assert snapshot(tmp_path) == before and list(tmp_path.iterdir()) == [dataset]


def test_a_read_only_dataset_is_checked_and_split(farwatch, dataset, tmp_path, read_only):
    with read_only(dataset):
        assert (farwatch("check", dataset).status, farwatch("split", dataset, tmp_path / "out").status) == (0, 0)
    assert len(read_dataset(tmp_path / "out").samples) == 10
