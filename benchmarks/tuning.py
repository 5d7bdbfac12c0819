"""Five minutes of training on people in the `small` scene: what it gains there, and what it keeps of cars.

    python -m benchmarks.tuning [--minutes 5] [OPTIONS OF farwatch train]

It trains on the frames before 640 and scores on those from 700. Cars are scored on the VOC images held out from the
starter models.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from app.children import own_command
from benchmarks.reference import DATA, scene, scene_people
from benchmarks.scoring import score
from converters.choices import Target
from converters.discover import read_dataset
from converters.export import write_dataset
from core.dataset import Annotation, Dataset, Sample
from footage.sampling import save_frames
from footage.video import Video
from resources import STARTER_MODELS
from training.starter.snapshots import held_out


def labelled_frames(folder: Path, frames: range) -> Dataset:
    video = scene("small")
    people = scene_people(video)
    with Video(video) as opened:
        samples = tuple(
            Sample(image, opened.size, tuple(Annotation("person", tuple(box)) for box in people[frame].tolist()))
            for frame, image in zip(frames, save_frames(opened, list(frames), folder), strict=True)
        )
    return Dataset(folder, ("person",), samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", default="5")
    options, training_options = parser.parse_known_args()
    voc = held_out(read_dataset(DATA / "data" / "voc2007"))
    with tempfile.TemporaryDirectory() as scratch:
        labels, run = Path(scratch, "labels"), Path(scratch, "run")
        write_dataset(labelled_frames(Path(scratch, "early"), range(640)), labels, Target.VOC)
        began = time.monotonic()
        arguments = ["train", labels, "--out", run, "--minutes", options.minutes, *training_options]
        subprocess.run([*own_command(), *arguments], check=True, env=os.environ | {"FARWATCH_HOME": scratch})
        print(f"wall time: {time.monotonic() - began:.0f} s")
        later = labelled_frames(Path(scratch, "late"), range(700, 795))
        for name, model in (("before", STARTER_MODELS["improved"]), ("after", run / "model.onnx")):
            people, cars = score(model, later), score(model, voc, "val")["classes"]["car"]
            figures = ", ".join(f"{key} {people[key]:.1f}" for key in ("precision", "recall", "map50"))
            print(f"{name}: {figures}; car AP50 {cars['ap50']:.1f}")


if __name__ == "__main__":
    main()
