import json
import os

import pytest

from converters.discover import read_dataset
from converters.layout import survey
from core.dataset import Annotation, Fault
from tests.converters.making import CAR, PERSON, boxes_of, labelled, messages, voc_xml, write, write_image


def touch(folder, *names):
    for name in names:
        write(folder / name, "")


@pytest.mark.parametrize(
    ("image", "label", "opened"),
    [
        ("a.b.c.JPG", "a.b.c.xml", ""),
        ("IMG_1.jpg", "img_1.XML", ""),
        ("a.jpg", "a.jpg.xml", ""),
        ("caf\u00e9.jpg", "cafe\u0301.xml", ""),
        ("VOC2007/JPEGImages/a.jpg", "VOC2007/Annotations/a.xml", ""),
        ("JPEGImages/a.jpg", "Annotations/a.xml", "JPEGImages"),
        ("JPEGImages/a.jpg", "Annotations/a.xml", "Annotations"),
        ("images/train/a.png", "labels/train/a.txt", "images/train"),
        ("train/images/a.png", "train/labels/a.txt", ""),
        ("photos/monday/a.jpg", "my labels/a.xml", ""),
    ],
)
def test_images_find_their_labels(tmp_path, image, label, opened):
    touch(tmp_path, image, label, "VOC2007/SegmentationClass/a.png")
    layout = survey(tmp_path / opened)
    assert (layout.labels, layout.clashes, layout.orphans) == ({tmp_path / image: tmp_path / label}, {}, [])


def test_equal_names_in_different_folders_stay_apart(tmp_path):
    touch(tmp_path, "x/1.jpg", "x/1.xml", "y/1.jpg", "y/2.jpg", "x/2.xml")
    layout = survey(tmp_path)
    assert (layout.labels, layout.orphans) == ({tmp_path / "x/1.jpg": tmp_path / "x/1.xml"}, [tmp_path / "x/2.xml"])
    assert layout.label_path(tmp_path / "y/1.jpg") == tmp_path / "y/1.xml"


def test_a_save_folder_mirrors_the_tree_and_still_reads_flat_files(tmp_path):
    touch(tmp_path, "in/x/1.jpg", "in/x/2.jpg", "in/y/2.jpg", "in/x/3.jpg", "in/y/3.jpg", "out/1.xml", "out/3.xml")
    layout = survey(tmp_path / "in", save_folder=tmp_path / "out")
    paths = [layout.label_path(tmp_path / "in" / name) for name in ("x/1.jpg", "x/2.jpg", "y/2.jpg")]
    assert paths == [tmp_path / "out" / name for name in ("1.xml", "x/2.xml", "y/2.xml")]
    assert {image.name for image in layout.clashes} == {"3.jpg"}


def test_nothing_is_passed_over_in_silence(tmp_path, monkeypatch):
    for name in "abc":
        labelled(tmp_path / f"{name}.jpg", CAR)
    for name in ("b.png", "d.jpg", "locked/f.jpg"):
        write_image(tmp_path / name)
    write(tmp_path / "d.txt", "0 0.5 0.5 0.1 0.1")
    write(tmp_path / "e.xml", voc_xml(CAR))
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    dataset = read_dataset(tmp_path)
    assert [sample.image.name for sample in dataset.samples] == ["a.jpg", "c.jpg"]
    found = {(problem.path.name, problem.kind) for problem in dataset.problems}
    assert found == {
        ("b.xml", Fault.SAME_NAME),
        ("e.xml", Fault.ORPHANED),
        ("d.txt", Fault.NOTE),
        ("locked", Fault.BROKEN),
    }


@pytest.mark.parametrize(
    ("folders", "files", "sides"),
    [
        (("train2017", "valid", "x-test-dev"), {}, ["train", "val", "test"]),
        (
            ("p", "p", "p"),
            {"ImageSets/Main/trainval.txt": "0\n1", "ImageSets/Main/val.txt": "1"},
            ["train", "val", None],
        ),
        (("p", "p", "p"), {"train.txt": "data\\p\\0.jpg\r\n", "valid.txt": "./1.jpg\n2.jpg"}, ["train", "val", "val"]),
        (("p", "q", "r"), {"data.yaml": "train: [/old/p, ../q]\nval: C:\\old\\r"}, ["train", "train", "val"]),
        (("p", "p", "p"), {"train.txt": "0.jpg\n1.jpg\n2.jpg"}, [None] * 3),
        (("p", "p", "p"), {"data.yaml": "train: p\nval: p"}, [None] * 3),
    ],
)
def test_a_dataset_s_own_split_is_read(tmp_path, folders, files, sides):
    for number, folder in enumerate(folders):
        labelled(tmp_path / folder / f"{number}.jpg", CAR)
    for name, text in files.items():
        write(tmp_path / name, text)
    samples = sorted(read_dataset(tmp_path).samples, key=lambda sample: sample.image.name)
    assert [sample.split for sample in samples] == sides


def coco(*annotations, names=("a.jpg",)):
    images = [{"id": index, "file_name": name, "width": 160, "height": 120} for index, name in enumerate(names, 1)]
    categories = [{"id": 18, "name": "car"}, {"id": 3, "name": "person"}]
    records = [{"image_id": 1, "category_id": 3, "bbox": [16, 24, 32, 72]} | change for change in annotations]
    return json.dumps({"images": images, "annotations": records, "categories": categories})


def test_a_coco_folder_is_read_from_its_instances_files(tmp_path):
    for side in ("train", "val"):
        write_image(tmp_path / f"{side}2017" / "a.jpg")
        write(tmp_path / "annotations" / f"person_keypoints_{side}2017.json", coco({}, {}, {}))
    write(tmp_path / "annotations/instances_train2017.json", coco({"iscrowd": 1}, names=["D:\\old\\a.jpg"]))
    write(tmp_path / "annotations/instances_val2017.json", coco({"image_id": "1", "category_id": 18}))
    dataset = read_dataset(tmp_path)
    assert (dataset.format, dataset.classes, dataset.problems) == ("coco", ("person", "car"), ())
    assert [(sample.image.parent.name, sample.split, sample.annotations) for sample in dataset.samples] == [
        ("train2017", "train", (Annotation("person", PERSON[1:], ignore=True),)),
        ("val2017", "val", (Annotation("car", PERSON[1:]),)),
    ]


@pytest.mark.parametrize("fault", [{"category_id": 9}, {"bbox": [1, 2, 3]}, {"bbox": [1, 2, None, 4]}, {"bbox": None}])
def test_a_bad_coco_record_costs_only_its_image(tmp_path, fault):
    for name in ("a.jpg", "b.jpg"):
        write_image(tmp_path / name)
    write(tmp_path / "labels.json", coco(fault, {"image_id": 2}, {"image_id": 7}, names=["a.jpg", "b.jpg", "gone.jpg"]))
    dataset = read_dataset(tmp_path)
    assert [(sample.image.name, boxes_of(sample)) for sample in dataset.samples] == [("b.jpg", [PERSON])]
    assert [problem.image.name for problem in dataset.problems if problem.error] == ["a.jpg"]
    assert "gone.jpg was not found" in messages(dataset)
    assert "does not list: 1" in messages(dataset)


def test_coco_with_its_answers_withheld_is_not_taken_for_background(tmp_path):
    image = write_image(tmp_path / "a.jpg")
    dataset = read_dataset(write(tmp_path / "x.json", coco().replace('"annotations": [], ', "")))
    assert (dataset.samples, dataset.unlabelled) == ((), (image,)) and "still to label" in messages(dataset)


def test_visdrone_pixels_with_a_thousands_separator_are_not_guessed(tmp_path):
    write_image(tmp_path / "a.jpg")
    write(tmp_path / "a.txt", "1.016;24;32;72;1;1;0;0\n")
    dataset = read_dataset(tmp_path)
    assert not dataset.samples and "line 1: 1.016 may be thousands" in messages(dataset)


def test_a_second_reading_shares_the_boxes_that_have_not_changed(tmp_path):
    for name in "ab":
        write_image(tmp_path / f"{name}.jpg")
        write(tmp_path / f"{name}.xml", voc_xml(PERSON))
    first = read_dataset(tmp_path).samples
    write(tmp_path / "b.xml", voc_xml(CAR))
    second = read_dataset(tmp_path, earlier={sample.image: sample for sample in first}).samples
    assert second[0] is first[0] and boxes_of(second[1]) == [CAR]
    assert second[1].image is first[1].image and second[1].label_file is first[1].label_file


def test_a_second_reading_follows_a_label_file_that_has_moved(tmp_path):
    labelled(tmp_path / "a.jpg", CAR)
    (first,) = read_dataset(tmp_path).samples
    (tmp_path / "Annotations").mkdir()
    moved = (tmp_path / "a.xml").rename(tmp_path / "Annotations" / "a.xml")
    assert read_dataset(tmp_path, earlier={first.image: first}).samples[0].label_file == moved


@pytest.mark.parametrize(
    "text", [coco({})[:-9], "[]", '{"images": 3, "categories": []}', '{"images": []}', "[" * 10**5]
)
def test_json_that_is_not_coco_is_named(tmp_path, text):
    (problem,) = read_dataset(write(tmp_path / "x.json", text)).problems
    assert (problem.path.name, problem.error) == ("x.json", True)


def test_cvat_shapes_become_boxes(tmp_path):
    write_image(tmp_path / "images" / "a.jpg")
    shapes = (
        '<box label="person" xtl="16" ytl="24" xbr="48" ybr="96"><attribute name="difficult">true</attribute></box>'
        '<polygon label="car" points="88,56;144,56;100,88"/><points label="car" points="1,1"/>'
        '<box label="car" xtl="100" ytl="44" xbr="132" ybr="100" rotation="90"/>'
    )
    write(tmp_path / "annotations.xml", f'<annotations><image name="a.jpg">{shapes}</image></annotations>')
    dataset = read_dataset(tmp_path)
    person, polygon, rotated = dataset.samples[0].annotations
    assert (dataset.format, person.difficult, polygon.box) == ("cvat", True, CAR[1:])
    assert rotated.box == pytest.approx(CAR[1:])
    assert "<points> shapes passed over" in messages(dataset)


def test_a_cvat_region_to_ignore_is_known_despite_stray_spaces(tmp_path):
    write_image(tmp_path / "images" / "a.jpg")
    shape = '<box label="ignore " xtl="16" ytl="24" xbr="48" ybr="96"/>'
    write(tmp_path / "annotations.xml", f'<annotations><image name="a.jpg">{shape}</image></annotations>')
    assert [item.ignore for item in read_dataset(tmp_path).samples[0].annotations] == [True]


def test_cvat_tracks_label_their_frames(tmp_path):
    for frame in (3, 4):
        write_image(tmp_path / f"frame_00000{frame}.PNG")
    boxes = [f'<box frame="{3 + gone}" outside="{gone}" xtl="88" ytl="56" xbr="144" ybr="88"/>' for gone in (0, 1)]
    path = write(tmp_path / "job.xml", f'<annotations><track label="car">{"".join(boxes)}</track></annotations>')
    assert [boxes_of(sample) for sample in read_dataset(path).samples] == [[CAR], []]


def test_visdrone_is_recognised_with_its_regions_to_ignore(tmp_path):
    write_image(tmp_path / "images" / "a.jpg")
    write(tmp_path / "annotations" / "a.txt", "88.0,56,56,32,1,4.0,0,1,\r\n0,0,9,9,0,0,0,0\r\n5,5,9,9,0,11,0,0\r\n")
    dataset = read_dataset(tmp_path)
    assert (dataset.format, len(dataset.classes)) == ("visdrone", 10)
    assert boxes_of(dataset.samples[0])[0] == CAR
    assert [item.ignore for item in dataset.samples[0].annotations] == [False, True, True]
