"""Trains a shipped model. Run again, it resumes.

    python -m training.starter DATA_FOLDER improved|baseline RUNS_FOLDER

Both models grow from one trunk, and then see the same crops in the same order.
"""

import math
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from converters.discover import read_dataset
from core.dataset import Annotation, Dataset, Sample
from training.calibration import calibrate
from training.plan import MODEL_NAME, Plan
from training.recipe import Architecture, Recipe
from training.run import MakeSource, Run
from training.sources import Labelled
from training.starter.cutouts import from_overhead_clip, from_snapshots
from training.starter.snapshots import CLASSES, Shrunken, held_out
from training.starter.staging import Staged

TRUNK = Recipe(Architecture.BASELINE, steps=4800, batch=20)
BRANCH = Recipe(steps=1200, batch=20, tuning_rate=0.4, seed=1)
SNAPSHOTS_CREDIT = "PASCAL VOC 2007 trainval (Everingham et al.), under Flickr's terms for each image"
CAMERAS_CREDIT = "Roboflow user farzad's vehicles and Intel's car park sample video, both CC BY 4.0"


def motorway(folder: Path) -> tuple[Sample, ...]:
    """Its one class is any vehicle, and nearly all are cars. The farthest were left unlabelled."""
    samples = []
    for sample in read_dataset(folder).samples:
        cars = tuple(replace(each, label="car") for each in sample.annotations)
        distance = Annotation("", (0, 0, sample.size[0], sample.size[1] * 0.2), ignore=True)
        samples.append(replace(sample, annotations=(*cars, distance), split="train"))
    return tuple(samples)


def train(plan: Plan, folder: Path, make_source: MakeSource) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    Run(plan, folder, partial(print, flush=True), time.monotonic(), make_source=make_source).train()
    return folder / MODEL_NAME


def main(data: Path, architecture: Architecture, runs: Path) -> None:
    snapshots: Dataset = held_out(read_dataset(data / "voc2007"))
    trunk = train(Plan(snapshots, TRUNK, credit=SNAPSHOTS_CREDIT), runs / "trunk", Shrunken)
    images = [Labelled.of(sample, CLASSES) for sample in snapshots.samples if sample.split == "train"]
    cutouts = [*from_snapshots(images), *from_overhead_clip(data / "clips" / "car_park.mp4")]
    dataset = replace(snapshots, samples=snapshots.samples + motorway(data / "formats" / "roboflow_vehicles"))
    plan = Plan(dataset, replace(BRANCH, architecture=architecture), trunk, f"{SNAPSHOTS_CREDIT}; {CAMERAS_CREDIT}")
    calibrate(train(plan, runs / architecture, partial(Staged, cutouts=cutouts)), snapshots, math.inf)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Architecture(sys.argv[2]), Path(sys.argv[3]))
