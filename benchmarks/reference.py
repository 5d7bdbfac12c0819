"""The labelled footage that benchmarks are scored on. FARWATCH_DATA names the folder of reference data."""

import json
import os
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from lxml import etree

from converters.discover import read_dataset
from core.boxes import Boxes, as_boxes
from core.detections import Detections
from core.folders import cache_folder
from inference.coco import Truth, average_precision

DATA = Path(os.environ.get("FARWATCH_DATA", Path(__file__).parents[2] / "shared"))
PETS = DATA / "data" / "pets2009" / "S2L1.avi"
NIGHT = DATA / "data" / "clips" / "street_night.mp4"
VISDRONE = DATA / "data" / "visdrone"
DRONE_CLASSES = {"pedestrian": "person", "people": "person", "car": "car", "van": "car"}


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


def people_as_truths(people: Sequence[Boxes], classes: Sequence[str]) -> list[Truth]:
    return [Truth(boxes, np.full(len(boxes), classes.index("person")), as_boxes([])) for boxes in people]


def person_ap50(people: Sequence[Boxes], found: Sequence[Detections], classes: Sequence[str]) -> float:
    return average_precision(people_as_truths(people, classes), found).map50


def night_truths(classes: Sequence[str]) -> list[Truth]:
    """As MOTChallenge scores them: hidden pedestrians count, and riders, sitters and reflections are no error."""
    rows, truths = np.loadtxt(NIGHT.with_suffix(".txt"), delimiter=","), []
    for frame in np.unique(rows[:, 0]):
        here = rows[rows[:, 0] == frame]
        boxes = as_boxes(np.hstack([here[:, 2:4], here[:, 2:4] + here[:, 4:6]]))
        people, excused = boxes[here[:, 6] == 1], boxes[np.isin(here[:, 7], (2, 7, 8, 12))]
        truths.append(Truth(people, np.full(len(people), classes.index("person")), excused))
    return truths


def drone_stills(classes: Sequence[str]) -> tuple[list[Path], list[Truth]]:
    """VisDrone's validation images, in a starter model's classes. Other vehicles count neither way."""
    samples, truths = [each for each in read_dataset(VISDRONE).samples if each.split == "val"], []
    for sample in samples:
        known = [each for each in sample.annotations if each.label in DRONE_CLASSES and not each.ignore]
        labels = np.array([classes.index(DRONE_CLASSES[each.label]) for each in known], np.int64)
        others = as_boxes([each.box for each in sample.annotations if each not in known])
        truths.append(Truth(as_boxes([each.box for each in known]), labels, others))
    return [sample.image for sample in samples], truths


def peer(script: str) -> list[Path]:
    """The command for one of benchmarks/peers. Their environment is made on first use."""
    folder, environment = Path(__file__).parent / "peers", cache_folder() / "peers"
    python, ready = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), environment / "ready"
    wanted = folder / "requirements.txt"
    if not ready.exists() or ready.read_bytes() != wanted.read_bytes():
        venv.create(environment, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        ready.write_bytes(wanted.read_bytes())
    return [python, folder / script]
