"""Person AP50 on the `small` scene before and after `farwatch teach`, which is given no labels.

python -m benchmarks.teach [--minutes 5] [--teacher detr] [--out RUN] [--score-teacher]

It teaches on the frames before 640 and scores on those from 700. The teacher is downloaded if it is not there.
"""

import argparse
import os
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from app.children import own_command
from app.library import resolve_model
from benchmarks.reference import person_ap50, scene, scene_people
from converters.discover import read_dataset
from core.boxes import Boxes, as_boxes, iou
from core.origin import read_origin
from footage.encode import write_video
from footage.video import Video
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still

TAUGHT_BEFORE, SCORED_FROM = 640, 700


def model_ap50(path: Path, video: Path) -> float:
    """Each frame by itself, with no help from tracking."""
    model = Model(path)
    with Video(video) as opened:
        found = [detect_still(model, frame, Settings()) for frame in opened.frames(SCORED_FROM)]
    return person_ap50(scene_people(video)[SCORED_FROM:], found, model.classes)


def teacher_ap50(video: Path) -> float:
    from training.teaching.detr import Detr
    from training.teaching.hub import teacher_weights
    from training.teaching.teacher import Teacher
    from training.teaching.zoom import still_zoom

    teacher = Teacher(Detr(teacher_weights()), "detr", {"person": ["person"]})
    with Video(video) as opened:
        regions = teacher.regions(opened.size, still_zoom(teacher, opened.size))
        found = [teacher.look(frame.rgb, regions) for frame in opened.frames(SCORED_FROM)]
    return person_ap50(scene_people(video)[SCORED_FROM:], found, teacher.classes)


def label_quality(frames: Path, people: list[Boxes]) -> str:
    """How the cleaned labels agree with the scene's own, at an overlap of 0.5."""
    right, found = [], []
    samples = read_dataset(frames).samples
    for sample in samples:
        labels = as_boxes([each.box for each in sample.annotations if each.label == "person"])
        matches = iou(labels, people[read_origin(sample.image).frame]) >= 0.5
        right += matches.any(axis=1).tolist()
        found += matches.any(axis=0).tolist()
    return f"{len(samples)} frames, precision {100 * np.mean(right):.1f}, recall {100 * np.mean(found):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", default="5")
    parser.add_argument("--teacher", default="detr")
    parser.add_argument("--out", type=Path, help="keep the run in this folder")
    parser.add_argument("--score-teacher", action="store_true", help="also score DETR alone on the same frames")
    options = parser.parse_args()
    video = scene("small")
    with tempfile.TemporaryDirectory() as scratch:
        lesson, run = Path(scratch, "lesson.mp4"), options.out or Path(scratch, "run")
        with Video(video) as opened:
            write_video(lesson, (frame.rgb for frame in islice(opened.frames(), TAUGHT_BEFORE)), opened.fps, quality=8)
        began = time.monotonic()
        arguments = ["teach", lesson, "--out", run, "--minutes", options.minutes, "--teacher", options.teacher]
        subprocess.run([*own_command(), *arguments], check=True, env=os.environ | {"FARWATCH_HOME": scratch})
        print(f"wall time  {time.monotonic() - began:.0f} s")
        print(f"labels     {label_quality(run / 'frames', scene_people(video))}")
        print(f"before     AP50 {model_ap50(resolve_model('improved'), video):.1f}")
        print(f"after      AP50 {model_ap50(run / 'model.onnx', video):.1f}")
    if options.score_teacher:
        print(f"teacher    AP50 {teacher_ap50(video):.1f}")


if __name__ == "__main__":
    main()
