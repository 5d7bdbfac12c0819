"""What cameras, weather and recorders do to a picture."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from core.picture import Pixels

LUMA = np.array([0.299, 0.587, 0.114])


def degraded(pixels: Pixels, rng: Generator, strength: float) -> Pixels:
    picture = cv2.LUT(cv2.transform(pixels, _colour_mix(rng, strength)), _tone_curve(rng, strength))
    if rng.random() < 0.25 * strength:
        picture = cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.4, 1.1))
    elif rng.random() < 0.15 * strength:  # Cameras sharpen too.
        picture = cv2.addWeighted(picture, 1.7, cv2.GaussianBlur(picture, (5, 5), 1), -0.7, 0)
    if rng.random() < 0.35 * strength:
        side = len(pixels)
        x, y = rng.integers(side, size=2)
        grain = _grain(side)[y : y + side, x : x + side]
        picture = cv2.addWeighted(picture, 1, grain, rng.uniform(1, 7), 0, dtype=cv2.CV_8U)
    if rng.random() < 0.4 * strength:
        _, stored = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))])
        return np.asarray(cv2.imdecode(stored, cv2.IMREAD_COLOR), np.uint8)
    return np.asarray(picture, np.uint8)


def _colour_mix(rng: Generator, strength: float) -> NDArray[np.float64]:
    """Saturation and a colour cast, or the grey of a night camera."""
    if rng.random() < 0.12 * strength:
        return np.tile(LUMA, (3, 1))
    saturation = 1 + rng.uniform(-0.5, 0.4) * strength
    cast = 1 + rng.uniform(-0.1, 0.1, (3, 1)) * strength
    return np.asarray((saturation * np.eye(3) + (1 - saturation) * LUMA) * cast)


def _tone_curve(rng: Generator, strength: float) -> Pixels:
    gamma, gain = np.exp(rng.uniform(-0.35, 0.35, 2) * strength)
    if rng.random() < 0.1 * strength:  # Night.
        gain *= rng.uniform(0.3, 0.7)
    haze = max(0.0, rng.uniform(-0.3, 0.2)) * strength
    levels = (np.arange(256) / 255) ** gamma * gain * (1 - haze) + haze * 0.7
    return np.asarray(np.rint(levels.clip(0, 1) * 255), np.uint8)


@cache
def _grain(side: int) -> NDArray[np.float32]:
    """Drawing noise costs more than the rest together, so crops take windows of one sheet."""
    return np.random.default_rng(0).standard_normal((2 * side, 2 * side, 3), np.float32)
