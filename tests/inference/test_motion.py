import numpy as np
import pytest

from core.boxes import as_boxes, intersections
from core.picture import Still
from inference.motion import MotionFinder
from tests.support.stage import ground

EMPTY = ground(1920, 1080)
GRAIN = np.random.default_rng(0).normal(0, 3, (1090, 1920, 1)).astype(np.float32)


def noisy(picture, step, light=1.0):
    return Still((picture * np.float32(light) + GRAIN[step : step + 1080]).clip(0, 255).astype(np.uint8))


def test_noise_and_a_drift_of_light_are_not_motion():
    finder = MotionFinder()
    first, *rest = (finder.step(noisy(EMPTY, step, 1 - 0.02 * step), step / 10) for step in range(4))
    assert first.everywhere
    assert not any(motion.everywhere or len(motion.boxes) for motion in rest)


@pytest.mark.parametrize("x", [700, 701, 702])
def test_a_faint_figure_of_6_by_15_is_motion(x):
    finder, picture = MotionFinder(), EMPTY.copy()
    picture[501:516, x : x + 6] -= 25
    finder.step(noisy(EMPTY, 0), 0)
    motion = finder.step(noisy(picture, 1), 0.1)
    assert len(motion.boxes) == 1 and intersections(motion.boxes, as_boxes([x, 501, x + 6, 516])) > 45
