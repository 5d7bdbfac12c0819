"""Which of a dataset's classes is which of a model's."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress
from unicodedata import normalize

import numpy as np

from core.boxes import as_boxes, clipped, sides
from core.dataset import IGNORE_LABEL, Annotation, Dataset, Sample
from core.detections import Detections
from core.errors import FileError
from inference.coco import ANY_CLASS, Truth

NOT_SCORED = -2  # Neither a class nor ANY_CLASS.


class Naming:
    """The classes that are scored: those of the dataset that at least one of the models knows."""

    def __init__(self, dataset: Dataset, known: Sequence[str], renames: Mapping[str, str]) -> None:
        self._renames = {_folded(old): new for old, new in renames.items()}
        # A COCO crowd excuses its own class only. Elsewhere a region to ignore is meant for everything.
        self._crowds = dataset.format == "coco"
        findable = {self._key(name) for name in known}
        spellings = {self._key(name): self._renamed(name) for name in reversed(dataset.classes)}
        keys = dict.fromkeys(self._key(name) for name in dataset.classes)
        self._ids = {key: at for at, key in enumerate(key for key in keys if key in findable)}
        self.classes = [spellings[key] for key in self._ids]
        self.unknown = [spellings[key] for key in keys if key not in findable]
        if not self.classes:
            raise FileError(
                dataset.root,
                f"none of its classes ({', '.join(dataset.classes)}) is one that the models find "
                f"({', '.join(dict.fromkeys(known))}); train a model on it, or pair the names with --rename",
            )

    def id_of(self, name: str) -> int:
        return self._ids.get(self._key(name), NOT_SCORED)

    def lacking(self, model_classes: Sequence[str]) -> list[str]:
        known = {self.id_of(name) for name in model_classes}
        return [name for at, name in enumerate(self.classes) if at not in known]

    def objects(self, sample: Sample) -> list[Annotation]:
        """Those of `truth`, in its order. A box with no area in the image cannot be found, and is passed over."""
        objects = [each for each in sample.annotations if not each.ignore and self.id_of(each.label) != NOT_SCORED]
        usable = sides(clipped(as_boxes([each.box for each in objects]), sample.size)).min(axis=1) > 0
        return list(compress(objects, usable))

    def truth(self, sample: Sample) -> Truth:
        """Boxes are clipped to the image, as detections are."""
        objects, regions = self.objects(sample), [each for each in sample.annotations if each.ignore]
        return Truth(
            clipped(as_boxes([each.box for each in objects]), sample.size),
            np.array([self.id_of(each.label) for each in objects], np.int64),
            as_boxes([each.box for each in regions]),
            np.array([each.difficult for each in objects], bool),
            np.array([self._excused_by(each.label) for each in regions], np.int64),
        )

    def translated(self, found: Detections, model_classes: Sequence[str]) -> Detections:
        """Nobody labelled the cars in a dataset of people, so finding one is no false alarm."""
        ids = np.array([self.id_of(name) for name in model_classes])[found.classes]
        return Detections.of(found.boxes, found.scores, ids)[ids != NOT_SCORED]

    def _excused_by(self, label: str) -> int:
        return self.id_of(label) if self._crowds and label != IGNORE_LABEL else ANY_CLASS

    def _renamed(self, name: str) -> str:
        return self._renames.get(_folded(name), name)

    def _key(self, name: str) -> str:
        return _folded(self._renamed(name))


@cache
def _folded(name: str) -> str:
    return normalize("NFC", name.strip()).casefold()
