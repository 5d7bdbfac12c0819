from core.detections import NO_TRACK, Detections
from inference.tracking import Tracker


def person(x, y=100, score=0.9, height=30):
    return (x, y, x + height / 3, y + height), score


def follow(frames, fps=10):
    tracker = Tracker(confidence=0.4)
    steps = (Detections.of([box for box, _ in seen], [s for _, s in seen], [0] * len(seen)) for seen in frames)
    return [tracker.step(found, number / fps).tracks.tolist() for number, found in enumerate(steps)]


def test_people_who_cross_keep_their_ids():
    assert follow([[person(3 * n), person(90 - 3 * n, 102)] for n in range(30)]) == [[1, 2]] * 30


def test_a_small_runner_whose_boxes_never_overlap_is_one_track():
    assert follow([[person(12 * n)] for n in range(10)], fps=4) == [[1]] * 10


def test_weak_detections_continue_a_track_but_start_none():
    ids = follow([[person(2 * n, score=0.9 if n < 3 else 0.2), person(300, score=0.2)] for n in range(10)])
    assert ids == [[1, NO_TRACK]] * 10


def test_an_id_outlasts_a_short_hiding_but_not_a_long_one():
    walk = [[person(2 * n)] for n in range(80)]
    assert follow(walk[:15] + [[]] * 15 + walk[30:31])[-1] == [1]
    assert follow(walk[:15] + [[]] * 50 + walk[65:66])[-1] == [2]


def test_someone_elsewhere_is_someone_else():
    assert follow([[person(0)]] * 10 + [[person(200)]])[-1] == [2]


def test_frames_far_apart_still_follow_someone_standing():
    assert follow([[person(50)]] * 4, fps=0.1) == [[1]] * 4


def test_a_wary_tracker_gives_no_id_to_a_second_box_on_one_person():
    tracker, person, double, apart = Tracker(0.4, wary=True), (10, 10, 30, 60), (14, 5, 40, 62), (90, 10, 110, 60)
    tracker.step(Detections.of([person], [0.9], [0]), 0)
    found = tracker.step(Detections.of([person, double, apart], [0.9, 0.7, 0.7], [0, 0, 0]), 0.1)
    assert found.tracks.tolist() == [1, NO_TRACK, 2]
