"""Speed and person AP50 of each mode on the `wide` scene, beside the 16 passes a frame that SAHI makes.

python -m benchmarks.detection [--seed S] [--scale X] [--model M] [--modes motion,tiled,whole]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from app.library import resolve_model
from benchmarks.reference import person_ap50, scene, scene_people
from core.ahead import read_ahead
from core.detections import Detections
from footage.video import Video
from inference.model import Model
from inference.settings import Mode, Settings
from inference.stream import StreamDetector

SAHI_PASSES, SAHI_SIDE = 16, 512


def sahi_seconds(model: Model, video: Path, frames: int = 5) -> float:
    """The network's time alone: no decoding, slicing or merging is charged to it."""
    with Video(video) as opened:
        tile = np.ascontiguousarray(opened.frame(0).rgb[:SAHI_SIDE, :SAHI_SIDE])
    model.run(tile)
    began = time.perf_counter()
    for _ in range(frames * SAHI_PASSES):
        model.run(tile)
    return (time.perf_counter() - began) / frames


def run(model: Model, video: Path, mode: Mode) -> tuple[float, list[Detections]]:
    """Seconds a frame, with opening, decoding and tracking, and what was found."""
    began = time.perf_counter()
    detector = StreamDetector(model, Settings(mode))
    with Video(video) as opened, read_ahead(opened.frames()) as frames:
        found = [detector.step(frame, frame.time) for frame in frames]
    return (time.perf_counter() - began) / len(found), found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float)
    parser.add_argument("--model")
    parser.add_argument("--modes", default="motion,tiled,whole")
    arguments = parser.parse_args()
    model, video = Model(resolve_model(arguments.model)), scene("wide", arguments.seed, arguments.scale)
    sahi = sahi_seconds(model, video)
    print(f"{SAHI_PASSES} passes of {SAHI_SIDE}: {sahi * 1000:.0f} ms a frame")
    for mode in arguments.modes.split(","):
        seconds, found = run(model, video, Mode(mode))
        ap50 = person_ap50(scene_people(video), found, model.classes)
        print(f"{mode}: {seconds * 1000:.1f} ms a frame, {sahi / seconds:.1f} times as fast, AP50 {ap50:.1f}")


if __name__ == "__main__":
    main()
