"""The open dataset, arranged for the views. All of it is made away from the GUI thread."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from app.label.places import recall
from app.settings import Preferences
from app.workspace import Request
from converters.check import box_problems, check_dataset, worst_first
from converters.discover import read_dataset
from core.annotations import Labels
from core.boxes import Box
from core.dataset import Dataset, Problem, Sample
from core.progress import Progress
from widgets.dataset.overview import Figures
from widgets.wall import Crop

ORDERS = ("In order of images", "Smallest first", "Largest first", "Oddest shape first")


@dataclass(frozen=True)
class Source:
    """Where a dataset is read from."""

    path: Path
    images: Path | None = None
    save_folder: Path | None = None
    class_file: Path | None = None

    @staticmethod
    def of(request: Request, preferences: Preferences) -> "Source":
        """What the request leaves out is as Label last had it."""
        path = request.path.absolute()
        place = recall(preferences, path)
        return Source(path, None, request.save_dir or place.save_dir, request.class_file or place.class_file)

    def read(self, progress: Progress, shown: "Contents | None" = None) -> Dataset:
        return read_dataset(
            self.path,
            self.images,
            save_folder=self.save_folder,
            class_file=self.class_file,
            progress=progress,
            earlier=shown.samples if shown else None,
        )


@dataclass(frozen=True)
class Contents:
    dataset: Dataset
    figures: Figures
    samples: dict[Path, Sample]  # by image

    @staticmethod
    def of(dataset: Dataset) -> "Contents":
        return Contents(dataset, Figures.of(dataset), {sample.image: sample for sample in dataset.samples})

    def checked(self, progress: Progress) -> "Contents":
        """With the check's findings, and without any image that it could not decode."""
        dataset = check_dataset(self.dataset, progress)
        if len(dataset.samples) == len(self.samples):
            return replace(self, dataset=replace(self.dataset, problems=dataset.problems))
        return Contents.of(dataset)

    def crops(self, label: str, order: str) -> list[Crop]:
        crops = [
            (sample.image, item)
            for sample in self.dataset.samples
            for item in sample.annotations
            if item.label == label
        ]
        if order == ORDERS[0] or not crops:
            return crops
        usual = median(_shape(item.box) for _, item in crops)
        keys: list[Callable[[Box], float]] = [_area, lambda box: -_area(box), lambda box: -abs(_shape(box) - usual)]
        key = keys[ORDERS.index(order) - 1]
        return sorted(crops, key=lambda crop: key(crop[1].box))

    def edited(self, changes: Mapping[Path, Labels]) -> "Contents":
        """With these images' new labels, and their boxes checked again."""
        changed = {
            image: replace(self.samples[image], annotations=labels.annotations)
            for image, labels in changes.items()
            if image in self.samples
        }
        problems: list[Problem] = [item for item in self.dataset.problems if not (item.box and item.image in changed)]
        problems += [problem for sample in changed.values() for problem in box_problems(sample)]
        samples = tuple((self.samples | changed).values())
        return Contents.of(replace(self.dataset, samples=samples, problems=worst_first(problems)))


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _shape(box: Box) -> float:
    return math.log(max(box[2] - box[0], 0.1) / max(box[3] - box[1], 0.1))
