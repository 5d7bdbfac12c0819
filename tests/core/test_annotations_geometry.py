import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.annotations_geometry import (
    Edge,
    Hit,
    allowed_shift,
    drawn,
    fitted,
    hit_test,
    shifted,
    touched_by,
    with_edges_moved,
)
from core.boxes import as_boxes

SIZE = (200, 100)
CAR, TINY, NEIGHBOUR = (20, 20, 120, 80), (50, 40, 53, 48), (54, 40, 56, 46)
BOXES = as_boxes([CAR, TINY, NEIGHBOUR])
points = st.tuples(st.floats(-300, 300), st.floats(-300, 300))


@pytest.mark.parametrize(
    ("point", "zoom", "selected", "expected"),
    [
        ((150, 50), 1, None, None),
        ((100, 60), 1, None, Hit(0)),
        ((51, 44), 1, None, Hit(1)),
        ((51, 44), 1, 0, Hit(1)),  # a box inside the selected one can be reached
        ((46, 44), 1, None, Hit(1)),  # a near miss on a tiny box counts
        ((46, 44), 8, None, Hit(0)),  # but not once it is large on screen
        ((55, 44), 1, None, Hit(2)),
        ((50.5, 40.5), 1, 1, Hit(1)),  # all of the inside of a tiny box moves it
        ((45, 35), 1, 1, Hit(1, Edge.LEFT | Edge.TOP)),
        ((51, 54), 1, 1, Hit(1, Edge.BOTTOM)),
        ((118, 50), 1, 0, Hit(0, Edge.RIGHT)),
    ],
)
def test_pointing(point, zoom, selected, expected):
    assert hit_test(BOXES, point, zoom, selected) == expected


def test_nothing_is_hit_or_banded_without_boxes():
    assert hit_test(as_boxes([]), (1, 1), 1) is None
    assert touched_by(as_boxes([]), (0, 0, 9, 9)) == []


def test_a_band_takes_boxes_by_their_centres():
    assert touched_by(BOXES, (48, 38, 60, 50)) == [1, 2]


@given(points, points, st.booleans())
def test_a_drawn_box_is_whole_pixels_inside_the_picture(start, end, square):
    x1, y1, x2, y2 = box = drawn(start, end, SIZE, square)
    assert 0 <= x1 <= x2 <= SIZE[0] and 0 <= y1 <= y2 <= SIZE[1]
    assert all(corner == int(corner) for corner in box)
    assert not square or x2 - x1 == y2 - y1


@given(points)
def test_moving_keeps_sizes_and_stays_inside(shift):
    for box in (CAR, TINY):
        x1, y1, x2, y2 = shifted(box, allowed_shift([CAR, TINY], shift, SIZE))
        assert (x2 - x1, y2 - y1) == (box[2] - box[0], box[3] - box[1])
        assert x1 >= 0 and x2 <= SIZE[0] and y1 >= 0 and y2 <= SIZE[1]


@given(points, st.sampled_from(list(Edge)), st.sampled_from(list(Edge)))
def test_resizing_never_collapses_a_box_or_moves_other_edges(shift, one, other):
    box = with_edges_moved(TINY, one | other, shift, SIZE)
    assert 0 <= box[0] < box[2] <= SIZE[0] and 0 <= box[1] < box[3] <= SIZE[1]
    assert all(new == old for new, old, edge in zip(box, TINY, Edge, strict=True) if edge not in one | other)


def test_fractions_survive_a_nudge():
    assert shifted((16.37, 24.5, 48, 95.81), (1, 0)) == (17.37, 24.5, 49, 95.81)


def test_a_box_off_the_picture_can_come_back_but_go_no_further():
    box = (-6, 24, 30, 96)
    assert allowed_shift([box], (-1, 0), SIZE) == (0, 0)
    assert allowed_shift([box], (1, 0), SIZE) == (1, 0)
    assert with_edges_moved(box, Edge.LEFT, (1, 0), SIZE)[0] == -5


def test_fitting_cuts_or_drops():
    assert fitted((190, 90, 210, 110), SIZE) == (190, 90, 200, 100)
    assert fitted((200, 0, 210, 10), SIZE) is None
