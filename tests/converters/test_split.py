import hashlib
import shutil
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from converters.check import check_dataset
from converters.discover import read_dataset
from converters.split import assign_splits, split_dataset
from core.origin import Origin
from tests.converters.making import CAR, PERSON, labelled, picture, snapshot, voc_xml, write, write_image


def photos(folder, numbers, boxes=lambda number: [CAR], name="IMG_{:04}.jpg"):
    for number in numbers:
        labelled(folder / name.format(number), *boxes(number), pixels=picture(number, (48, 36)))


def frame_at(camera, time):
    """Someone walks round a spiral before a fixed camera, never standing in one place twice."""
    pixels, turn = picture(1000 + camera) // 2, time / 16
    x, y = (round(middle + (15 + time / 9) * along) for middle, along in ((74, np.cos(turn)), (52, np.sin(turn))))
    pixels[y : y + 12, x : x + 8] = 255
    return pixels, ("person", x, y, x + 8, y + 12)


def clip(folder, times, name="{:06}.jpg", camera=0):
    for time in times:
        pixels, box = frame_at(camera, time)
        labelled(folder / name.format(time), box, pixels=pixels)


def sides_of(folder, **options):
    samples = split_dataset(read_dataset(folder), **options).dataset.samples
    return {sample.image.relative_to(folder).as_posix(): sample.split for sample in samples}


def assert_ratio(sides, shares=(0.8, 0.1, 0.1)):
    counts = Counter(sides.values())
    assert [counts[side] / len(sides) for side in ("train", "val", "test")] == pytest.approx(shares, abs=0.03)


def sides_by(sides, key):
    found = defaultdict(set)
    for name, side in sides.items():
        found[key(name)].add(side)
    return found


def gaps(sides, time_of):
    timeline = sorted((time_of(name), side) for name, side in sides.items())
    return [after[0] - before[0] for before, after in pairwise(timeline) if before[1] != after[1]]


def test_photographs_are_dealt_by_the_seed_with_rare_classes_spread(tmp_path):
    rare = {7: "bus", 8: "bus", 9: "bus", 50: "tram"}
    photos(tmp_path, range(100), lambda number: [CAR, (rare.get(number, "car"), 1, 1, 9, 9)])
    splits = [sides_of(tmp_path, seed=seed, fresh=True) for seed in (0, 0, 1, 2)]
    assert splits[0] == splits[1] != splits[2]
    for sides in splits:
        assert Counter(sides.values()) == {"train": 80, "val": 10, "test": 10}
        assert {sides[f"IMG_{number:04}.jpg"] for number in (7, 8, 9)} == {"train", "val", "test"}
        assert sides["IMG_0050.jpg"] == "train"


def test_photographs_named_after_their_class_are_no_clips(tmp_path):
    for kind in range(10):
        photos(
            tmp_path,
            range(kind * 10, kind * 10 + 10),
            lambda number: [(f"c{number // 10}", 1, 1, 9, 9)],
            "abcdefghij"[kind] + "x_{}.jpg",
        )
    assert all(len(sides) == 3 for sides in sides_by(sides_of(tmp_path), lambda name: name[0]).values())


def test_copies_stay_together_whatever_their_names(tmp_path):
    for number in range(30):
        labelled(tmp_path / f"{number}-a{'x' * number}.jpg", CAR, pixels=number)
        labelled(
            tmp_path / f"{number}-b{'y' * number}.png", PERSON, pixels=picture(number, (200, 150))[2:, 3:] // 2 + 60
        )
    sides = sides_of(tmp_path)
    assert_ratio(sides)
    assert [len(found) for found in sides_by(sides, lambda name: name.split("-")[0]).values()] == [1] * 30


@pytest.mark.parametrize("name", ["cam{}_{{:06}}.jpg", "cam{}/{{}}.jpg", "{}_mp4-{{}}_jpg.rf.0a1b.jpg"])
@pytest.mark.parametrize("cameras", [1, 10])
def test_clips_stay_whole(tmp_path, name, cameras):
    for number, length in enumerate([5, 5, 3, 9, 4, 6, 2, 5, 7, 4]):
        clip(tmp_path, range(number * 30, number * 30 + length), name.format(number), number % cameras)
    sides = sides_of(tmp_path)
    assert len(sides) == 50
    assert_ratio(sides)
    assert [len(found) for found in sides_by(sides, lambda name: name.removeprefix("cam")[0]).values()] == [1] * 10


def test_frames_are_known_by_their_recorded_origin(tmp_path):
    for number in range(50):
        origin = Origin("a.mp4", f"clip {number % 10}", number, 0).as_comment()
        write(write_image(tmp_path / f"{number}.jpg", number, comment=origin).with_suffix(".xml"), voc_xml(CAR))
    assert [len(found) for found in sides_by(sides_of(tmp_path), lambda name: name[-5]).values()] == [1] * 10


@pytest.mark.parametrize("naming", ["numbers", "hashes", "clock"])
def test_one_clip_is_cut_into_blocks_with_gaps(tmp_path, naming):
    names = {
        "numbers": [f"{time}.jpg" for time in range(150)],
        "hashes": [f"{hashlib.sha1(bytes([time])).hexdigest()}.jpg" for time in range(150)],
        "clock": [f"gate 2024-05-01 12-{time // 60:02}-{time % 60:02}.jpg" for time in range(150)],
    }[naming]
    for time, name in enumerate(names):
        clip(tmp_path, [time], name)
    sides = sides_of(tmp_path)
    assert_ratio(sides)
    assert len(sides) > 130
    assert len(gaps(sides, names.index)) == 2
    assert min(gaps(sides, names.index)) > 5


@pytest.mark.parametrize("stages", [(range(60), range(130), range(260)), (range(0, 240, 4), range(240))])
def test_a_growing_clip_keeps_every_side(tmp_path, stages):
    before = {}
    for times in stages:
        clip(tmp_path, times)
        sides = sides_of(tmp_path)
        assert before.items() <= sides.items()
        assert_ratio(sides)
        assert min(gaps(sides, lambda name: int(name[:6]))) > 4
        assert sides_of(tmp_path) == sides
        before = sides


def test_sides_follow_a_dataset_that_is_copied_and_grows(tmp_path, farwatch, monkeypatch):
    def boxes(number):
        return [CAR, (f"kind {number % 13}", 1, 1, 9, 9)]

    def written(out):
        return {path.name: path.parent.name for path in (tmp_path / out).glob("images/*/*")}

    photos(tmp_path / "old", range(30), boxes)
    assert farwatch("split", tmp_path / "old", tmp_path / "1").status == 0
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    photos(tmp_path / "new", range(30, 100), boxes)
    farwatch("split", tmp_path / "new", tmp_path / "2")
    monkeypatch.setenv("FARWATCH_HOME", str(tmp_path / "another computer"))
    farwatch("split", tmp_path / "new", tmp_path / "3", "--previous", tmp_path / "1")
    assert written("1").items() < written("2").items() == written("3").items()
    assert_ratio(written("2"))


def test_a_new_copy_of_a_test_image_never_joins_train(tmp_path):
    photos(tmp_path, range(30))
    before = sides_of(tmp_path)
    for name in before:
        labelled(tmp_path / name.replace("IMG", "scan"), CAR, pixels=int(name[4:8]))
    assert all(len(found) == 1 for found in sides_by(sides_of(tmp_path), lambda name: name[-8:]).values())


def test_a_dataset_s_own_split_is_respected(tmp_path):
    photos(tmp_path / "train", range(20))
    photos(tmp_path / "test", range(20, 40))
    sides = sides_by(sides_of(tmp_path), lambda name: name.split("/")[0])
    assert sides == {"train": {"train", "val"}, "test": {"test"}}
    photos(tmp_path / "valid", range(40, 50))
    assert Counter(sides_of(tmp_path).values()) == {"train": 20, "val": 10, "test": 20}
    assert_ratio(sides_of(tmp_path, fresh=True))


@pytest.mark.parametrize("count", [1, 2, 3, 5, 10])
@pytest.mark.parametrize("make", [photos, clip])
def test_a_handful_of_images_can_be_trained_on(tmp_path, make, count):
    make(tmp_path, range(0, 10 * count, 10))
    counts = Counter(sample.split for sample in assign_splits(read_dataset(tmp_path)).samples)
    assert counts["train"] >= count / 3
    assert counts["val"] or count < 3


def test_identical_images_are_never_parted(tmp_path):
    for number in range(12):
        labelled(tmp_path / f"{number}.jpg", CAR)
    assert set(sides_of(tmp_path).values()) == {"train"}


@pytest.mark.parametrize(
    ("ratio", "shares"), [("70:20:10", (0.7, 0.2, 0.1)), ("0.9:0.1", (0.9, 0.1, 0)), ("1:0:0", (1, 0, 0))]
)
def test_the_command_writes_a_dataset_that_passes_its_own_check(tmp_path, farwatch, ratio, shares):
    clip(tmp_path / "in", range(70))
    photos(tmp_path / "in", range(10))
    write_image(tmp_path / "in/to-do.jpg")
    before = snapshot(tmp_path / "in")
    assert farwatch("split", tmp_path / "in", tmp_path / "out", "--ratio", ratio).status == 0
    sides = {path.name: path.parent.name for path in tmp_path.glob("out/images/*/*")}
    assert_ratio(sides, shares)
    result = check_dataset(read_dataset(tmp_path / "out"))
    assert (len(result.samples), result.problems, result.unlabelled) == (len(sides), (), ())
    assert snapshot(tmp_path / "in") == before


@pytest.mark.parametrize("ratio", ["8", "a:b:c", "0:1:1", "8:-1:1", "nan:1:1", "1:1:1:1"])
def test_a_bad_ratio_is_a_usage_error(tmp_path, farwatch, ratio):
    assert farwatch("split", tmp_path, tmp_path / "out", "--ratio", ratio).status == 2
