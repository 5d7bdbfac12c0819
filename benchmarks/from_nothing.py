"""Twenty minutes of training from nothing on the VisDrone subset, beside Ultralytics' networks.

    python -m benchmarks.from_nothing [--minutes 20] [--only farwatch,yolo26n,yolov5s] [--keep FOLDER]

Each trainer is given only the training images. The others score the finished models, by one evaluator.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from app.children import own_command
from benchmarks.reference import VISDRONE, peer
from converters.choices import Target
from converters.discover import read_dataset
from converters.export import write_dataset
from core.dataset import Dataset, Sample
from core.detections import Detections
from core.images import load_image
from core.picture import Still
from inference.coco import average_precision
from inference.evaluation.naming import Naming
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still

PEERS_FLOOR = 0.001  # That of their own validation. Ours stays at the one that users get.
CHECKED_EVERY = 28  # A trainer insists on some validation images; these are among those that it trains on.


def training_images(folder: Path) -> Dataset:
    shutil.copytree(VISDRONE / "train", folder / "train")
    for kind in ("images", "annotations"):
        (folder / "val" / kind).mkdir(parents=True)
        for file in sorted((folder / "train" / kind).iterdir())[::CHECKED_EVERY]:
            shutil.copy(file, folder / "val" / kind)
    return read_dataset(folder)


def farwatch(dataset: Dataset, scored: list[Sample], minutes: str, folder: Path) -> list[Detections]:
    arguments = ["train", dataset.root, "--out", folder, "--from", "none", "--minutes", minutes]
    subprocess.run([*own_command(), *arguments], check=True, env=os.environ | {"FARWATCH_HOME": str(folder.parent)})
    model = Model(folder / "model.onnx")
    naming = Naming(dataset, dataset.classes, {})
    found = (detect_still(model, Still(load_image(sample.image)), Settings()) for sample in scored)
    return [naming.translated(each, model.classes) for each in found]


def ultralytics(dataset: Dataset, scored: list[Sample], minutes: str, folder: Path) -> list[Detections]:
    write_dataset(dataset, folder, Target.YOLO)
    arguments = [folder.name, folder / "data.yaml", minutes, str(PEERS_FLOOR), *(sample.image for sample in scored)]
    done = subprocess.run([*peer("scratch_training.py"), *arguments], check=True, stdout=subprocess.PIPE, text=True)
    lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"objects"')]
    tables = (np.reshape(line["objects"], (-1, 6)) for line in lines)
    return [Detections.of(rows[:, :4], rows[:, 4], rows[:, 5]) for rows in tables]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", default="20")
    parser.add_argument("--only", default="farwatch,yolo26n,yolov5s")
    parser.add_argument("--keep", type=Path, help="leave the runs here")
    arguments = parser.parse_args()
    dataset = read_dataset(VISDRONE)
    scored = [sample for sample in dataset.samples if sample.split == "val"]
    truths = list(map(Naming(dataset, dataset.classes, {}).truth, scored))
    for name in arguments.only.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            given = training_images(Path(scratch, "given"))
            began, trainer = time.monotonic(), farwatch if name == "farwatch" else ultralytics
            found = trainer(given, scored, arguments.minutes, Path(arguments.keep or scratch).absolute() / name)
        precision, minutes = average_precision(truths, found), (time.monotonic() - began) / 60
        print(f"{name}: mAP50 {precision.map50:.1f}, mAP50-95 {precision.map:.1f}; {minutes:.1f} minutes with scoring")
        print(", ".join(f"{dataset.classes[at]} {ap:.1f}" for at, ap in precision.ap50.items()), flush=True)


if __name__ == "__main__":
    main()
