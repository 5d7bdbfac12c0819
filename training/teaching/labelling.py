"""Takes frames from a video and has the teacher label them, within a time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from converters.voc import VocDocument
from core.annotations_geometry import fitted, whole_pixels
from core.atomic import write_bytes
from core.boxes import Boxes, Size, as_boxes
from core.dataset import IGNORE_LABEL, Annotation
from core.errors import FileError
from core.images import load_image
from core.picture import Still
from footage.sampling import save_frames
from footage.video import Video
from training.teaching.cleaning import DOUBTFUL, Cleaned, Look, clean
from training.teaching.moments import choose_moments
from training.teaching.scenery import Scenery
from training.teaching.teacher import Teacher
from training.teaching.zoom import affordable_zoom, surveyed_zoom

CHOOSING_SHARE = 0.15
SCENERY_VIEWS = 11
NOTABLY_FURTHER = 0.7


@dataclass
class Labelling:
    """`deadline` is a time.monotonic(). One burst is labelled however late it is. `report` may raise to cancel."""

    teacher: Teacher
    video: Video
    folder: Path
    deadline: float
    report: Callable[[dict[str, Any]], None]

    def run(self, most_moments: int) -> None:
        """Write frames and their VOC files."""
        moments = choose_moments(self.video, most_moments, CHOOSING_SHARE * self._seconds_left, self._choosing)
        self._tell("label", 0)
        scenery, zoom = self._prepare(moments)
        of_scenery = self._look_at_scenery(scenery, zoom)
        images: list[tuple[Path, Size]] = []
        bursts, began = [], time.monotonic()
        for done, moment in enumerate(moments):
            spent = time.monotonic() - began
            if images and self._seconds_left < spent / done:
                break
            self._tell("label", max(done / len(moments), spent / (spent + self._seconds_left + 1e-9)))
            bursts.append(self._burst(moment, scenery, zoom, images))
        if not images:
            raise FileError(self.video.path, "every frame that was tried is damaged")
        for (image, size), labels in zip(images, clean(bursts, of_scenery), strict=True):
            self._write(image, size, labels)

    @property
    def _seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def _choosing(self, done: float, total: float | None) -> None:
        if done % 25 == 0:
            self._tell("choose", done / (total or done or 1))

    def _tell(self, stage: str, progress: float) -> None:
        self.report({"event": "stage", "stage": stage, "progress": round(progress, 3)})

    def _prepare(self, moments: Sequence[range]) -> tuple[Scenery, float]:
        firsts = sorted(moment[0] for moment in moments[:SCENERY_VIEWS])
        views = [Still(self.video.frame(index).rgb) for index in firsts]
        scenery = Scenery([view.rgb for view in views])
        wanted = surveyed_zoom(self.teacher, scenery, views)
        zoom = affordable_zoom(self.teacher, scenery, views, wanted, self._seconds_left)
        if zoom < NOTABLY_FURTHER * wanted:
            message = "there is too little time for the teacher to look as closely as it should; give more minutes"
            self.report({"event": "warning", "message": message})
        return scenery, zoom

    def _look_at_scenery(self, scenery: Scenery, zoom: float) -> list[Look]:
        """Everywhere once, which spares each frame the parts where nothing has changed. Then a second opinion."""
        first = self._look(scenery.picture, 0, scenery, zoom, None)
        second = self._look(scenery.picture, 0, scenery, zoom, first.found.above(DOUBTFUL).boxes, mirrored=True)
        return [Look(0, look.found, look.still, look.viewed, as_boxes([])) for look in (first, second)]

    def _burst(self, moment: range, scenery: Scenery, zoom: float, images: list[tuple[Path, Size]]) -> list[Look]:
        looks: list[Look] = []
        for index in moment:
            if self.video.frame(index).damaged:
                continue
            [image] = save_frames(self.video, [index], self.folder)
            picture, moment_time = Still(load_image(image)), self.video.time_of(index)
            looks.append(
                self._look(picture, moment_time, scenery, zoom, scenery.changes(picture), len(images) % 2 == 1)
            )
            images.append((image, picture.size))
        return looks

    def _look(
        self, picture: Still, when: float, scenery: Scenery, zoom: float, places: Boxes | None, mirrored: bool = False
    ) -> Look:
        regions = self.teacher.regions(picture.size, zoom, places)
        found = self.teacher.look(picture.rgb, regions, mirrored)
        viewed = as_boxes([region.box for region in regions])
        return Look(when, found, scenery.holds(picture, found.boxes), viewed, places)

    def _write(self, image: Path, size: Size, labels: Cleaned) -> None:
        names = [self.teacher.classes[index] for index in labels.objects.classes] + [IGNORE_LABEL] * len(labels.ignored)
        annotations = [
            Annotation(name, box, ignore=name == IGNORE_LABEL, model=self.teacher.name)
            for name, corners in zip(names, np.vstack([labels.objects.boxes, labels.ignored]).tolist(), strict=True)
            if (box := fitted(whole_pixels(tuple(corners)), size))
        ]
        path = image.with_suffix(".xml")
        if not path.exists():  # Someone may have corrected the labels of an earlier attempt.
            write_bytes(path, VocDocument(path, image, size).render(annotations))
