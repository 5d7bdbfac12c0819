"""A picture as the detectors read it, so that a video frame need convert only the parts they look at."""

from functools import cached_property
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from core.boxes import Size

Pixels = NDArray[np.uint8]  # (height, width, 3) RGB, or (height, width) grey


class Picture(Protocol):
    """All sizes and positions are in pixels as displayed."""

    @property
    def size(self) -> Size: ...

    @property
    def rgb(self) -> Pixels: ...

    @property
    def grey(self) -> Pixels: ...

    def crop(self, x1: int, y1: int, x2: int, y2: int) -> Pixels:
        """RGB of a rectangle that lies inside the picture."""
        ...


class Still:
    """A Picture over an RGB array."""

    def __init__(self, rgb: Pixels) -> None:
        self.rgb = rgb
        self.size = (rgb.shape[1], rgb.shape[0])

    @cached_property
    def grey(self) -> Pixels:
        return np.asarray(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY), np.uint8)

    def crop(self, x1: int, y1: int, x2: int, y2: int) -> Pixels:
        return self.rgb[y1:y2, x1:x2]


def resized(pixels: Pixels, size: Size) -> Pixels:
    """Averaged when shrinking, so that small objects fade instead of flickering."""
    if size == (pixels.shape[1], pixels.shape[0]):
        return pixels
    method = cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)
