"""Trains a shipped model. Run again, it resumes.

    python -m training.starter DATA_FOLDER improved|baseline RUNS_FOLDER

Both models grow from one trunk, and then go through the same stages. In the last two, each is also shown the things
that it took for objects.
"""

import math
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from converters.discover import read_dataset
from core.boxes import sides
from core.dataset import Annotation, Sample
from training.anchors import fit_anchors
from training.calibration import calibrate
from training.job import stopping_on_signals
from training.model_file import load_network, save_model
from training.mosaic import make_batch
from training.plan import MODEL_NAME, STOP_NAME, Plan
from training.recipe import Architecture, Recipe
from training.run import MakeSource, Run
from training.sources import Labelled, NativeScale
from training.starter.cutouts import from_overhead_clip, from_snapshots
from training.starter.decoys import find_decoys
from training.starter.furniture import street_furniture
from training.starter.snapshots import CLASSES, Shrunken, held_out
from training.starter.staging import Staged

TRUNK = Recipe(Architecture.BASELINE, steps=4800, batch=20, crop=160)
BRANCH = Recipe(steps=1200, batch=20, crop=160, tuning_rate=0.4, seed=1)
FINISH = Recipe(steps=4000, batch=16, crop=160, tuning_rate=0.5, seed=2)
POLISH = Recipe(steps=2400, batch=16, crop=160, tuning_rate=0.3, seed=3)
STAGED_FROM = 3600  # The trunk's earlier steps see mosaics of snapshots alone.
# Shares of the crops. Cut-outs are few, and soon learnt by heart.
TRUNK_STAGED, BRANCH_STAGED, POLISH_STAGED = 0.4, 0.2, 0.25
FURNITURE = 2700
CREDIT = (
    "PASCAL VOC 2007 trainval (Everingham et al.), under Flickr's terms for each image; "
    "Roboflow user farzad's vehicles and Intel's car park sample video, both CC BY 4.0"
)


def motorway(folder: Path) -> tuple[Sample, ...]:
    """Its one class is any vehicle, and nearly all are cars. The farthest were left unlabelled."""
    samples = []
    for sample in read_dataset(folder).samples:
        cars = tuple(replace(each, label="car") for each in sample.annotations)
        distance = Annotation("", (0, 0, sample.size[0], sample.size[1] * 0.2), ignore=True)
        samples.append(replace(sample, annotations=(*cars, distance), split="train"))
    return tuple(samples)


def train(plan: Plan, folder: Path, make_source: MakeSource, until: float = math.inf) -> Path:
    def report(event: dict[str, Any]) -> None:
        print(event, flush=True)
        if event.get("step", 0) >= until:
            (folder / STOP_NAME).touch()

    folder.mkdir(parents=True, exist_ok=True)
    run = Run(plan, folder, report, time.monotonic(), make_source=make_source)
    if run.learner.steps < until:
        with stopping_on_signals(folder / STOP_NAME):
            if not run.train() and run.learner.steps < until:
                sys.exit("Stopped. Run the same command to resume.")
    return folder / MODEL_NAME


def with_new_anchors(model: Path, source: NativeScale, path: Path) -> Path:
    """A grown stride-4 head has anchors too small for nearly every object, and so learns little."""
    network, card = load_network(model)
    crops = make_batch(source, np.random.default_rng(0), 300, FINISH.crop)
    network.anchors = fit_anchors(sides(crops.boxes), network.strides)
    save_model(network, replace(card, anchors=network.anchors), path)
    return path


def main(data: Path, architecture: Architecture, runs: Path) -> None:
    snapshots = held_out(read_dataset(data / "voc2007"))
    photographs = tuple(sample for sample in snapshots.samples if sample.split == "train")
    cameras = motorway(data / "formats" / "roboflow_vehicles")
    # With nothing to validate on, the trunk keeps its last weights.
    train(Plan(replace(snapshots, samples=photographs), TRUNK), runs / "trunk", Shrunken, until=STAGED_FROM)
    images = [Labelled.of(sample, CLASSES) for sample in photographs]
    cutouts = [*from_snapshots(images), *from_overhead_clip(data / "clips" / "car_park.mp4")]
    plan = Plan(replace(snapshots, samples=photographs + cameras), TRUNK)
    trunk = train(plan, runs / "trunk", partial(Staged, cutouts=cutouts, share=TRUNK_STAGED))
    dataset = replace(snapshots, samples=snapshots.samples + cameras)

    def stage(name: str, recipe: Recipe, start: Path, source: MakeSource) -> Path:
        plan = Plan(dataset, replace(recipe, architecture=architecture), start, CREDIT)
        return train(plan, runs / architecture / name, source)

    source = partial(Staged, cutouts=cutouts, share=BRANCH_STAGED)
    model = stage("branch", BRANCH, trunk, source)
    source = partial(source, decoys=list(find_decoys(model, images)))
    model = with_new_anchors(model, source(photographs, CLASSES, 1), runs / architecture / "refitted.onnx")
    model = stage("finish", FINISH, model, source)
    decoys, furniture = list(find_decoys(model, images)), list(street_furniture(FURNITURE))
    model = stage("polish", POLISH, model, partial(source, share=POLISH_STAGED, decoys=decoys, furniture=furniture))
    calibrate(model, snapshots, math.inf)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Architecture(sys.argv[2]), Path(sys.argv[3]))
