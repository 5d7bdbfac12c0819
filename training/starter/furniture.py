"""Drawn cones, bollards, signs and lettering. Streets are full of these upright things, and snapshots have few."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from core.picture import Pixels
from training.starter.cutouts import CLUTTER, Cutout, with_opacity

SIDE = 110
LETTERS = list("ABHIKMNRTXYZ123478&!?")


class Sketch:
    """Places are in heights of the thing: across from its middle, and down from its top."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.pixels: Pixels = np.zeros((SIDE, SIDE, 4), np.uint8)

    def paint(self) -> list[int]:
        """White, black, grey or coloured, about equally often."""
        grey = self.rng.uniform(*((195, 255), (10, 60), (60, 195))[self.rng.integers(3)])
        colour = grey + self.rng.normal(0, 6, 3) if self.rng.random() < 0.7 else self.rng.uniform(10, 240, 3)
        return [*colour.clip(0, 255).astype(int).tolist(), 255]

    def shape(self, corners: ArrayLike, paint: list[int]) -> None:
        cv2.fillConvexPoly(self.pixels, _placed(corners), paint)

    def band(self, top: float, bottom: float, upper_width: float, lower_width: float, paint: list[int]) -> None:
        upper, lower = upper_width / 2, lower_width / 2
        self.shape([(-upper, top), (upper, top), (lower, bottom), (-lower, bottom)], paint)

    def stroke(self, points: ArrayLike, width: float, paint: list[int]) -> None:
        cv2.polylines(self.pixels, [_placed(points)], False, paint, max(1, round(width * SIDE)))

    def striped(self, upper_width: float, lower_width: float) -> None:
        paints = self.paint(), self.paint()
        count = int(self.rng.choice([1, 1, 3, 4, 5, 7]))
        edges = np.linspace(0, 1, count + 1) ** self.rng.uniform(0.8, 1.6)
        for number, (top, bottom) in enumerate(pairwise(edges)):
            upper, lower = np.interp([top, bottom], [0, 1], [upper_width, lower_width])
            self.band(top, bottom, upper, lower, paints[number % 2])

    def foot(self, width: float) -> None:
        if self.rng.random() < 0.6:
            self.band(self.rng.uniform(0.84, 0.95), 1, 0.8 * width, width, self.paint())


def _placed(points: ArrayLike) -> NDArray[np.int32]:
    return np.asarray(np.rint(np.add(points, (0.5, 0)) * (SIDE - 1)), np.int32)


def _cone(sketch: Sketch) -> None:
    width = sketch.rng.uniform(0.25, 0.55)
    sketch.striped(sketch.rng.uniform(0.04, 0.12), width)
    sketch.foot(1.4 * width)


def _bollard(sketch: Sketch) -> None:
    width = sketch.rng.uniform(0.08, 0.24)
    sketch.striped(width, width)
    sketch.foot(2 * width)


def _bin(sketch: Sketch) -> None:
    width = sketch.rng.uniform(0.35, 0.7)
    sketch.band(0, 1, width, width * sketch.rng.uniform(0.75, 1), sketch.paint())
    sketch.band(0, sketch.rng.uniform(0.08, 0.3), width, width, sketch.paint())


def _sign(sketch: Sketch) -> None:
    """A plate, a lamp or traffic lights, on one post or two."""
    rng, metal = sketch.rng, sketch.paint()
    half_width, half_height = rng.uniform(0.09, 0.28), rng.uniform(0.09, 0.3)
    for x in (0,) if rng.random() < 0.7 else (-0.7 * half_width, 0.7 * half_width):
        sketch.stroke([(x, half_height), (x, 1)], rng.uniform(0.02, 0.06), metal)
    count = int(rng.choice([3, 4, 4, 4, 16]))
    turns = (np.arange(count) + 0.5) * 2 * np.pi / count
    outline = np.stack([np.sin(turns), np.cos(turns)], axis=1)
    outline *= (half_width, half_height) / np.abs(outline).max(axis=0)
    for share in (1, 0.75, 0.35)[: rng.integers(1, 4)]:
        sketch.shape(outline * share + (0, half_height), sketch.paint())
    sketch.foot(rng.uniform(0.1, 0.35))


def _stand(sketch: Sketch) -> None:
    """A tripod or a trestle."""
    rng, metal = sketch.rng, sketch.paint()
    joint, spread, width = rng.uniform(0.1, 0.45), rng.uniform(0.12, 0.32), rng.uniform(0.015, 0.04)
    for foot in ((-spread, rng.uniform(0.85, 1)), (spread, rng.uniform(0.85, 1)), (rng.normal(0, 0.06), 1)):
        sketch.stroke([(0, 0.05), (0, joint), foot], width, metal)
    sketch.band(0, rng.uniform(0.06, 0.2), rng.uniform(0.06, 0.22), rng.uniform(0.06, 0.22), sketch.paint())


def _character(sketch: Sketch) -> None:
    """Strokes of no particular script."""
    rng, ink = sketch.rng, sketch.paint()
    half_width, width = rng.uniform(0.2, 0.42), rng.uniform(0.04, 0.11)
    for _ in range(rng.integers(3, 8)):
        ends = rng.uniform((-half_width, 0.06), (half_width, 0.94), (2, 2))
        for axis in np.flatnonzero(rng.multinomial(1, [0.35, 0.35, 0.3])[:2]):  # Upright, level or slanted.
            ends[1, axis] = ends[0, axis]
        sketch.stroke(ends, width, ink)


def _letter(sketch: Sketch) -> None:
    rng = sketch.rng
    letter, ink, weight = str(rng.choice(LETTERS)), sketch.paint(), int(rng.integers(3, 14))
    cv2.putText(sketch.pixels, letter, (12, SIDE - 15), cv2.FONT_HERSHEY_DUPLEX, 3, ink, weight)


KINDS = (_cone, _bollard, _bollard, _bin, _sign, _sign, _stand, _character, _letter)


def street_furniture(count: int) -> Iterator[Cutout]:
    rng = np.random.default_rng(0)
    for number in range(count):
        sketch = Sketch(rng)
        KINDS[number % len(KINDS)](sketch)
        # Flat colour would give a drawing away.
        light = cv2.resize(rng.normal(1, 0.13, rng.integers(3, 16, 2)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        lit = (sketch.pixels[..., :3] * light[..., None]).clip(0, 255).astype(np.uint8)
        yield Cutout(with_opacity(lit, (sketch.pixels[..., 3] > 127).astype(np.uint8)), CLUTTER)
