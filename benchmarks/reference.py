"""The labelled footage that benchmarks are scored on. FARWATCH_DATA names the folder of reference data."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from lxml import etree

from core.boxes import Boxes, as_boxes
from core.detections import Detections
from core.folders import cache_folder
from inference.coco import Truth, average_precision

DATA = Path(os.environ.get("FARWATCH_DATA", Path(__file__).parents[2] / "shared"))
PETS = DATA / "data" / "pets2009" / "S2L1.avi"


def scene(name: str, seed: int = 0, scale: float | None = None) -> Path:
    """The video of a composed scene, made on first use. Its labels lie beside it."""
    folder = cache_folder() / "scenes" / f"seed-{seed}-scale-{scale or 'usual'}"
    if not (folder / f"{name}.json").exists():
        options = ["--seed", str(seed), *(["--scale", str(scale)] if scale else [])]
        subprocess.run([sys.executable, DATA / "tools" / "make_scene.py", name, folder, *options], check=True)
    return folder / f"{name}.mp4"


def scene_people(video: Path) -> list[Boxes]:
    return [as_boxes(boxes) for boxes in json.loads(video.with_suffix(".json").read_bytes())["boxes"]]


def pets_people() -> list[Detections]:
    """The people in each frame of PETS, with their ids as tracks."""
    frames = []
    for frame in etree.parse(PETS.with_suffix(".xml")).iter("frame"):
        rows = [[float(box.get(key)) for key in ("xc", "yc", "w", "h")] for box in frame.iter("box")]
        middles, sizes = np.hsplit(as_boxes(rows), 2)
        ids = [int(person.get("id")) for person in frame.iter("object")]
        boxes = np.hstack([middles - sizes / 2, middles + sizes / 2])
        frames.append(Detections.of(boxes, [1] * len(ids), [0] * len(ids), ids))
    return frames


def person_ap50(people: Sequence[Boxes], found: Sequence[Detections], classes: Sequence[str]) -> float:
    person = classes.index("person")
    truths = [Truth(boxes, np.full(len(boxes), person), as_boxes([])) for boxes in people]
    return average_precision(truths, found).ap50[person]
