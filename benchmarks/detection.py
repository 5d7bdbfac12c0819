"""Speed and AP50 of detection beside SAHI, with the same model and runtime.

    python -m benchmarks.detection wide|night|stills [--seed S] [--scale X] [--model M] [--modes auto,tiled] [--every N]

`auto` is timed on every picture. SAHI and the other modes take every Nth, and all are scored on those.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from app.children import own_command
from app.library import resolve_model
from benchmarks.reference import NIGHT, drone_stills, night_truths, peer, people_as_truths, scene, scene_people
from core.ahead import read_ahead
from core.detections import Detections
from core.images import load_image
from core.picture import Still
from footage.video import Video
from inference.coco import Truth, average_precision
from inference.model import Model
from inference.settings import Mode, Settings
from inference.stills import detect_still
from inference.stream import StreamDetector


@dataclass(frozen=True)
class Work:
    files: list[Path]  # One video, or images.
    truths: list[Truth]

    @property
    def is_video(self) -> bool:
        return self.files[0].suffix == ".mp4"


def detections(model: Model, work: Work, settings: Settings, every: int) -> Iterator[Detections]:
    if not work.is_video:
        yield from (detect_still(model, Still(load_image(path)), settings) for path in work.files[::every])
        return
    detector = StreamDetector(model, settings)
    with Video(work.files[0]) as video, read_ahead(video.frames(every=every)) as frames:
        for frame in frames:
            tracked = settings.mode in (Mode.AUTO, Mode.MOTION)
            yield detector.step(frame, frame.time) if tracked else detect_still(model, frame, settings)


def ours(model: Model, work: Work, settings: Settings, every: int) -> tuple[float, list[Detections]]:
    """Seconds a picture after the first, decoding included, and what was found."""
    results = detections(model, work, settings, every)
    found, began = [next(results)], time.perf_counter()
    found += results
    return (time.perf_counter() - began) / (len(found) - 1), found


def sahi(model: Model, work: Work, every: int) -> tuple[float, float, list[Detections]]:
    """Seconds a picture after the first, without decoding; the seconds that its command spends otherwise; the finds."""
    began = time.perf_counter()
    command = [*peer("slicing.py"), model.path, str(Settings.floor), str(every), *work.files]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    results = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    seconds = [result["seconds"] for result in results]
    tables = (np.reshape(result["objects"], (-1, 6)) for result in results)
    found = [Detections.of(rows[:, :4], rows[:, 4], rows[:, 5]) for rows in tables]
    return float(np.mean(seconds[1:])), time.perf_counter() - began - sum(seconds), found


def whole_command(model: Model, video: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        began = time.perf_counter()
        arguments = ["detect", video, "--model", model.path, "--out", Path(scratch, "found.jsonl")]
        subprocess.run([*own_command(), *arguments], check=True, capture_output=True)
        return time.perf_counter() - began


def chosen_work(arguments: argparse.Namespace, model: Model) -> Work:
    if arguments.work == "stills":
        return Work(*drone_stills(model.classes))
    if arguments.work == "night":
        return Work([NIGHT], night_truths(model.classes))
    video = scene("wide", arguments.seed, arguments.scale)
    return Work([video], people_as_truths(scene_people(video), model.classes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", choices=["wide", "night", "stills"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float)
    parser.add_argument("--model")
    parser.add_argument("--modes", default="auto,tiled")
    parser.add_argument("--every", type=int, default=7, help="odd, so that carried boxes are scored too")
    arguments = parser.parse_args()
    model, every = Model(resolve_model(arguments.model)), arguments.every
    work = chosen_work(arguments, model)
    truths = work.truths[::every]
    peer_pace, peer_rest, found = sahi(model, work, every)
    print(f"SAHI: {peer_pace * 1000:.0f} ms a picture, AP50 {average_precision(truths, found).map50:.1f}")
    for mode in map(Mode, arguments.modes.split(",")):
        taken = 1 if work.is_video and mode in (Mode.AUTO, Mode.MOTION) else every
        pace, found = ours(model, work, Settings(mode), taken)
        ap50 = average_precision(truths, found[:: every // taken]).map50
        print(f"{mode}: {pace * 1000:.1f} ms a picture, {peer_pace / pace:.1f} times as fast, AP50 {ap50:.1f}")
    if work.is_video:
        seconds, peer_seconds = whole_command(model, work.files[0]), peer_rest + peer_pace * len(work.truths)
        print(f"whole command: {seconds:.1f} s, {peer_seconds / seconds:.1f} times as fast as SAHI would be")


if __name__ == "__main__":
    main()
