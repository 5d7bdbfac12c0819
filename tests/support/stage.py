"""Made-up footage with a real walker in it, cut from the demo clip, for the shipped models to find."""

from functools import cache

import cv2
import numpy as np

from core.boxes import as_boxes, iou
from footage.video import Video
from resources import DEMO_CLIP

WALKER_FRAME, WALKER_BOX = 100, (326, 147, 353, 204)


@cache
def _walker():
    with Video(DEMO_CLIP) as video:
        return video.frame(WALKER_FRAME).crop(*WALKER_BOX).astype(np.float32)


def ground(width=960, height=544, seed=0):
    """Pale paving, with enough texture that a pan changes most of it."""
    coarse = np.random.default_rng(seed).normal(175, 22, (height // 24 + 1, width // 24 + 1, 1)).astype(np.float32)
    return np.dstack([cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)] * 3).clip(0, 255).astype("u1")


def with_walker(picture, x, y, height=57):
    """A copy with the walker's top left at x, y, and the walker's box."""
    width = round(height * 27 / 57)
    figure = cv2.resize(_walker(), (width, height), interpolation=cv2.INTER_AREA if height < 57 else cv2.INTER_CUBIC)
    opacity = (np.abs(figure - _walker()[0, -1]).max(axis=2, keepdims=True) / 25 - 1).clip(0, 1)
    result = picture.copy()
    patch = result[y : y + height, x : x + width]
    patch[:] = (figure * opacity + patch * (1 - opacity)).clip(0, 255)
    return result, (x, y, x + width, y + height)


def people_at(found, model, box):
    """The people shown by default that overlap a box well."""
    shown = found.above(model.card.confidence)
    return shown[(shown.classes == model.classes.index("person")) & (iou(shown.boxes, as_boxes(box))[:, 0] > 0.5)]
