import json

from tests.converters.making import CAR, PERSON, labelled, picture, write


def found(farwatch, folder):
    outcome = farwatch("check", folder, "--json")
    problems = json.loads(outcome.out)["problems"]
    return outcome.status, sorted((item["kind"], (item["image"] or "")[len(str(folder)) + 1 :]) for item in problems)


def test_a_sound_dataset_has_no_problems(tmp_path, farwatch):
    labelled(tmp_path / "a.jpg", PERSON, CAR, ("car", 0, 0, 4, 4))
    outcome = farwatch("check", tmp_path)
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.splitlines() == [
        "Pascal VOC: 1 labelled image, 3 boxes",
        "classes: car 2, person 1",
        "0 errors, 0 warnings",
    ]


def test_each_bad_box_is_a_warning_with_its_image(tmp_path, farwatch):
    labelled(tmp_path / "a.jpg", ("car", 5, 5, 5, 20), pixels=1)
    labelled(tmp_path / "b.jpg", ("car", 150, 5, 170, 20), pixels=2)
    labelled(tmp_path / "c.jpg", ("car", 5, 5, 7, 20), pixels=3)
    labelled(tmp_path / "d.jpg", CAR, PERSON, ("Car", *CAR[1:]), pixels=4)
    labelled(tmp_path / "e.jpg", CAR, pixels=4)
    kinds = [("classes", ""), ("duplicate", "d.jpg"), ("duplicate", "e.jpg"), ("off-image", "b.jpg")]
    assert found(farwatch, tmp_path) == (0, [*kinds, ("too-small", "c.jpg"), ("zero-area", "a.jpg")])


def test_an_image_that_breaks_after_a_check_is_found(tmp_path, farwatch):
    labelled(tmp_path / "a.jpg", CAR)
    path = labelled(tmp_path / "b.png", CAR, pixels=1)
    assert found(farwatch, tmp_path) == (0, [])
    whole = path.read_bytes()
    write(path, whole[:200] + bytes(len(whole) - 300) + whole[-100:])
    assert found(farwatch, tmp_path) == (1, [("broken", "b.png")])


def test_leaks_are_found_by_looks_and_by_clip(tmp_path, farwatch):
    labelled(tmp_path / "train/harbour.jpg", CAR, pixels=1)
    labelled(tmp_path / "val/copy.png", CAR, pixels=(picture(1, (320, 240)) * 0.8).astype("uint8"))
    labelled(tmp_path / "val/other.jpg", CAR, pixels=2)
    for frame, side in enumerate(["train", "train", "test"]):
        labelled(tmp_path / side / f"gate_frame_{frame}.jpg", CAR, pixels=10 + frame)
    assert found(farwatch, tmp_path) == (0, [("leak", "test/gate_frame_2.jpg"), ("leak", "val/copy.png")])


def test_a_damaged_cache_only_costs_time(tmp_path, farwatch, home):
    labelled(tmp_path / "a.jpg", CAR)
    write(home / "cache" / "fingerprints-1.sqlite", "not a database" * 99)
    assert found(farwatch, tmp_path) == (0, [])


def test_what_is_no_dataset_gets_one_line(tmp_path, farwatch):
    for path in (tmp_path, tmp_path / "missing", write(tmp_path / "a.zip", "x")):
        outcome = farwatch("check", path)
        assert (outcome.status, outcome.err.count("\n"), str(path) in outcome.err) == (1, 1, True)
