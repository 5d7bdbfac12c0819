"""Objects cut from their pictures along their outlines, so that they can be stood on any ground."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from core.boxes import Floats, as_boxes, clipped, grown, share_inside, sides
from core.images import load_image
from core.picture import Pixels, resized
from footage.video import Video
from training.sources import IGNORED, Labelled
from training.starter.snapshots import CLASSES

CLUTTER = len(CLASSES)  # Pasted just as objects are, so that being pasted tells the model nothing.
PERSON = CLASSES.index("person")
SHORTEST, CUT_AT = 32, 110  # Longer sides, in pixels.
FILL = (0.33, 0.8)  # The share of its box that a believable outline covers.


@dataclass(frozen=True)
class Cutout:
    pixels: Pixels  # RGBA, with the colours already multiplied by the opacity.
    label: int
    overhead: bool = False  # Seen from straight above, so it may face any way.


def from_snapshots(images: Sequence[Labelled]) -> Iterator[Cutout]:
    """GrabCut on every whole, unobstructed object, and on the middle of each picture that has none."""
    cv2.setRNGSeed(0)
    for image in images:
        if len(image.boxes):
            chosen = _worth_cutting(image)
            boxes, labels = image.boxes[chosen], image.classes[chosen].tolist()
        else:
            boxes, labels = as_boxes(np.tile(image.sample.size, 2) * [0.15, 0.12, 0.85, 0.88]), [CLUTTER]
        for box, label in zip(boxes, labels, strict=True):
            if (pixels := _outlined(load_image(image.sample.image), box, label)) is not None:
                yield Cutout(pixels, label)


def _worth_cutting(image: Labelled) -> NDArray[np.bool_]:
    boxes, (width, height) = image.boxes, sides(image.boxes).T
    people = image.classes == PERSON
    alone = share_inside(boxes, boxes).sum(axis=1) < np.where(people, 1.45, 1.25)
    clear = np.hstack([boxes[:, :2], np.array(image.sample.size) - boxes[:, 2:]]) > 1  # Of the picture's four edges.
    inside = clear.all(axis=1)
    standing = (height > 2.1 * width) & (inside | (clear[:, [0, 2]].all(axis=1) & (height > 2.8 * width)))
    large = np.maximum(width, height) >= SHORTEST
    return np.asarray(alone & np.where(people, standing, inside) & large & (image.classes != IGNORED))


def _outlined(picture: Pixels, box: Floats, label: int) -> Pixels | None:
    extent = sides(box[None])[0]
    x1, y1, x2, y2 = clipped(grown(box[None], extent.max() / 8), picture.shape[1::-1]).astype(int)[0].tolist()
    scale = CUT_AT / float(extent.max())
    view = np.ascontiguousarray(resized(picture[y1:y2, x1:x2], (round((x2 - x1) * scale), round((y2 - y1) * scale))))
    left, top, right, bottom = np.rint((box - [x1, y1, x1, y1]) * scale).astype(int).tolist()
    middle, width, height = ((left + right) // 2, (top + bottom) // 2), right - left, bottom - top
    marks = np.full(view.shape[:2], cv2.GC_BGD, np.uint8)
    marks[top:bottom, left:right] = cv2.GC_PR_BGD
    cv2.ellipse(marks, middle, (int(width * 0.42), height // 2), 0, 0, 360, cv2.GC_PR_FGD, cv2.FILLED)
    # A person's head, top and trousers differ in colour, and each must be known as theirs.
    first, last = (top + height // 12, top + height * 2 // 3) if label == PERSON else (middle[1] - 3, middle[1] + 3)
    marks[first:last, middle[0] - width // 14 : middle[0] + width // 14 + 1] = cv2.GC_FGD
    cv2.grabCut(view, marks, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    _, parts = cv2.connectedComponents(marks & 1)
    mask = (parts == parts[middle[::-1]]).astype(np.uint8)
    _, _, outline_width, outline_height = cv2.boundingRect(mask)
    complete = outline_height > 0.88 * height and outline_width > 0.65 * width
    believable = complete and FILL[0] < mask.sum() / (width * height) < FILL[1]
    return with_opacity(view, mask) if believable or label == CLUTTER else None


def from_overhead_clip(path: Path) -> Iterator[Cutout]:
    """The cars that cross a plain, empty car park, told from the ground by their brightness and colour."""
    with Video(path) as video:
        frames = [resized(frame.rgb, (video.size[0] // 2, video.size[1] // 2)) for frame in video.frames()]
    ground = np.median(frames[::10], axis=0)
    for frame in frames:
        exposure = np.median(frame / ground)
        # Shadows only darken, and the outline closes over dark windows.
        stands_out = ((frame - ground * exposure).max(axis=2) > 25).astype(np.uint8)
        joined = cv2.morphologyEx(stands_out, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            _, y, width, height = cv2.boundingRect(outline)
            if height > 1.4 * width > 72 and y > 2 and y + height < len(frame) - 2:
                mask = cv2.fillConvexPoly(np.zeros_like(stands_out), cv2.convexHull(outline), 1)
                yield Cutout(with_opacity(frame, np.asarray(mask, np.uint8)), CLASSES.index("car"), overhead=True)


def with_opacity(picture: Pixels, mask: Pixels) -> Pixels:
    x, y, width, height = cv2.boundingRect(mask)
    opacity = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.6)[..., None]
    return np.asarray(np.dstack([picture, np.full_like(mask, 255)]) * opacity, np.uint8)[y : y + height, x : x + width]
