"""Runs several models over the same labelled images, and scores each."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import compress

import numpy as np

from core.ahead import read_ahead
from core.boxes import Box
from core.dataset import Sample
from core.detections import Detections
from core.errors import FileError
from core.images import load_image
from core.picture import Still
from core.progress import Progress
from inference.evaluation.figures import Record, best_confidence, figures
from inference.evaluation.matching import Matching, match
from inference.evaluation.naming import Naming
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still

MOST_MISTAKES = 1000  # Listed of each kind, for one model. All of them are counted.


@dataclass
class _Sheet:
    """One model's answers, an entry for each image."""

    model: Model
    found: list[Detections] = field(default_factory=list)
    matchings: list[Matching] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


class Trial:
    """Each image is decoded once and given to every model in turn, so a busy computer slows them all alike."""

    def __init__(self, models: Sequence[Model], naming: Naming, settings: Settings) -> None:
        self.samples: list[Sample] = []
        self._naming, self._settings = naming, settings
        self._sheets = [_Sheet(model) for model in models]

    def run(self, samples: Sequence[Sample], progress: Progress, warn: Callable[[str], None]) -> None:
        with read_ahead(_decoded(samples, warn)) as pictures:
            for done, (sample, picture) in enumerate(pictures):
                progress(done, len(samples))
                self.samples.append(sample)
                truth = self._naming.truth(sample)
                for sheet in self._sheets:
                    began = time.perf_counter()
                    found = detect_still(sheet.model, picture, self._settings)
                    sheet.seconds.append(time.perf_counter() - began)
                    sheet.found.append(self._naming.translated(found, sheet.model.classes))
                    sheet.matchings.append(match(truth, sheet.found[-1]))

    def best_confidences(self) -> list[float | None]:
        return [best_confidence(sheet.matchings) for sheet in self._sheets]

    def score(self, index: int, confidence: float) -> Record:
        sheet = self._sheets[index]
        seconds = float(np.median(sheet.seconds))  # The first pass, which warms the runtime up, does not sway it.
        shown = [each.above(confidence) for each in sheet.matchings]
        return {
            **figures(sheet.matchings, sheet.found, self._naming.classes, confidence),
            "ms_per_image": round(1000 * seconds, 1),
            "images_per_second": round(1 / seconds, 2),
            "misses": self._misses(shown),
            "false_alarms": self._false_alarms(shown),
        }

    def _misses(self, shown: Sequence[Matching]) -> list[Record]:
        """The largest first: they are the least excusable. Each box is as its label file has it."""
        missed = (
            (sample, each)
            for sample, matching in zip(self.samples, shown, strict=True)
            for each in compress(self._naming.objects(sample), matching.missed)
        )
        worst = nlargest(MOST_MISTAKES, missed, lambda pair: _area(pair[1].box))
        return [self._mistake(sample, self._naming.id_of(each.label), each.box) for sample, each in worst]

    def _false_alarms(self, shown: Sequence[Matching]) -> list[Record]:
        """The surest first: they are often objects that nobody labelled."""
        alarms = (
            (sample, matching.found, at)
            for sample, matching in zip(self.samples, shown, strict=True)
            for at in np.flatnonzero(~matching.hits)
        )
        return [
            self._mistake(sample, found.classes[at], found.boxes[at].astype(float).round(1))
            | {"score": round(float(found.scores[at]), 3)}
            for sample, found, at in nlargest(MOST_MISTAKES, alarms, lambda alarm: alarm[1].scores[alarm[2]])
        ]

    def _mistake(self, sample: Sample, class_id: int, box: Iterable[float]) -> Record:
        label = self._naming.classes[class_id]
        return {"image": str(sample.image.absolute()), "label": label, "box": list(map(float, box))}


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _decoded(samples: Sequence[Sample], warn: Callable[[str], None]) -> Iterator[tuple[Sample, Still]]:
    for sample in samples:
        try:
            yield sample, Still(load_image(sample.image))
        except FileError as error:
            warn(f"{error} (left out)")
