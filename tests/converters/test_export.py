import json

import pytest
import yaml
from pycocotools.coco import COCO

from converters.choices import Target
from converters.discover import read_dataset
from converters.export import write_dataset
from tests.converters.making import CAR, PERSON, boxes_of, labelled, snapshot, write, write_image


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "in"
    marked = (*PERSON, "<difficult>1</difficult>"), (*CAR, "<ignore>1</ignore>"), ("ignore", 0, 0, 9, 9)
    labelled(folder / "train" / "a.b.jpg", *marked, ("véhicule: a &amp; b", 1.5, 2.25, 30, 40, "<model>m</model>"))
    labelled(folder / "train" / "empty.png", pixels=1)
    labelled(folder / "val" / "c.jpg", CAR, pixels=2)
    write(folder / "classes.txt", "person\nunused\ncar\n")
    return folder


def content(dataset):
    return dataset.classes, {item.image.name: (item.split, set(item.annotations)) for item in dataset.samples}


@pytest.mark.parametrize("first", Target)
@pytest.mark.parametrize("second", Target)
def test_round_trips_keep_everything(source, tmp_path, first, second):
    before, original = snapshot(source), read_dataset(source)
    write_dataset(original, tmp_path / "1", first)
    write_dataset(read_dataset(tmp_path / "1"), tmp_path / "2", second)
    result = read_dataset(tmp_path / "2")
    assert (result.format, result.problems) == (second, ())
    assert content(result) == content(original)
    assert snapshot(source) == before


def test_yolo_is_laid_out_as_trainers_expect(source, tmp_path, farwatch):
    write_image(source / "to-do.jpg")
    outcome = farwatch("convert", source, tmp_path / "out", "--to", "yolo")
    assert outcome.status == 0
    description = yaml.safe_load((tmp_path / "out/data.yaml").read_text("utf-8"))
    names = ["person", "unused", "car", "véhicule: a & b"]
    assert description == {"train": "images/train", "val": "images/val", "nc": 4, "names": names}
    assert (tmp_path / "out/labels/val/c.txt").read_text() == "2 0.725000 0.600000 0.350000 0.266667\n"
    assert (tmp_path / "out/labels/train/empty.txt").read_text() == ""
    assert (tmp_path / "out/images/val/c.jpg").read_bytes() == (source / "val/c.jpg").read_bytes()
    counts = {line.split()[1]: line.split()[-1] for line in outcome.err.splitlines() if line.startswith("warning")}
    assert counts == {"images": "1", "regions": "2", "difficult": "1", "model-labelled": "1"}


def test_pycocotools_loads_our_coco(source, tmp_path):
    write_dataset(read_dataset(source), tmp_path / "out", Target.COCO)
    coco = COCO(tmp_path / "out/annotations/instances_train.json")
    (crowd,) = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(catNms=["car"]), iscrowd=True))
    assert (len(coco.imgs), crowd["bbox"], crowd["area"]) == (2, [88, 56, 56, 32], 56 * 32)


@pytest.mark.parametrize("target", Target)
def test_boxes_are_clipped_or_dropped_and_counted(tmp_path, target):
    labelled(tmp_path / "in/a.jpg", ("car", -6, 24, 171, 96), ("car", 5, 5, 5, 9), ("car", 200, 5, 220, 9))
    written = write_dataset(read_dataset(tmp_path / "in"), tmp_path / "out", target)
    assert boxes_of(read_dataset(tmp_path / "out").samples[0]) == [("car", 0, 24, 160, 96)]
    assert (written.boxes, list(written.changes.values())) == (1, [1, 1, 1])


@pytest.mark.parametrize("target", Target)
def test_images_of_one_name_do_not_overwrite_each_other(tmp_path, target):
    labelled(tmp_path / "in/gate/1.jpg", CAR)
    labelled(tmp_path / "in/yard/1.jpg", PERSON, pixels=1)
    write_dataset(read_dataset(tmp_path / "in"), tmp_path / "out", target)
    samples = read_dataset(tmp_path / "out").samples
    assert [(item.image.parts[-2:], boxes_of(item)) for item in samples] == [
        (("gate", "1.jpg"), [CAR]),
        (("yard", "1.jpg"), [PERSON]),
    ]


def test_an_existing_output_is_never_replaced(source, tmp_path, farwatch):
    write(tmp_path / "out/mine.txt", "mine")
    for arguments in (["convert", source, tmp_path / "out", "--to", "voc"], ["split", source, tmp_path / "out"]):
        outcome = farwatch(*arguments)
        assert (outcome.status, "not empty" in outcome.err) == (1, True)
    assert list(snapshot(tmp_path / "out").values()) == [b"mine"]


def test_a_failed_export_leaves_nothing(source, tmp_path):
    dataset = read_dataset(source)
    (source / "val/c.jpg").unlink()
    with pytest.raises(FileNotFoundError, match=r"c\.jpg"):
        write_dataset(dataset, tmp_path / "out", Target.YOLO)
    assert list(tmp_path.iterdir()) == [source]


def test_an_output_inside_its_source_is_no_part_of_it(source):
    original = read_dataset(source)
    (source / "out").mkdir()
    write_dataset(original, source / "out", Target.VOC)
    assert read_dataset(source) == original
    assert content(read_dataset(source / "out")) == content(original)


def test_a_bad_file_is_a_warning_unless_strict(source, tmp_path, farwatch):
    write(source / "val/c.xml", "<annotation>")
    assert farwatch("convert", source, tmp_path / "out", "--to", "coco", "--strict").status == 1
    outcome = farwatch("convert", source, tmp_path / "out", "--to", "coco")
    assert (outcome.status, "c.xml" in outcome.err) == (0, True)
    assert len(json.loads((tmp_path / "out/annotations/instances_default.json").read_text())["images"]) == 2


def test_images_can_lie_elsewhere(tmp_path, farwatch):
    labelled(tmp_path / "in/a.jpg", CAR)
    write_image(tmp_path / "far/away/a.jpg")
    (tmp_path / "in/a.jpg").unlink()
    arguments = "convert", tmp_path / "in", tmp_path / "out", "--to", "yolo"
    assert "--images" in farwatch(*arguments).err
    assert farwatch(*arguments, "--images", tmp_path / "far").status == 0


@pytest.mark.parametrize("target", Target)
def test_images_of_one_name_keep_their_sides(tmp_path, target):
    labelled(tmp_path / "in/train/1.jpg", CAR)
    labelled(tmp_path / "in/val/1.jpg", PERSON, pixels=1)
    write_dataset(read_dataset(tmp_path / "in"), tmp_path / "out", target)
    dataset = read_dataset(tmp_path / "out")
    assert [(item.split, boxes_of(item)) for item in dataset.samples] == [("train", [CAR]), ("val", [PERSON])]
    assert not dataset.problems
