"""Hard negatives: the things in the snapshots that a model takes for objects."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from core.boxes import share_inside
from core.images import load_image
from core.picture import resized
from inference.model import Model
from inference.settings import Settings
from inference.suppression import decode
from training.sources import Labelled
from training.starter.snapshots import Decoy

TEMPTING = 0.2
MOST_IN_AN_IMAGE = 4


def find_decoys(model_file: Path, images: Sequence[Labelled]) -> Iterator[Decoy]:
    model, rng = Model(model_file), np.random.default_rng(0)
    for image in images:
        scale = rng.uniform(0.45, 1)
        width, height = (int(side * scale) for side in image.sample.size)
        canvas = model.blank_canvas(width, height)
        canvas[:height, :width] = resized(load_image(image.sample.image), (width, height))
        boxes = decode(model.run(canvas), Settings()).above(TEMPTING).boxes / np.float32(scale)
        for box in boxes[share_inside(boxes, image.boxes).sum(axis=1) < 0.1][:MOST_IN_AN_IMAGE]:
            yield Decoy(image, box[None], scale)
