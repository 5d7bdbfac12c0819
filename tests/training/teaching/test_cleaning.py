import numpy as np
import pytest

from core.boxes import as_boxes
from core.detections import Detections
from training.teaching.cleaning import Look, clean

EVERYTHING = as_boxes([0, 0, 1000, 1000])
PARKED = [500, 500, 560, 530]


def walker(step):
    return [100 + 4 * step, 100, 112 + 4 * step, 130]


def look(time, passing=(), still=(), changes=(), viewed=EVERYTHING):
    """Each sighting is a box, a score and a class."""
    rows = [*passing, *still]
    found = Detections.of(*zip(*rows, strict=True)) if rows else Detections.empty()
    changed = as_boxes([*(row[0] for row in passing), *changes])
    return Look(time, found, np.arange(len(rows)) >= len(passing), as_boxes(viewed), changed)


def burst(start=0, **more):
    return [look(start + 0.1 * step, [(walker(step), 0.9, 0)], **more) for step in range(3)]


def test_a_miss_inside_a_track_is_filled_in():
    looks = [look(0, [(walker(0), 0.9, 0)]), look(0.1), look(0.2, [(walker(2), 0.9, 0)])]
    assert [each.objects.boxes.tolist() for each in clean([looks], [])] == [[walker(step)] for step in range(3)]


def test_a_track_lends_its_score_and_class_to_a_weak_look():
    looks = burst()
    looks[2] = look(0.2, [(walker(2), 0.3, 0)])
    assert clean([looks], [])[2].objects.boxes.tolist() == [walker(2)]
    looks = [look(0.1 * step, [(PARKED, 0.9, label)]) for step, label in enumerate([1, 2, 1])]
    assert [each.objects.classes.tolist() for each in clean([looks], [])] == [[1]] * 3


def test_what_is_seen_only_once_is_ignored():
    cleaned = clean([[look(0), look(0.1, [(walker(1), 0.8, 0)]), look(0.2)]], [])
    assert [(len(each.objects), len(each.ignored)) for each in cleaned] == [(0, 0), (0, 1), (0, 0)]


def test_a_car_that_outruns_its_track_is_kept():
    looks = [look(0.1 * step, [([200 * step, 50, 200 * step + 40, 70], 0.95, 1)]) for step in range(3)]
    assert [(len(each.objects), len(each.ignored)) for each in clean([looks], [])] == [(1, 0)] * 3


@pytest.mark.parametrize(
    ("score", "apart", "objects", "ignored"), [(0.95, 60, 2, 0), (0.6, 60, 1, 1), (0.45, 60, 1, 0), (0.45, 5, 1, 1)]
)
def test_what_stays_is_judged_by_all_its_looks(score, apart, objects, ignored):
    bursts = [burst(start, still=[(PARKED, score, 1)]) for start in (0, apart)]
    assert {(len(each.objects), len(each.ignored)) for each in clean(bursts, [])} == {(objects, ignored)}


def test_a_post_that_is_now_and_then_a_person_is_background():
    bursts = [burst(0, still=[(PARKED, 0.99, 0)]), burst(20), burst(40), burst(60)]
    assert {(len(each.objects), len(each.ignored)) for each in clean(bursts, [])} == {(1, 0)}


def test_a_parked_car_is_labelled_where_the_teacher_did_not_look_until_it_leaves():
    scenery = [look(0, still=[(PARKED, 0.9, 1)])]
    bursts = [burst(0, viewed=[0, 0, 200, 200]), burst(60, changes=[PARKED])]
    assert [PARKED in each.objects.boxes.tolist() for each in clean(bursts, scenery)] == [True] * 3 + [False] * 3


def test_unexplained_motion_is_ignored_unless_it_is_always_there():
    bush, missed, speck = [700, 700, 730, 730], [300, 300, 312, 328], [50, 50, 53, 53]
    bursts = [burst(0, changes=[bush, missed, speck]), *(burst(start, changes=[bush]) for start in (9, 18, 27))]
    assert [each.ignored.tolist() for each in clean(bursts, [])] == [[missed]] * 3 + [[]] * 9
