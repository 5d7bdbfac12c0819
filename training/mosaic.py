"""Training crops, each a patchwork of pieces like the canvases that inference packs."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from core.boxes import Boxes, Floats, Size, areas, as_boxes, centres, clipped, sides
from core.picture import Pixels, resized
from inference.card import PADDING_GREY
from training.batch import Batch
from training.degrade import degraded
from training.sources import IGNORED, Labelled, Labels, NativeScale, Piece

NARROWEST_CELL = 28
LARGEST_TILT = 8  # Degrees.
VISIBLE_TO_FIND = 0.5
VISIBLE_TO_IGNORE = 0.12


def make_batch(source: NativeScale, rng: Generator, count: int, side: int) -> Batch:
    pool = source.pool(rng)
    pixels = np.empty((count, side, side, 3), np.uint8)
    labels = []
    for canvas in pixels:
        backdrop = source.backdrop(rng, pool, side)
        canvas[:] = PADDING_GREY if backdrop is None else backdrop
        staged = source.staged(canvas, rng)
        boxes, classes = _in_view(*staged, (side, side)) if staged else _fill(canvas, source, rng, pool)
        if source.variety and rng.random() < 0.5:
            canvas[:] = cv2.flip(canvas, 1)
            boxes[:, [0, 2]] = side - boxes[:, [2, 0]]
        if rng.random() < 0.25 * source.variety:
            boxes, classes = _tilt(canvas, boxes, classes, rng.uniform(-LARGEST_TILT, LARGEST_TILT))
        if source.variety:
            canvas[:] = degraded(canvas, rng, source.variety)
        labels.append((boxes, classes))
    boxes, classes = _joined(labels)
    crops = np.repeat(np.arange(count), [len(ids) for _, ids in labels])
    wanted = classes != IGNORED
    return Batch(pixels, boxes[wanted], classes[wanted], crops[wanted], boxes[~wanted], crops[~wanted])


def _joined(labels: list[Labels]) -> Labels:
    return as_boxes(np.concatenate([boxes for boxes, _ in labels])), np.concatenate([ids for _, ids in labels])


def _fill(canvas: Pixels, source: NativeScale, rng: Generator, pool: list[int]) -> Labels:
    """Cut a cell for one piece from a corner of the free room, then fill the two rectangles left."""
    side = len(canvas)
    labels = [(as_boxes([]), np.zeros(0, np.int64))]
    free = [(0, 0, side, side)]
    while free:
        x, y, room_width, room_height = free.pop()
        piece = source.piece(rng, pool, (room_width, room_height), side)
        width = piece.size[0] if room_width - piece.size[0] >= NARROWEST_CELL else room_width
        height = piece.size[1] if room_height - piece.size[1] >= NARROWEST_CELL else room_height
        left, beside = (x, x + width) if rng.random() < 0.5 else (x + room_width - width, x)
        top, below = (y, y + height) if rng.random() < 0.5 else (y + room_height - height, y)
        if piece.image:
            boxes, classes = _paint(canvas[top : top + height, left : left + width], piece, piece.image, source, rng)
            labels.append((as_boxes(boxes + np.array([left, top] * 2)), classes))
        rest = [(beside, y, room_width - width, room_height), (left, below, width, room_height - height)]
        free += [room for room in rest if room[2] and room[3]]
    return _joined(labels)


def _paint(cell: Pixels, piece: Piece, labelled: Labelled, source: NativeScale, rng: Generator) -> Labels:
    image = source.pixels(labelled)
    room = np.array(cell.shape[1::-1])
    scale = np.array(piece.scale)
    whole = np.array(image.shape[1::-1])
    window = np.clip(np.rint(room / scale), 1, whole).astype(int)
    lowest, highest = np.zeros(2), whole - window
    if piece.focus is not None:
        lowest, highest = np.clip(piece.focus[0, 2:] - window, 0, highest), np.clip(piece.focus[0, :2], 0, highest)
    start = np.rint(lowest + rng.random(2) * (highest - lowest)).astype(int)
    shown = np.clip(np.rint(window * scale), 1, room).astype(int)
    offset = rng.integers(room - shown + 1)
    size = (int(shown[0]), int(shown[1]))
    patch = resized(image[start[1] : start[1] + window[1], start[0] : start[0] + window[0]], size)
    target = cell[offset[1] : offset[1] + size[1], offset[0] : offset[0] + size[0]]
    if piece.floating:
        opacity = _feathered(size)
        patch = np.asarray(cv2.blendLinear(patch, target, opacity, 1 - opacity), np.uint8)
    target[:] = patch

    boxes = as_boxes((labelled.boxes - np.tile(start, 2)) * np.tile(shown / window, 2))
    boxes, classes = _in_view(boxes, labelled.classes, size)
    classes[sides(boxes).max(axis=1) < source.smallest_object] = IGNORED
    return as_boxes(boxes + np.tile(offset, 2)), classes


def _in_view(boxes: Boxes, classes: NDArray[np.int64], size: Size) -> Labels:
    visible = clipped(boxes, size)
    share = areas(visible) / areas(boxes)
    # A large region to ignore stays one however little of it shows.
    kept = (share >= VISIBLE_TO_IGNORE) | ((classes == IGNORED) & (share > 0))
    return visible[kept], np.where(share >= VISIBLE_TO_FIND, classes, IGNORED)[kept]


def _tilt(canvas: Pixels, boxes: Boxes, classes: NDArray[np.int64], degrees: float) -> Labels:
    size = (len(canvas), len(canvas))
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    canvas[:] = cv2.warpAffine(canvas, turn, size, borderValue=(PADDING_GREY,) * 3)
    middles = centres(boxes) @ turn[:, :2].T + turn[:, 2]
    # Turning the ellipse inside each box keeps it tight; turning its corners would swell it.
    halves = np.sqrt(sides(boxes) ** 2 @ turn[:, :2].T ** 2) / 2
    return _in_view(as_boxes(np.hstack([middles - halves, middles + halves])), classes, size)


@lru_cache(512)
def _feathered(size: Size) -> Floats:
    """Opacity that fades at the edges, so that the model cannot learn that objects sit in sharp rectangles."""
    fade = max(1.0, min(size) / 12)
    across, down = (np.minimum(np.minimum(np.arange(n) + 1, np.arange(n)[::-1] + 1) / fade, 1) for n in size)
    return np.outer(down, across).astype(np.float32)
