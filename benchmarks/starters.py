"""AP50 of the starter models in tiled mode, each picture by itself, on pictures that they never trained on.

python -m benchmarks.starters [--every N]
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.reference import (
    DATA,
    NIGHT,
    PETS,
    drone_stills,
    night_truths,
    people_as_truths,
    pets_people,
    scene,
    scene_people,
)
from benchmarks.scoring import score
from converters.discover import read_dataset
from core.images import load_image
from core.picture import Pixels, Still
from footage.video import Video
from inference.coco import Truth, average_precision
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still
from resources import STARTER_MODELS
from training.starter.snapshots import held_out

Row = tuple[str, float | None]


def dark_and_grey(rgb: Pixels) -> Pixels:
    grey = rgb.mean(axis=2, keepdims=True) / 3 + np.random.default_rng(0).normal(0, 3, (*rgb.shape[:2], 1))
    return grey.clip(0, 255).astype(np.uint8).repeat(3, axis=2)


def pictures(path: Path, every: int, change: Callable[[Pixels], Pixels] = np.asarray) -> Iterator[Pixels]:
    with Video(path) as video:
        yield from (change(frame.rgb) for frame in video.frames(every=every))


def by_class(title: str, model: Model, images: Iterable[Pixels], truths: list[Truth]) -> Iterator[Row]:
    found = [detect_still(model, Still(image), Settings()) for image in images]
    yield from ((f"{title}: {model.classes[at]}", ap) for at, ap in average_precision(truths, found).ap50.items())


def rows(path: Path, every: int) -> Iterator[Row]:
    model, small = Model(path), scene("small")
    pets = people_as_truths([frame.boxes for frame in pets_people()], model.classes)
    shrunken = people_as_truths(scene_people(small), model.classes)[::every]
    yield from by_class("PETS", model, pictures(PETS, every), pets[::every])
    yield from by_class("`small`", model, pictures(small, every), shrunken)
    yield from by_class("`small`, dark and grey", model, pictures(small, every, dark_and_grey), shrunken)
    yield from by_class("Night crowd", model, pictures(NIGHT, 10), night_truths(model.classes)[::10])
    images, truths = drone_stills(model.classes)
    yield from by_class("From a drone", model, map(load_image, images[::3]), truths[::3])
    on_voc = score(path, held_out(read_dataset(DATA / "data" / "voc2007")), "val")
    yield from ((f"Held-out VOC: {label}", row["ap50"]) for label, row in on_voc["classes"].items())
    yield from ((f"Held-out VOC: {size['size']}", size["map50"]) for size in on_voc["sizes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=7, help="of the frames of PETS")
    every = parser.parse_args().every
    print(f"| AP50 | {' | '.join(STARTER_MODELS)} |", "|---" * (1 + len(STARTER_MODELS)) + "|", sep="\n")
    for cells in zip(*(rows(path, every) for path in STARTER_MODELS.values()), strict=True):
        if cells[0][1] is not None:
            print(f"| {cells[0][0]} | {' | '.join(f'{ap:.1f}' for _, ap in cells)} |", flush=True)


if __name__ == "__main__":
    main()
