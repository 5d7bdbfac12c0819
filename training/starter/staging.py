"""Scenes as a camera on a pole sees them: cut-out objects on unbroken ground, in groups, with shadows."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from core.boxes import as_boxes
from core.dataset import Sample
from core.picture import Pixels, resized
from training.sources import IGNORED, Labels
from training.starter.cutouts import CLUTTER, PERSON, Cutout
from training.starter.snapshots import CLASSES, LARGEST, SMALLEST, Decoy, Shrunken

# Of each kind of cut-out: its label, whether it is seen from above, how often it appears and its length in people.
CAST = (
    (PERSON, False, 0.54, 1.0),
    (CLASSES.index("motorbike"), False, 0.02, 1.0),
    (CLASSES.index("car"), False, 0.11, 1.6),
    (CLASSES.index("car"), True, 0.08, 1.3),
    (CLASSES.index("bus"), False, 0.02, 2.2),
    (CLUTTER, False, 0.23, 0.8),
)
VISIBLE_TO_FIND = 0.35
LEAST_CONTRAST = 12


class Staged(Shrunken):
    def __init__(
        self,
        samples: Sequence[Sample],
        classes: Sequence[str],
        variety: float,
        cutouts: Sequence[Cutout],
        share: float,
        decoys: Sequence[Decoy] = (),
        furniture: Sequence[Cutout] = (),
    ) -> None:
        """That `share` of the crops are staged, and the rest are mosaics."""
        super().__init__(samples, classes, variety)
        self._share, self._furniture = share, furniture
        self.decoys = decoys if variety else ()  # They come from training images, so validation gets none.
        self._troupes = [[each for each in cutouts if (each.label, each.overhead) == kind[:2]] for kind in CAST]

    def staged(self, canvas: Pixels, rng: Generator) -> Labels | None:
        if rng.random() >= self._share * self.variety:
            return None
        side = len(canvas)
        if rng.random() < 0.6:  # Roads and lawns are plainer than most snapshots.
            detail = rng.uniform(0.25, 0.7)
            ground = rng.uniform(80, 200) * rng.uniform((0.75, 0.9, 0.6), 1)
            canvas[:] = canvas * np.float32(detail) + (ground * (1 - detail)).astype(np.float32)
        person = float(np.exp(rng.uniform(np.log(1.4 * SMALLEST), np.log(min(0.75 * LARGEST, 0.6 * side)))))
        figures, feet = [], rng.uniform(0, side, 2)
        for cutout, people in self._cast(min(14, 1.6 * side / person), rng):
            figure = _posed(cutout, min(LARGEST, person * people * rng.uniform(0.8, 1.25)), rng)
            height, width = figure.shape[:2]
            in_company = rng.random() < 0.25
            anywhere = rng.uniform((0.2 * width, 0.8 * height), (side - 0.2 * width, side + 0.2 * height))
            feet = feet + rng.normal(0, (width, 0.2 * height)) if in_company else anywhere
            figures.append((round(feet[1]), round(feet[0] - width / 2), figure, cutout.label))
        return _painted(canvas, sorted(figures, key=lambda each: each[0]), rng)

    def _cast(self, room: float, rng: Generator) -> Iterator[tuple[Cutout, float]]:
        """About `room` cut-outs, and half as much furniture, each with its length in people."""
        for kind in rng.choice(len(CAST), 2 + rng.poisson(room), p=[row[2] for row in CAST]):
            yield self._troupes[kind][rng.integers(len(self._troupes[kind]))], CAST[kind][3]
        for _ in range(rng.poisson(room / 2) if self._furniture else 0):
            yield self._furniture[int(rng.integers(len(self._furniture)))], rng.uniform(0.6, 1.2)


def _posed(cutout: Cutout, length: float, rng: Generator) -> Pixels:
    """Scaled, foreshortened as from above, and turned."""
    figure = _varied(cutout, rng)
    height, width = figure.shape[:2]
    scale = length / (height if cutout.label == PERSON else max(height, width)) * rng.uniform((0.92, 0.8), (1.25, 1.05))
    if cutout.label == CLUTTER and rng.random() < 0.4:  # Signs, bins and bollards stand upright too.
        scale = length * np.array([rng.uniform(0.25, 0.6) / width, 1 / height])
    width, height = np.maximum(np.rint(scale * (width, height)), 3).astype(int).tolist()
    room, degrees = width + height, rng.uniform(0, 360) if cutout.overhead else rng.normal(0, 3)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    turn[:, 2] += (room - width) // 2, (room - height) // 2
    figure = np.asarray(cv2.warpAffine(resized(figure, (width, height)), turn, (room, room)), np.uint8)
    x, y, width, height = cv2.boundingRect((figure[..., 3] >= figure[..., 3].max() / 3).astype(np.uint8))
    return figure[y : y + height, x : x + width]


def _varied(cutout: Cutout, rng: Generator) -> Pixels:
    """There are few cut-outs, so each gets new paint or clothes, and those who posed for a photograph walk."""
    figure = cutout.pixels[:, :: rng.choice([1, -1])].copy()
    neck, hips = len(figure) // 6, len(figure) * 11 // 20
    for part in (figure[neck:hips], figure[hips:]) if cutout.label == PERSON else (figure,):
        tint = rng.uniform(0.5, 1.4) * rng.uniform(0.9, 1.1, 3)
        opacity = part[..., 3:]
        part[..., :3] = np.minimum(part[..., rng.permutation(3)] * tint + opacity * rng.uniform(0, 0.1), opacity)
    if cutout.label != PERSON or rng.random() < 0.5:
        return figure
    figure = np.pad(figure, ((0, 0), (len(figure) // 4,) * 2, (0, 0)))
    legs, width = figure[hips:], figure.shape[1]
    middle = float(np.average(np.arange(width), weights=legs[0, :, 3] + 1e-3))
    swings = (np.array([[0.65, way * rng.uniform(0.05, 0.4), 0.35 * middle + 3 * way], [0, 1, 0]]) for way in (-1, 1))
    legs[:] = np.maximum(*(cv2.warpAffine(legs, swing, (width, len(legs))) for swing in swings))
    return figure


def _painted(canvas: Pixels, figures: list[tuple[int, int, Pixels, int]], rng: Generator) -> Labels:
    """Each figure is its bottom, its left, its pixels and its label. The farthest comes first."""
    side, margin = len(canvas), 3 * LARGEST
    shade, owners = (np.zeros((side + 2 * margin,) * 2, np.uint8) for _ in range(2))
    inner = np.s_[margin:-margin, margin:-margin]
    lean, reach = rng.uniform(-0.8, 0.8), rng.uniform(-0.25, 0.35)
    places = []
    for bottom, left, figure, _ in figures:
        height, width = figure.shape[:2]
        x, y = np.clip((left, bottom - height), -LARGEST * 1.5, side).astype(int) + margin
        places.append((x, y, x + width, y + height))
        rows, columns = np.nonzero(figure[..., 3] > 127)
        rise = height - 1 - rows
        shade[y + height - 1 - (rise * reach).astype(int), x + columns + (rise * lean).astype(int)] = 255
    darkness = cv2.blur(shade[inner], (3, 3))[..., None] * np.float32(max(0, rng.uniform(-0.4, 0.6)) / 255)
    scene = np.zeros((*shade.shape, 3), np.uint8)
    scene[inner] = canvas * (1 - darkness)
    for number, ((x1, y1, x2, y2), (_, _, figure, _)) in enumerate(zip(places, figures, strict=True), 1):
        behind, solid = scene[y1:y2, x1:x2], figure[..., 3] > 127
        together = np.minimum(behind * (1 - figure[..., 3:] / np.float32(255)) + figure[..., :3], 255)
        # What matches its background is as good as hidden.
        owners[y1:y2, x1:x2][solid] = number * (np.abs(together - behind).max(axis=2)[solid] > LEAST_CONTRAST)
        behind[:] = together
    canvas[:] = scene[inner]
    for _ in range(rng.poisson(0.8)):  # Poles, in front of everything.
        x, top = rng.integers(side, size=2).tolist()
        ends = (x, top - side // 2), (x + int(rng.integers(-3, 4)), top + int(rng.integers(side // 2)))
        cv2.line(canvas, *ends, [int(rng.integers(20, 220))] * 3, int(rng.integers(1, 3)), cv2.LINE_AA)

    labels = np.array([label for *_, label in figures], np.int64)
    whole = np.array([np.count_nonzero(figure[..., 3] > 127) for _, _, figure, _ in figures])
    visible = np.bincount(owners[inner].ravel(), minlength=len(figures) + 1)[1:] / np.maximum(whole, 1)
    kept = labels != CLUTTER
    return (as_boxes(places) - margin)[kept], np.where(visible >= VISIBLE_TO_FIND, labels, IGNORED)[kept]
