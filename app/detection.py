"""Runs a model over images and videos, and words what it finds as JSON lines."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.ahead import read_ahead
from core.detections import NO_TRACK, Detections
from core.errors import FileError
from core.images import IMAGE_SUFFIXES, load_image
from core.picture import Still
from core.walking import files_below
from footage.suffixes import VIDEO_SUFFIXES
from footage.video import Video
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still
from inference.stream import StreamDetector

READABLE = IMAGE_SUFFIXES | VIDEO_SUFFIXES
Analysed = tuple[int, float, Detections, float]  # frame, time, objects, share of the source done


def find_sources(source: Path) -> list[Path]:
    if not source.exists():
        raise FileError(source, "no such file")
    if not source.is_dir():
        return [source]
    found = files_below(source, READABLE)
    if not found:
        raise FileError(source, "there are no images or videos in this folder")
    return found


@dataclass
class Detection:
    model: Model
    settings: Settings
    confidence: float | None = None
    every: int = 1
    pixel_aspect: float | None = None
    fps: float | None = None
    pictures: int = 0
    objects: int = 0

    def lines(
        self, root: Path, sources: list[Path], report: Callable[[float, float], None], warn: Callable[[object], None]
    ) -> Iterator[str]:
        """In a folder, a file that cannot be read is named and passed over."""
        for number, path in enumerate(sources):
            name = path.name if path == root else path.relative_to(root).as_posix()
            try:
                for frame, time, found, done in self._analyse(path, warn):
                    record = {"source": name, "frame": frame, "time": round(time, 4), "objects": self._objects(found)}
                    yield json.dumps(record) + "\n"
                    report(number + done, len(sources))
            except FileError as error:
                if len(sources) == 1:
                    raise
                warn(error)
        if not self.pictures:
            raise FileError(root, "none of its images or videos can be read")

    def _analyse(self, path: Path, warn: Callable[[object], None]) -> Iterator[Analysed]:
        if path.suffix.lower() in IMAGE_SUFFIXES:
            yield 0, 0.0, detect_still(self.model, Still(load_image(path)), self.settings), 1.0
            return
        detector = StreamDetector(self.model, self.settings)
        with (
            Video(path, pixel_aspect=self.pixel_aspect, fps=self.fps) as video,
            read_ahead(video.frames(every=self.every)) as frames,
        ):
            for frame in frames:
                yield frame.index, frame.time, detector.step(frame, frame.time), (frame.index + 1) / video.frame_count
            for warning in video.warnings:
                warn(warning)

    def _objects(self, found: Detections) -> list[dict[str, Any]]:
        found = found.above(self.model.card.confidence if self.confidence is None else self.confidence)
        self.pictures += 1
        self.objects += len(found)
        columns = found.classes, found.scores.astype(float).round(4), found.boxes.astype(float).round(2), found.tracks
        return [
            {"label": self.model.classes[label], "score": score, "box": box, "track": None if id_ == NO_TRACK else id_}
            for label, score, box, id_ in zip(*(column.tolist() for column in columns), strict=True)
        ]
