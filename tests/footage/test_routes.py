import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from footage.routes import Routes

NOTCHED = np.array([(0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.5, 0.4), (0.2, 0.8)], np.float32)


def routes(*ways):
    return Routes([np.array(way, "<f4").tobytes() for way in ways])


def test_no_routes():
    assert len(routes().enter(NOTCHED)) == len(routes().cross(NOTCHED)) == 0


def test_a_line_is_crossed_only_between_its_ends_and_not_by_the_step_between_routes():
    ways = routes([(0.1, 0.5), (0.9, 0.5)], [(0.1, 0.9), (0.9, 0.9)], [(0.1, 0.5)], [(0.9, 0.5)])
    assert ways.cross(np.array([(0.5, 0.2), (0.5, 0.8)])).tolist() == [True, False, False, False]


@given(st.integers(0, 10_000))
def test_polygons_agree_with_walking_the_route(seed):
    corners = np.random.default_rng(seed).uniform(0.1, 0.9, (seed % 3 + 1, 2))
    walked = np.concatenate(
        [np.linspace(*ends, 200) for ends in zip(corners, [*corners[1:], corners[-1]], strict=True)]
    )
    depths = np.array([cv2.pointPolygonTest(NOTCHED, tuple(point), measureDist=True) for point in walked.tolist()])
    if min(abs(depths.min()), abs(depths.max())) > 0.005:
        assert routes(corners).enter(NOTCHED)[0] == (depths.max() > 0)
        assert routes(corners).keep_within(NOTCHED)[0] == (depths.min() > 0)
