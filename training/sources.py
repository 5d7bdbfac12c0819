"""Which part of which image, at what scale, goes into a mosaic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from core.boxes import Boxes, Size, as_boxes, clipped, sides
from core.dataset import Sample
from core.errors import FileError
from core.images import load_image
from core.picture import Pixels

IGNORED = -1
CACHE_PIXELS = 400e6
POOL_PIXELS = 16e6  # A batch is cut from about this many decoded pixels, unless all images fit in the cache.
LARGEST_POOL = 256

Labels = tuple[Boxes, NDArray[np.int64]]


@dataclass(frozen=True, eq=False)
class Labelled:
    sample: Sample
    boxes: Boxes
    classes: NDArray[np.int64]  # IGNORED for difficult objects and ignored regions.

    @staticmethod
    def of(sample: Sample, classes: Sequence[str]) -> "Labelled":
        wanted = [each for each in sample.annotations if each.ignore or each.label in classes]
        boxes = clipped(as_boxes([each.box for each in wanted]), sample.size)
        ids = [IGNORED if each.ignore or each.difficult else classes.index(each.label) for each in wanted]
        usable = sides(boxes).min(axis=1) >= 1
        return Labelled(sample, boxes[usable], np.array(ids, np.int64)[usable])


@dataclass(frozen=True)
class Piece:
    """An image, scaled. With a `focus`, that box must be in view; without, any part will do."""

    image: Labelled | None  # None leaves the backdrop showing.
    scale: tuple[float, float]
    size: Size  # The room it asks for.
    focus: Boxes | None = None
    floating: bool = False  # Laid over a backdrop where it does not fill its room.


class NativeScale:
    """Shows objects at about the size at which inference will meet them."""

    smallest_object = 5  # Longer side in pixels; anything that ends up smaller is ignored.
    scenery_share = 0.2  # Of pieces, taken anywhere. Most of a camera's picture is background.
    crowd_discount = 0.2  # One look at a crowd shows many of its objects, so it needs fewer looks than it has objects.
    scale = 1.0

    def __init__(self, samples: Sequence[Sample], classes: Sequence[str], variety: float) -> None:
        self.images = [Labelled.of(sample, classes) for sample in samples]
        self.variety = variety
        self.on_unreadable: Callable[[FileError], None] = lambda error: None
        self._unreadable: set[Path] = set()
        counts = np.bincount(np.concatenate([image.classes for image in self.images]) + 1, minlength=len(classes) + 1)
        # Rare classes come up more often than their share. The last entry is IGNORED's.
        class_weights = np.append(np.maximum(counts[1:], 1) ** -0.5, 0)
        self._weights = [class_weights[image.classes] * self.emphasis(image) for image in self.images]
        crowds = np.array([np.count_nonzero(weights) or 1 for weights in self._weights])
        totals = np.array([weights.sum() for weights in self._weights]) / crowds**self.crowd_discount
        self._image_odds = totals / totals.sum() if totals.any() else None
        pixels = [sample.size[0] * sample.size[1] for sample in samples]
        large, all_fit = np.percentile(pixels, 90), sum(pixels) <= CACHE_PIXELS
        self._pool_size = LARGEST_POOL if all_fit else int(np.clip(POOL_PIXELS / large, 6, LARGEST_POOL))
        self._load = lru_cache(None if all_fit else max(2 * self._pool_size, int(CACHE_PIXELS / large)))(load_image)

    def pixels(self, image: Labelled) -> Pixels:
        return self._load(image.sample.image)

    def emphasis(self, image: Labelled) -> NDArray[np.float64]:
        """How often each of an image's objects should be chosen."""
        return np.ones(len(image.boxes))

    def pool(self, rng: Generator) -> list[int]:
        """The images for one batch: mostly by their objects, and some at random so that empty ones are seen."""
        spare = max(1, self._pool_size // 5)
        chosen = rng.choice(len(self.images), self._pool_size - spare, p=self._image_odds)
        drawn = [*chosen.tolist(), *rng.integers(len(self.images), size=spare).tolist()]
        pool = [index for index in drawn if self._readable(self.images[index].sample)]
        if len(self._unreadable) > len(self.images) // 2:
            raise FileError(self.images[0].sample.image.parent, "most of the images can no longer be read")
        return pool or self.pool(rng)

    def _readable(self, sample: Sample) -> bool:
        """Images get deleted and replaced while a run goes on."""
        if sample.image not in self._unreadable:
            try:
                if self._load(sample.image).shape[1::-1] != sample.size:
                    raise FileError(sample.image, "its size has changed since it was labelled")
            except FileError as error:
                self._unreadable.add(sample.image)
                self.on_unreadable(error)
        return sample.image not in self._unreadable

    def piece(self, rng: Generator, pool: list[int], room: Size, side: int) -> Piece:
        index = pool[rng.integers(len(pool))]
        image, odds = self.images[index], self._weights[index].cumsum()
        if not odds.any() or rng.random() < self.scenery_share:
            return self.scenery(rng, image, side)
        return self.around(rng, image, int(np.searchsorted(odds, rng.random() * odds[-1], side="right")), room, side)

    def scenery(self, rng: Generator, image: Labelled, side: int) -> Piece:
        width, height = rng.integers(side // 2, side + 1, 2).tolist()
        return Piece(image, self.stretched(rng, self._zoom(rng)), (width, height))

    def around(self, rng: Generator, image: Labelled, index: int, room: Size, side: int) -> Piece:
        focus = image.boxes[index : index + 1]
        extent = sides(focus)[0]
        # Inference shrinks what is too large for the model, so training does the same.
        scale = min(self._zoom(rng), side * rng.uniform(0.6, 0.9) / extent.max())
        if (extent * scale > room).any():
            return self.scenery(rng, image, side)
        width, height = (extent * scale + rng.uniform(24, side, 2)).astype(int).tolist()
        return Piece(image, self.stretched(rng, scale), (width, height), focus)

    def backdrop(self, rng: Generator, pool: list[int], side: int) -> Pixels | None:
        """What lies under floating pieces."""
        return None

    def staged(self, canvas: Pixels, rng: Generator) -> Labels | None:
        """A scene painted over the backdrop, in place of a mosaic."""
        return None

    def stretched(self, rng: Generator, scale: float) -> tuple[float, float]:
        aspect = float(np.exp(rng.uniform(-0.14, 0.14) * self.variety))
        return float(scale * aspect), float(scale / aspect)

    def _zoom(self, rng: Generator) -> float:
        return self.scale * float(np.exp(rng.uniform(-0.35, 0.35) * self.variety))


class WholeImages(NativeScale):
    """The classic mosaic: four images, each scaled to about the network's input."""

    def emphasis(self, image: Labelled) -> NDArray[np.float64]:
        return np.zeros(len(image.boxes))  # No image comes up more often than another.

    def piece(self, rng: Generator, pool: list[int], room: Size, side: int) -> Piece:
        image = self.images[pool[rng.integers(len(pool))]]
        scale = side / max(image.sample.size) * (1 + rng.uniform(-0.5, 0.5) * min(self.variety, 1))
        cut = self.variety > 0 and room == (side, side)
        width, height = rng.integers(side // 4, 3 * side // 4, 2).tolist() if cut else room
        return Piece(image, (scale, scale), (width, height))
