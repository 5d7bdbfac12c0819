from dataclasses import replace

import pytest
import yaml

from converters.classfiles import find_classes
from converters.discover import read_dataset
from converters.documents import open_document
from converters.layout import survey
from core.dataset import Annotation
from core.errors import FileError
from tests.converters.making import CAR, PERSON, boxes_of, labelled, messages, write, write_image

ROW = "0 0.2 0.5 0.2 0.6"
POLYGON = "1 0.55 0.466667 0.9 0.466667 0.9 0.733333"


def make(folder, rows=ROW, **lists):
    write_image(folder / "images" / "a.jpg")
    write(folder / "labels" / "a.txt", rows)
    for name, text in (lists or {"classes_txt": "person\ncar\n"}).items():
        write(folder / name.replace("_", "."), text)
    return folder


@pytest.mark.parametrize(
    "rows",
    [
        "0 0,2 0,5 0,2 0,6",
        "0;0,2;0,5;0,2;0,6",
        "0,0.2,0.5,0.2,0.6",
        "0, 0.2, 0.5, 0.2, 0.6",
        "\ufeff\r\n0.0\t.2  5e-1 0.2 0.6 \r\n\r\n",
        f"{ROW} 0.93",
        f"{ROW} 0.1 0.1 2 0.3 0.3 0",
    ],
)
def test_rows_as_tools_save_them_read_alike(tmp_path, rows):
    assert boxes_of(read_dataset(make(tmp_path, rows)).samples[0]) == [PERSON]


def test_each_row_is_a_box_or_a_polygon(tmp_path):
    dataset = read_dataset(make(tmp_path, f"{ROW}\n{POLYGON}"))
    assert boxes_of(dataset.samples[0]) == [PERSON, CAR]
    assert "polygon" in messages(dataset)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2 0.2 0.5 0.2 0.6", "class 2 has no name"),
        ("-1 0.2 0.5 0.2 0.6", "whole number"),
        ("0 32 60 32 72", "pixels"),
        ("#REF! 0.2 0.5 0.2 0.6", "'#REF!' is not a number"),
        ("0 0.2 0.5", "four numbers"),
        ("person 0.2 0.5 0.2 0.6", "'person' is not a number"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, row, cause):
    dataset = read_dataset(make(tmp_path, f"{ROW}\n\n{row}"))
    assert not dataset.samples
    assert "a.txt: line 3" in messages(dataset)
    assert cause in messages(dataset)


def test_an_empty_file_is_a_background_and_a_missing_one_is_to_do(tmp_path):
    to_do = write_image(make(tmp_path, "") / "images" / "b.jpg")
    dataset = read_dataset(tmp_path)
    assert ([sample.annotations for sample in dataset.samples], dataset.unlabelled) == ([()], (to_do,))


@pytest.mark.parametrize(
    "lists",
    [
        {"data_yaml": "names: [no, 007]"},
        {"data_yaml": "names:\n  1: '007'\n  0: no"},
        {"obj_names": "no\r\n007\r\n\r\n"},
        {"classes_txt": "no", "data_yaml": "names: [no, 007]"},
    ],
)
def test_class_names_stay_text_and_in_order(tmp_path, lists):
    assert read_dataset(make(tmp_path, **lists)).classes == ("no", "007")


@pytest.mark.parametrize(
    ("lists", "cause"),
    [
        ({"classes_txt": "car\nperson", "data_yaml": "names: [person, car]"}, "disagree"),
        ({"notes_md": ""}, "no class names"),
        ({"data_yaml": "names: [a"}, "not valid YAML"),
    ],
)
def test_ids_are_never_guessed(tmp_path, lists, cause):
    with pytest.raises(FileError, match=cause):
        read_dataset(make(tmp_path, **lists))


def test_a_bad_class_list_does_not_stop_voc_and_is_not_overwritten(tmp_path):
    labelled(tmp_path / "a.jpg", CAR)
    path = write(tmp_path / "classes.txt", "汽车".encode("gbk"))
    dataset = read_dataset(tmp_path)
    assert (dataset.classes, "encoding" in messages(dataset)) == (("car",), True)
    classes = find_classes(survey(tmp_path))
    classes.add("bus")
    with pytest.raises(FileError):
        classes.save()
    assert path.read_bytes() == "汽车".encode("gbk")


@pytest.mark.parametrize("names", [" [person, car]", "\n  0: person\n  1: car", "\n- person\n- car"])
def test_every_list_is_saved_and_no_id_shifts(tmp_path, names):
    make(tmp_path, classes_txt="person\ncar", data_yaml=f"# ours\nnc: 2\nnames:{names}\nval: images\n")
    classes = find_classes(survey(tmp_path))
    assert classes.add("bus: red") == 2
    classes.rename("person", "walker")
    classes.rename("car", "bus: red")
    classes.save()
    wanted, text = ["walker", "car", "bus: red"], (tmp_path / "data.yaml").read_text()
    assert (tmp_path / "classes.txt").read_text().splitlines() == wanted
    assert (yaml.safe_load(text), text[:6]) == ({"nc": 3, "names": wanted, "val": "images"}, "# ours")


def test_a_list_changed_by_someone_else_is_not_overwritten(tmp_path):
    classes = find_classes(survey(make(tmp_path)))
    classes.add("bus")
    write(tmp_path / "classes.txt", "person\ncar\nvan")
    with pytest.raises(FileError, match="someone else"):
        classes.save()


def test_an_edit_keeps_the_rows_it_does_not_move(tmp_path):
    layout = survey(make(tmp_path, f"{ROW}\n{POLYGON}"))
    document = open_document(layout, layout.images[0], find_classes(layout))
    person, car = document.annotations
    saved = document.render([person, replace(car, label="person"), Annotation("bus", (0, 0, 80, 60))])
    assert saved.decode().splitlines() == [ROW, f"0{POLYGON[1:]}", "2 0.250000 0.250000 0.500000 0.500000"]


def test_the_user_may_say_which_list_is_meant(tmp_path):
    make(tmp_path, obj_names="person\ncar", coco_names="car\nperson\nbus")
    assert read_dataset(tmp_path, class_file=tmp_path / "obj.names").classes == ("person", "car")


def test_a_yaml_file_leads_to_its_dataset(tmp_path):
    make(tmp_path / "data", notes_md="")
    path = write(tmp_path / "configs" / "yard.yaml", "path: ../data\nnames: [person]")
    assert boxes_of(read_dataset(path).samples[0]) == [PERSON]
