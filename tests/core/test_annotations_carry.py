import cv2
import numpy as np
import pytest

from core.annotations_carry import not_yet_boxed, paired, tracked
from core.dataset import Annotation


def scene(*boxes):
    """Dark figures on a textured ground that stays where it is."""
    ground = cv2.blur(np.random.default_rng(0).integers(60, 255, (300, 400, 3), np.uint8), (3, 3))
    for x1, y1, x2, y2 in boxes:
        cv2.ellipse(
            ground, ((x1 + x2) // 2, (y1 + y2) // 2), ((x2 - x1) // 3, (y2 - y1) // 2), 0, 0, 360, (20, 20, 60), -1
        )
    return ground


@pytest.mark.parametrize("box", [(100, 100, 106, 110), (0, 0, 12, 30), (100, 60, 220, 200)])
@pytest.mark.parametrize("shift", [(0, 0), (3, 0), (9, 12)])
def test_a_box_follows_its_object(box, shift):
    moved = tuple(np.add(box, shift * 2).tolist())
    (carried,) = tracked([Annotation("person", box, difficult=True)], scene(box), scene(moved))
    assert carried.box == pytest.approx(moved, abs=(box[3] - box[1]) / 48)
    assert (carried.label, carried.difficult) == ("person", True)


def test_regions_to_ignore_stay_and_boxes_off_the_picture_go():
    region, outside = Annotation("crowd", (100, 100, 120, 140), ignore=True), Annotation("car", (500, 0, 520, 20))
    assert tracked([region, outside], scene(region.box), scene((110, 100, 130, 140))) == [region]


def test_interpolation_pairs_by_class_and_place():
    first = [
        Annotation("person", (0, 0, 10, 20)),
        Annotation("person", (100, 0, 110, 20)),
        Annotation("car", (5, 0, 25, 10)),
    ]
    last = [
        Annotation("person", (120, 0, 130, 20)),
        Annotation("bus", (5, 0, 25, 10)),
        Annotation("person", (20, 8, 34, 32)),
    ]
    pairing = paired(first, last, 4)
    assert [one.box for one in pairing.at(0.25)] == [(5, 2, 16, 23), (105, 0, 115, 20)]
    assert pairing.unpaired == 2


def test_one_who_left_is_not_joined_to_one_who_came_far_away():
    stays = Annotation("person", (500, 0, 510, 20))
    pairing = paired(
        [stays, Annotation("person", (0, 0, 10, 20))], [stays, Annotation("person", (1900, 0, 1910, 20))], 3
    )
    assert pairing.at(0.5) == [stays]


def test_pairing_with_an_empty_frame():
    assert paired([], [Annotation("car", (0, 0, 9, 9))], 2).unpaired == 1


def test_boxes_already_there_are_not_added_again():
    old, new = Annotation("car", (0, 0, 20, 20)), Annotation("car", (15, 0, 35, 20))
    assert not_yet_boxed([old, new], [old]) == [new]
