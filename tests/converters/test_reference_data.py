"""Files as other tools really wrote them."""

import json
from itertools import islice

import numpy as np
import pytest
from lxml import etree

from converters.choices import Images, Target
from converters.discover import read_dataset
from converters.export import write_dataset
from converters.split import assign_splits
from footage.video import Video
from tests.converters.making import boxes_of, labelled
from tests.converters.test_split import assert_ratio, gaps, sides_of


def assert_boxes(found, wanted):
    assert [box[0] for box in found] == [box[0] for box in wanted]
    assert np.allclose([box[1:] for box in found], [box[1:] for box in wanted], atol=0.01)


def test_every_label_case_gives_what_is_expected(shared, tmp_path, farwatch):
    expected = json.loads((shared / "cases/expected.json").read_bytes())
    for case, wanted in expected["labels"].items():
        folder, notes, out = shared / "cases/labels" / case, expected["label_notes"][case], tmp_path / case
        outcomes = farwatch("check", folder), farwatch("convert", folder, out, "--to", "voc")
        word = wanted["problem"] if isinstance(wanted, dict) else notes.get("warn", "")
        for outcome in outcomes:
            assert outcome.status == int(isinstance(wanted, dict)), case
            assert word.lower() in (outcome.out + outcome.err).replace(case, "").lower(), case
        if isinstance(wanted, dict):
            assert not out.exists()
            continue
        for sample in read_dataset(folder).samples:
            assert list(sample.size) == notes["display_size"], case
            assert_boxes(boxes_of(sample), wanted)
        for sample in read_dataset(out).samples:
            assert_boxes(boxes_of(sample), notes.get("export_boxes", wanted))
            for query, text in notes.get("must_survive_save", {}).items():
                assert etree.parse(sample.label_file).getroot().xpath(f"string({query})") == text


def test_groups_of_near_duplicates_stay_together(shared):
    groups = json.loads((shared / "cases/expected.json").read_bytes())["label_notes"]["split_near_duplicates"]["groups"]
    sides = sides_of(shared / "cases/labels/split_near_duplicates")
    assert sorted(tuple({sides[name] for name in names}) for names in groups.values()) == [
        ("test",),
        ("train",),
        ("val",),
    ]


@pytest.mark.parametrize("kind", ["voc", "yolo", "coco", "cvat"])
def test_four_formats_give_the_same_boxes_and_keep_them(shared, tmp_path, kind):
    def boxes(dataset):
        rows = [(f"{sample.image.name} {box[0]}", *box[1:]) for sample in dataset.samples for box in boxes_of(sample)]
        return sorted(rows)

    folder = shared / "data/formats/same_100_images"
    dataset, wanted = read_dataset(folder / kind), boxes(read_dataset(folder / "voc"))
    assert (dataset.format, len(wanted), dataset.problems) == (kind, 273, ())
    assert_boxes(boxes(dataset), wanted)
    for target in Target:
        write_dataset(dataset, tmp_path / target, target, Images.NONE)
        assert_boxes(boxes(read_dataset(tmp_path / target, folder / "images")), wanted)


@pytest.mark.parametrize(
    ("name", "kind", "images", "boxes", "val"),
    [
        ("voc2007", "voc", 3176, 11713, 0),
        ("visdrone", "visdrone", 344, 18327, 64),
        ("formats/roboflow_vehicles", "yolo", 32, 854, 8),
        ("formats/labelimg_bccd", "voc", 30, 439, 0),
    ],
)
def test_public_datasets_read_whole(shared, name, kind, images, boxes, val):
    dataset = read_dataset(shared / "data" / name)
    assert (dataset.format, len(dataset.samples), dataset.problems, dataset.unlabelled) == (kind, images, (), ())
    assert sum(len(sample.annotations) for sample in dataset.samples) == boxes
    assert sum(sample.split == "val" for sample in dataset.samples) == val


def test_numbered_photographs_are_not_taken_for_a_clip(shared):
    samples = assign_splits(read_dataset(shared / "data/formats/same_100_images/voc")).samples
    assert len(samples) == 100
    assert_ratio({sample.image: sample.split for sample in samples})


def test_real_footage_is_cut_in_time_whatever_the_frames_are_called(shared, tmp_path):
    names = [f"{time * 7919 % 1009:x}-shot{'abcdefg'[time % 7]}{time * 31 % 200}.jpg" for time in range(200)]
    with Video(shared / "data/pets2009/S2L1.avi") as video:
        for frame in islice(video.frames(), 200):
            for path in (tmp_path / "bare" / f"{frame.index}.jpg", tmp_path / "odd" / names[frame.index]):
                labelled(path, pixels=frame.rgb[::4, ::4].copy())
    for folder, time_of in (("bare", lambda name: int(name[:-4])), ("odd", names.index)):
        sides = sides_of(tmp_path / folder)
        assert_ratio(sides)
        assert len(gaps(sides, time_of)) == 2
        assert min(gaps(sides, time_of)) > 7
