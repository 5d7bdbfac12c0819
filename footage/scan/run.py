"""Scanning footage into a store, on all cores."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av

from core.errors import FileError
from footage.evidence.manifest import file_sha256
from footage.recordings import Recording, find_footage
from footage.scan.observer import Lens
from footage.scan.stretch import Findings, Stretch, examine, stretches
from footage.scan.writer import Writer
from footage.store import Store
from footage.video import Video
from inference.model import Model
from inference.settings import Settings

MOST_WORKERS = 6  # Each holds about 150 MB at 1080p. Further cores go to their decoders and the network.
METHOD_VERSION = 1  # Raise it when a change should make old scans run again.


@dataclass(frozen=True)
class Progress:
    done: float  # seconds of footage, including what earlier runs examined
    total: float
    seconds_left: float | None
    path: Path | None = None  # the recording just worked on


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def scan(
    footage: Sequence[Path],
    store: Store,
    model_path: Path,
    settings: Settings | None = None,
    prepare: Callable[[list[Recording]], None] | None = None,
) -> Generator[Progress, None, None]:
    """Examine whatever is not yet in the store, yielding whenever more can be read from it. Close it to stop.

    A file that cannot be read gets a `problem`, and the scan goes on. `prepare` is called with the recordings once
    they are listed, and may change their cameras' settings.
    """
    files, writer, cores = find_footage(footage), Writer(store), usable_cores()
    workers = min(cores, MOST_WORKERS)
    lens = Lens(Model(model_path, threads=cores // workers), settings or Settings())
    with store.database.sole_scanner():
        with ThreadPoolExecutor(workers) as pool:
            numbers = set(pool.map(writer.register, files, files.values()))

        def listed() -> list[Recording]:
            return [recording for recording in store.recordings() if recording.id in numbers]

        if prepare:
            prepare(listed())
        digest = file_sha256(model_path)
        for recording in listed():
            writer.adopt(recording, _recipe(recording, lens, digest))
        waiting = [each for each in listed() if not each.problem and (each.scanned < each.duration or not each.scanned)]
        writer.survey()
        began, before = time.monotonic(), writer.totals(numbers)[0]

        def progress(path: Path | None) -> Progress:
            done, total = writer.totals(numbers)
            left = (total - done) * (time.monotonic() - began) / (done - before) if done > before else None
            return Progress(done, total, left, path)

        yield progress(None)
        with closing(_Crew(lens, workers, cores // workers)) as crew:
            for recording in crew.work_through(sorted(waiting, key=lambda each: each.start), writer):
                yield progress(recording.path)


def _recipe(recording: Recording, lens: Lens, digest: str) -> dict[str, Any]:
    camera = recording.camera
    return {
        "method": METHOD_VERSION,
        "model": lens.model.name,
        "model_sha256": digest,
        "smallest": lens.settings.smallest,
        "pixel_aspect": camera.pixel_aspect,
        "fps": camera.fps,
        "masks": [mask.scaled().tolist() for mask in camera.masks],
    }


class _Crew:
    """Threads are enough: the decoder, OpenCV and the network all work outside Python's lock."""

    def __init__(self, lens: Lens, workers: int, threads: int) -> None:
        self._lens, self._workers, self._threads = lens, workers, threads
        self._pool = ThreadPoolExecutor(workers, "scan")
        self._stop = threading.Event()
        self._videos: dict[int, Video] = {}  # the one that each thread has open
        self._failed: set[int] = set()

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)
        for video in self._videos.values():
            video.close()

    def work_through(self, recordings: list[Recording], writer: Writer) -> Iterator[Recording]:
        """Stretches are stored in order, so one number says how far each recording has got."""
        tasks = ((recording, stretch) for recording in recordings for stretch in self._plan(recording, writer))
        running: deque[tuple[Recording, Stretch, Future[Findings]]] = deque()
        while True:
            while len(running) < 3 * self._workers and (task := next(tasks, None)):
                running.append((*task, self._pool.submit(self._examine, *task)))
            if not running:
                return
            recording, stretch, future = running.popleft()
            if recording.id in self._failed:
                future.cancel()
                continue
            try:
                findings = future.result()
            except (FileError, OSError, av.FFmpegError) as error:
                self._fail(recording, error, writer)
            else:
                writer.add(recording, stretch, findings)
            yield recording

    def _plan(self, recording: Recording, writer: Writer) -> Iterator[Stretch]:
        try:
            video = recording.open()
        except (FileError, OSError, av.FFmpegError) as error:
            self._fail(recording, error, writer)
            return
        with video:
            writer.describe(recording, video)
            planned = [
                stretch
                for stretch in stretches(video, writer.elapsed.get(recording.id, 0))
                if stretch.end > recording.scanned
            ]
        yield from (stretch for stretch in planned if recording.id not in self._failed)

    def _fail(self, recording: Recording, error: FileError | OSError | av.FFmpegError, writer: Writer) -> None:
        self._failed.add(recording.id)
        writer.fail(recording, error.cause if isinstance(error, FileError) else f"cannot be read ({error.strerror})")

    def _examine(self, recording: Recording, stretch: Stretch) -> Findings:
        thread = threading.get_ident()
        if thread in self._videos and self._videos[thread].path != recording.path:
            self._videos.pop(thread).close()
        if thread not in self._videos:
            self._videos[thread] = recording.camera.open(recording.path, self._threads)
        lens = Lens(self._lens.model, self._lens.settings, recording.camera.masks)
        return examine(self._videos[thread], stretch, lens, self._stop)
