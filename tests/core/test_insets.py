import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.insets import Follower, InsetPlan, magnified, moved_inside
from core.overlay import Mark, brightening
from core.picture import Still

SIZE = (1000, 1000)
boxes = st.builds(lambda x, y, w, h: (x, y, x + w, y + h), *[st.floats(0, 800)] * 2, *[st.floats(1, 100)] * 2)


def walker(track, height, moving=True):
    x = track * 150
    return Mark("person", 0.9, (x, 0, x + 5, height), track, ((x - 50 * moving, height), (x, height)))


def tracks(plan):
    return [inset and inset.mark.track for inset in plan.places]


@given(st.lists(st.tuples(boxes, st.floats(0, 3)), min_size=1, max_size=8))
def test_the_window_always_holds_the_box_and_stays_in_the_picture(steps):
    follower = Follower()
    for box, time in steps:
        window = np.array(moved_inside(follower.step(box, time), SIZE))
        assert (window[:2] <= np.add(box[:2], 1e-6)).all() and (window[2:] >= np.subtract(box[2:], 1e-6)).all()
        assert window.min() >= 0 and window.max() <= 1000 + 1e-6


def test_a_shaking_box_gives_a_steady_window():
    follower, shake = Follower(), np.random.default_rng(0).normal(0, 1.5, 200)
    lefts = [follower.step((100 + dx, 100, 108 + dx, 120), step / 25)[0] for step, dx in enumerate(shake)]
    assert np.diff(lefts).std() < np.diff(shake).std() / 4


def test_an_inset_is_cut_from_the_right_place():
    rgb = np.zeros((100, 100, 3), np.uint8)
    rgb[40:50, 60:70] = 255
    rows, columns = np.nonzero(magnified(Still(rgb), (55, 30, 85, 60), (120, 120))[..., 0] > 127)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (20, 59, 40, 79)


def test_the_smallest_movers_get_the_insets_and_keep_their_places():
    plan, crowd = InsetPlan(), [walker(1, 40), walker(2, 20), walker(3, 30), walker(4, 12, moving=False)]
    plan.resize(2)
    plan.step(crowd, 0, SIZE)
    assert tracks(plan) == [2, 3]
    plan.step([*crowd, walker(5, 10)], 0.5, SIZE)
    assert tracks(plan) == [2, 3]
    plan.step([*crowd, walker(5, 10)], 2.5, SIZE)
    assert tracks(plan) == [2, 5]


def test_a_pin_takes_an_inset_at_once_whatever_its_size():
    plan = InsetPlan()
    plan.resize(1)
    plan.step([walker(1, 20), walker(2, 900)], 0, SIZE)
    plan.step([walker(1, 20), walker(2, 900)], 0, SIZE, pinned={2})
    assert tracks(plan) == [2]


def test_an_inset_waits_briefly_for_a_hidden_track():
    plan = InsetPlan()
    plan.resize(1)
    plan.step([walker(1, 20)], 0, SIZE)
    plan.step([], 0.3, SIZE)
    assert tracks(plan) == [1] and not plan.places[0].in_sight
    plan.step([], 2, SIZE)
    assert tracks(plan) == [None]


@given(st.integers(0, 255))
def test_brightening_keeps_the_order_of_levels(level):
    table = brightening(np.full((9, 9, 3), level, np.uint8)).astype(int)
    assert (np.diff(table) >= 0).all() and table[255] == 255 and table[64] > 64
