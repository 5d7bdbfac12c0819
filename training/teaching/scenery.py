"""What a fixed camera shows when nothing is passing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes
from core.picture import Pixels, Still
from inference.motion import MotionFinder

ALIKE = 0.8  # Of two patches' patterns: 1 if they are the same, and 0 if they are unrelated.


class Scenery:
    def __init__(self, views: Sequence[Pixels]) -> None:
        """The median of views from different times. Those of another size than the first are passed over."""
        stack = np.array([view for view in views if view.shape == views[0].shape])
        self.picture = Still(np.sort(stack, axis=0, kind="stable")[len(stack) // 2].copy())

    def changes(self, picture: Still) -> Boxes | None:
        """Where the picture differs, brightness aside. None if that may be anywhere, as when the camera has moved."""
        finder = MotionFinder()
        finder.step(self.picture, 0)
        motion = finder.step(picture, 0)
        return None if motion.everywhere and not len(motion.boxes) else motion.boxes

    def holds(self, picture: Still, boxes: Boxes) -> NDArray[np.bool_]:
        """Whether what each box shows is part of the scenery, in any light."""
        if picture.size != self.picture.size:
            return np.zeros(len(boxes), bool)
        corners = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).astype(int)
        patches = (np.s_[y1:y2, x1:x2] for x1, y1, x2, y2 in corners)
        return np.array([_likeness(picture.grey[patch], self.picture.grey[patch]) > ALIKE for patch in patches], bool)


def _likeness(first: Pixels, second: Pixels) -> float:
    """As in SSIM, on brightness relative to each patch's mean. The constant stands for noise."""
    one, other = ((patch - patch.mean()) / (patch.mean() + 16) for patch in (first, second))
    noise = 2 * 0.025**2
    return float((2 * (one * other).mean() + noise) / (one.var() + other.var() + noise))
