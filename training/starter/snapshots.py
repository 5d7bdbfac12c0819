"""Everyday photographs, shrunk until their objects are the size that a surveillance camera sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from core.boxes import Boxes, Size, as_boxes, intersections, sides
from core.dataset import Dataset
from core.picture import Pixels, resized
from training.sources import Labelled, NativeScale, Piece

CLASSES = ("person", "bicycle", "motorbike", "car", "bus")
SMALLEST, USUAL, LARGEST = 10, 75, 130  # Longer side of objects, in pixels.
SMALLEST_CLOSE_UP = 36
HELD_OUT_EVERY = 20
DECOY_SHARE = 0.5  # Of the scenery.


@dataclass(frozen=True)
class Decoy:
    """Something that was taken for an object, and the scale at which it was."""

    image: Labelled
    box: Boxes
    scale: float


class Shrunken(NativeScale):
    """Makes snapshots look like surveillance: each is shrunk and laid over scenery that has no objects."""

    smallest_object = SMALLEST - 1
    scenery_share = 0.15
    crowd_discount = 0.5
    decoys: Sequence[Decoy] = ()

    def emphasis(self, image: Labelled) -> NDArray[np.float64]:
        # Cameras see people far more often than anything else, and from head to foot.
        people = image.classes == CLASSES.index("person")
        return np.where(_in_full_view(image), np.where(people, 4.0, 1.0), 0.3)

    def around(self, rng: Generator, image: Labelled, index: int, room: Size, side: int) -> Piece:
        focus = image.boxes[index : index + 1]
        extent = sides(focus)[0]
        # A face at 10 px is a blob, and would teach the model that blobs are people.
        smallest = SMALLEST if _in_full_view(image)[index] else SMALLEST_CLOSE_UP
        length = min(np.exp(rng.triangular(*np.log([smallest, USUAL, LARGEST]))), 2 * extent.max())
        if room[0] == room[1] == side and rng.random() < 0.25:  # Only the first piece has room to be large.
            length = min(rng.uniform(USUAL, LARGEST), 2 * extent.max())
        scale = length / extent.max()
        if (extent * scale > room).any():
            return self.scenery(rng, image, side)
        width, height = (extent * scale + rng.uniform(14, 30 + length / 2, 2)).astype(int).tolist()
        return Piece(image, self.stretched(rng, scale), (width, height), focus, floating=True)

    def scenery(self, rng: Generator, image: Labelled, side: int) -> Piece:
        """Clutter, shrunk and laid on just as objects are, or just the backdrop."""
        if self.decoys and rng.random() < DECOY_SHARE:
            decoy = self.decoys[int(rng.integers(len(self.decoys)))]
            scale = decoy.scale * np.exp(rng.uniform(-0.3, 0.3))
            width, height = (sides(decoy.box)[0] * scale + rng.uniform(14, 45, 2)).astype(int).tolist()
            return Piece(decoy.image, self.stretched(rng, scale), (width, height), decoy.box, floating=True)
        width, height = rng.integers(32, side * 2 // 3, 2).tolist()
        empty = self._empty[rng.integers(len(self._empty))] if rng.random() < 0.45 else None
        return Piece(empty, self.stretched(rng, np.exp(rng.uniform(-2, 0))), (width, height), floating=True)

    def backdrop(self, rng: Generator, pool: list[int], side: int) -> Pixels:
        """The streets and fields around the objects where there is room, else a picture without any."""
        tries = [self.images[index] for index in rng.choice(pool, 8)]
        for image in [*tries, self._empty[rng.integers(len(self._empty))]]:
            length = min(int(side * rng.uniform(0.6, 1.3)), *image.sample.size)
            x, y = rng.integers(np.array(image.sample.size) - length + 1).tolist()
            if not intersections(image.boxes, as_boxes([x, y, x + length, y + length])).any():
                break
        return resized(self.pixels(image)[y : y + length, x : x + length], (side, side))

    @cached_property
    def _empty(self) -> list[Labelled]:
        return [image for image in self.images if not len(image.boxes)]


def _in_full_view(image: Labelled) -> NDArray[np.bool_]:
    width, height = sides(image.boxes).T
    uncut = (image.boxes[:, 3] < image.sample.size[1] - 2) | (height > 2.6 * width)
    upright = (image.classes != CLASSES.index("person")) | (height > 1.6 * width)
    return np.asarray(uncut & upright)


def held_out(dataset: Dataset) -> Dataset:
    ordered = sorted(dataset.samples, key=lambda sample: sample.image.name)
    samples = (replace(sample, split="train" if n % HELD_OUT_EVERY else "val") for n, sample in enumerate(ordered))
    return replace(dataset, classes=CLASSES, samples=tuple(samples))
