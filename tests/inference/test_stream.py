"""Motion mode on the situations in which gating by motion usually loses someone."""

import cv2
import numpy as np
import pytest

from core.boxes import as_boxes, iou, share_inside
from core.picture import Still
from footage.encode import write_video
from footage.video import Video
from inference.card import Card
from inference.model import Model
from inference.settings import Mode, Settings
from inference.stream import StreamDetector
from tests.support.stage import ground, people_at, with_walker

FPS = 5


@pytest.fixture
def watch(model, tmp_path):
    """Encodes the shots, each a picture and a box, and returns the people found at each box."""

    def run(shots, mode=Mode.MOTION, fps=FPS):
        write_video(tmp_path / "clip.mp4", (picture for picture, _ in shots), fps)
        detector = StreamDetector(model, Settings(mode))
        with Video(tmp_path / "clip.mp4") as video:
            run.found, run.modes = zip(
                *((detector.step(f, f.time), detector.mode) for f in video.frames()), strict=True
            )
        return [people_at(found, model, box) for found, (_, box) in zip(run.found, shots, strict=True)]

    return run


def track_ids(people):
    assert [len(each) for each in people] == [1] * len(people)
    return {int(each.tracks[0]) for each in people}


def test_someone_who_stops_and_stands_keeps_box_and_id(watch):
    empty = ground()
    shots = [with_walker(empty, 100 + 12 * min(step, 10), 200) for step in range(10 + 35 * FPS)]
    assert len(track_ids(watch([(empty, shots[0][1]), *shots])[1:])) == 1


def test_someone_who_never_moves_is_found_from_the_first_frame(watch):
    assert len(track_ids(watch([with_walker(ground(), 700, 300)] * 10))) == 1


def test_someone_who_leaves_leaves_no_ghost(watch):
    empty = ground()
    picture, box = with_walker(empty, 400, 300)
    assert [len(each) for each in watch([(picture, box)] * 3 + [(empty, box)] * 3)] == [1, 1, 1, 0, 0, 0]


def test_the_slowest_creeper_is_followed(watch):
    empty = ground()
    assert len(track_ids(watch([with_walker(empty, 300 + step // 2, 200) for step in range(45)]))) == 1


def test_someone_who_fills_the_frame_is_one_object(watch, model):
    empty = ground()
    shots = [with_walker(empty, 200 + 25 * step, 12, height=520) for step in range(5)]
    assert len(track_ids(watch([(empty, shots[0][1]), *shots])[1:])) == 1
    shown = watch.found[-1].above(model.card.confidence)
    assert (share_inside(as_boxes(shots[-1][1]), shown.boxes) > 0.1).sum() == 1  # No second box on head or chest.


def test_between_looks_a_box_follows_a_sudden_turn(watch):
    empty = ground()
    lefts = [*range(300, 333, 3), *range(327, 297, -3)]
    shots = [with_walker(empty, left, 200) for left in lefts]
    people = watch([(empty, shots[0][1]), *shots], fps=25)[1:]
    assert len(track_ids(people)) == 1
    assert np.ptp([each.boxes[0, [0, 2]].mean() - left for each, left in zip(people, lefts, strict=True)]) < 5


def test_between_looks_a_newcomer_is_found_at_once_and_a_leaver_dropped(watch):
    empty = ground()
    picture, box = with_walker(empty, 400, 300)
    shots = [(empty, box), (picture, box), (picture, box), (empty, box), (empty, box)]
    assert [len(each) for each in watch(shots, fps=25)] == [0, 1, 1, 0, 0]


def test_a_pan_becomes_tiled_and_ends_as_motion(watch):
    world, (x1, y1, x2, y2) = with_walker(ground(1200), 600, 250)
    offsets = [0, 0, 14, 28, 42, 56, 70, 84, 84, 84, 84]
    shots = [(world[:, shift : shift + 960], (x1 - shift, y1, x2 - shift, y2)) for shift in offsets]
    assert len(track_ids(watch(shots, Mode.AUTO))) == 1
    assert (watch.modes[1], watch.modes[7], watch.modes[-1]) == (Mode.MOTION, Mode.TILED, Mode.MOTION)


@pytest.mark.parametrize("light", [0.55, 1.3])
def test_a_sudden_change_of_light_loses_nobody(watch, light):
    shots = [with_walker(ground(), 100 + 10 * step, 200) for step in range(8)]
    shots[4:] = [((picture * light).clip(0, 255).astype(np.uint8), box) for picture, box in shots[4:]]
    assert len(track_ids(watch(shots))) == 1


def test_light_reveals_someone_who_stood_in_the_dark(watch):
    picture, box = with_walker(ground(), 500, 200)
    assert [len(each) for each in watch([(picture // 128, box)] * 3 + [(picture, box)] * 2)] == [0, 0, 0, 1, 1]


def test_a_quiet_picture_costs_a_small_share_of_its_pixels(model, monkeypatch):
    empty = ground(1280, 720)
    detector = StreamDetector(model, Settings())
    detector.step(Still(empty), 0)
    canvases, run = [], model.run
    monkeypatch.setattr(model, "run", lambda canvas: canvases.append(canvas.size) or run(canvas))
    for step in range(1, 21):
        detector.step(Still(with_walker(empty, 100 + 6 * step, 200)[0]), step / 10)
    assert 0 < sum(canvases) < 0.025 * 20 * empty.size


def test_the_picture_may_change_size(model):
    detector = StreamDetector(model, Settings())
    detector.step(Still(ground(320, 240)), 0)
    picture, box = with_walker(ground(), 800, 400)
    assert len(people_at(detector.step(Still(picture), 0.1), model, box)) == 1


class BrightBlobs:
    """Boxes every white thing exactly, so that any error is the follower's."""

    card = Card(("car",), "blobs")
    blank_canvas = Model.blank_canvas

    def run(self, canvas):
        blobs = cv2.connectedComponentsWithStats((canvas.min(axis=2) > 240).astype(np.uint8))[2][1:]
        return np.float32([*(blobs[:, :2] + blobs[:, 2:4] / 2).T, *blobs[:, 2:4].T, np.full(len(blobs), 0.9)])


@pytest.mark.parametrize(("width", "height", "speed"), [(6, 14, 1), (20, 10, 6), (60, 30, 6)])
def test_a_plain_object_with_no_pattern_to_match_keeps_box_and_id(width, height, speed):
    detector, ids = StreamDetector(BrightBlobs(), Settings()), set()
    for step in range(24):
        picture, left = ground(640, 352) // 2, 100 + speed * step
        picture[150 : 150 + height, left : left + width] = 255
        found = detector.step(Still(picture), step / 25).above(0.5)
        assert len(found) == 1 and iou(found.boxes, as_boxes([left, 150, left + width, 150 + height])) > 0.6
        ids.add(int(found.tracks[0]))
    assert len(ids) == 1
