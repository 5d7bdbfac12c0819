"""The scan's figures: python -m benchmarks.scan quiet|long|smallest|crowd|seek|filters

Memory is measured on Linux and macOS only.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import time as time_of_day
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np

from benchmarks.reference import PETS, pets_people, scene
from core.boxes import as_boxes, intersections, iou, touching
from core.picture import Pixels, resized
from footage.cameras import Shape
from footage.encode import write_video
from footage.query import EventList, Filter
from footage.scan.writer import Writer
from footage.store import Store
from footage.video import Video

SCENES = ((11, None), (12, 0.36), (13, 0.7))  # seed, scale
MAIN = Path(__file__).parents[1] / "main.py"


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def decode(path: Path) -> None:
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def scanned(video: Path, out: Path) -> tuple[float, float, list[tuple[float, float]]]:
    """The whole command's seconds and peak megabytes, and when each amount of footage was done."""
    began = time.perf_counter()
    command = [sys.executable, MAIN, "scan", video, "--out", out, "--json"]
    environment = os.environ | {"FARWATCH_HOME": str(out / "home")}  # so that indexing counts
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment)
    assert child.stdout
    steps = [(time.perf_counter() - began, json.loads(line)["done"]) for line in child.stdout]
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, "the scan failed"
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), steps


def judged(out: Path, video: Path, copies: int = 1) -> str:
    truth = json.loads(video.with_suffix(".json").read_bytes())
    length = len(truth["boxes"]) / truth["fps"]
    with Store(out) as store:
        events = list(EventList(store).events())
    matches = [
        [
            event
            for event in events
            if event.start <= visit["end"] + copy * length
            and event.end >= visit["start"] + copy * length
            and intersections(as_boxes(event.trail.best.box), as_boxes(visit["box"]))[0, 0] > 0
        ]
        for copy in range(copies)
        for visit in truth["visits"]
    ]
    whole = sum([event.label for event in found] == ["person"] for found in matches)
    false = len(events) - len({event.id for found in matches for event in found})
    return f"{whole} of {len(matches)} visits as one person event, {false} false"


def repeated(video: Path, copies: int, path: Path, muxer: str | None = None) -> Path:
    """The same packets over again: no encoding."""
    with av.open(str(path), "w", muxer) as output:
        for copy in range(copies):
            with av.open(str(video)) as source:
                original = source.streams.video[0]
                stream = output.streams[0] if copy else output.add_stream_from_template(original)
                for packet in source.demux(original):
                    if packet.size:
                        packet.pts, packet.dts = (
                            stamp + copy * original.duration for stamp in (packet.pts, packet.dts)
                        )
                        packet.stream = stream
                        output.mux(packet)
    return path


def quiet(videos: list[Path], work: Path) -> Iterator[str]:
    for number, video in enumerate(videos):
        bare, (seconds, peak, _) = timed(partial(decode, video)), scanned(video, work / str(number))
        yield f"{video.parent.name}: {judged(work / str(number), video)}"
        yield f"  {seconds:.1f} s beside {bare:.1f} s of bare decoding: {bare / seconds:.0%}; {peak:.0f} MB"


def long(videos: list[Path], work: Path) -> Iterator[str]:
    bare = timed(partial(decode, videos[0]))
    for copies in (1, 10):
        seconds, peak, steps = scanned(repeated(videos[0], copies, work / f"{copies}.mp4"), work / str(copies))
        length, halfway = steps[-1][1], steps[len(steps) // 2]
        halves = halfway[1] / halfway[0], (length - halfway[1]) / (steps[-1][0] - halfway[0])
        yield f"{length / 60:.0f} min: {judged(work / str(copies), videos[0], copies)}"
        yield f"  {length / seconds:.1f} times real time ({halves[0]:.1f}, then {halves[1]:.1f}); {peak:.0f} MB"
        yield f"  {bare * copies / seconds:.0%} of bare decoding speed"


def smallest(videos: list[Path], work: Path) -> Iterator[str]:
    """Six people of PETS, shrunk to 6x15 px, walk for three seconds across the empty start of a quiet scene."""
    with Video(PETS) as pets:
        boxes = [(number, pets_people()[number].boxes[0].astype(int).tolist()) for number in range(100, 700, 100)]
        figures = [resized(pets.frame(number).crop(*np.maximum(box, 0)), (6, 15)) for number, box in boxes]
    places = as_boxes([(x, y, x + 36, y + 15) for x in (420, 1290) for y in (150, 430, 800)])

    def shots(video: Video) -> Iterator[Pixels]:
        for frame in islice(video.frames(), 175):
            picture, walked = frame.rgb.copy(), (frame.index - 50) * 2 // 5
            for figure, (x, y, _, _) in zip(figures, places.astype(int), strict=True) if 0 <= walked < 30 else ():
                picture[y : y + 15, x + walked : x + walked + 6] = figure
            yield picture

    with Video(videos[0]) as video:
        write_video(work / "tiny.mp4", shots(video), video.fps)
    scanned(work / "tiny.mp4", work / "scan")
    with Store(work / "scan") as store:
        best = as_boxes([event.trail.best.box for event in EventList(store).events()])
    yield f"{touching(places, best).sum()} of {len(places)} found, {(~touching(best, places)).sum()} false events"


def crowd(videos: list[Path], work: Path) -> Iterator[str]:
    seconds, peak, steps = scanned(PETS, work)
    with Store(work) as store:
        events = list(EventList(store).events())
    people, covered, total = pets_people(), 0, 0
    for number, truth in enumerate(people):
        now = steps[-1][1] * number / len(people)
        boxes = as_boxes([event.box_at(now) for event in events if event.start <= now <= event.end])
        covered, total = covered + (iou(truth.boxes, boxes) > 0.3).any(axis=1).sum(), total + len(truth)
    visits = len({track for truth in people for track in truth.tracks.tolist()})
    yield f"PETS: {dict(Counter(event.label for event in events))} for {visits} labelled visits"
    yield f"  {covered / total:.0%} of their boxes are on an event"
    yield f"  {steps[-1][1] / seconds:.1f} times real time; {peak:.0f} MB"


def seek(videos: list[Path], work: Path) -> Iterator[str]:
    os.environ["FARWATCH_HOME"] = str(work)
    for muxer in ("mp4", "matroska", "mpegts", "h264"):
        path = repeated(videos[0], 20, work / f"hour.{muxer}", muxer)
        first, again = (timed(lambda path=path: Video(path).close()) for _ in range(2))
        with Video(path) as video:
            places = np.random.default_rng(0).integers(video.frame_count, size=20).tolist()
            shown, exact = ([1000 * timed(partial(take, at)) for at in places] for take in (video.preview, video.frame))
        path.unlink()
        yield (
            f"{muxer}, {video.duration / 60:.0f} min: indexed in {first:.1f} s, reopened in {1000 * again:.0f} ms;"
            f" a picture in {np.median(shown):.0f} ms (worst {max(shown):.0f}),"
            f" the exact frame in {np.median(exact):.0f} ms (worst {max(exact):.0f})"
        )


def filters(videos: list[Path], work: Path) -> Iterator[str]:
    """Random walks of eight corners each, spread over eight hours."""
    rng, count, size = np.random.default_rng(0), 100_000, (1920, 1080)
    routes = (rng.random((count, 1, 2)) + rng.normal(0, 0.05, (count, 8, 2)).cumsum(axis=1)).astype("<f4")
    with Store(work, create=True) as store:
        recording = Writer(store).register(Path(shutil.copy(videos[0], work / "gate_20240601_220000.mp4")), "gate")
        with store.database.transaction():
            for route, start in zip(routes, np.sort(rng.uniform(0, 28800, count)).tolist(), strict=True):
                label, height = ("person", "car", "motion")[int(start) % 3], 10 + start % 90
                store.database.rows(
                    "INSERT INTO events (recording, still, label, start, stop, score, height, picture_height, route)"
                    " VALUES (?, 0, ?, ?, ?, 0.5, ?, 1080, ?)",
                    (recording, label, start, start + start % 30, height, route.tobytes()),
                )
        zone = Shape("yard", ((300, 200), (1500, 150), (1700, 700), (1000, 1000), (800, 600), (200, 800)), size)
        line = Shape("fence", ((100, 900), (1800, 200)), size)
        store.save_camera(replace(store.cameras()["gate"], zones=(zone,), lines=(line,)))
        listing = EventList(store)
        yield f"loading {count} events: {1000 * timed(listing.select):.0f} ms"
        singly = {
            "class": {"labels": ["person"]},
            "time": {"since": time_of_day(23), "until": time_of_day(3)},
            "size and dwell": {"max_height": 40, "min_dwell": 5},
            "zone": {"zone": "yard"},
            "line": {"line": "fence"},
        }
        for name, wanted in (
            singly | {"all": {key: value for each in singly.values() for key, value in each.items()}}
        ).items():
            select = partial(listing.select, Filter(**wanted))
            yield f"{name}: {1000 * timed(select):.0f} ms, {len(select())} events"


def main() -> None:
    parts = {part.__name__: part for part in (quiet, long, smallest, crowd, seek, filters)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("videos", nargs="*", type=Path, help="quiet scenes; three are composed if none is given")
    arguments = parser.parse_args()
    composed = (scene("quiet", seed, scale) for seed, scale in SCENES)
    videos = arguments.videos or list(islice(composed, {"quiet": len(SCENES), "crowd": 0}.get(arguments.part, 1)))
    with tempfile.TemporaryDirectory() as work:
        for line in parts[arguments.part](videos, Path(work)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
