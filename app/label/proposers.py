"""Where proposals come from, and which of them are still open on an image."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from core.annotations import Effect, Labels, Proposal
from core.annotations_geometry import fitted, whole_pixels
from core.boxes import as_boxes, iou, share_inside
from core.dataset import Annotation
from core.picture import Pixels, Still

if TYPE_CHECKING:
    from inference.model import Model

LOWEST_SCORE = 0.1
ALREADY_BOXED = 0.4  # IoU with a box that is there; low, as a pixel's difference is a lot to a tiny box
IN_IGNORED = 0.5


class Proposer(Protocol):
    """Making one must be quick: anything slow belongs in the first `propose`."""

    def propose(self, image: Path, rgb: Pixels) -> list[Proposal]:
        """Called on a background thread, one image at a time. A UserError turns proposals off."""
        ...

    def close(self) -> None:
        """Called on the GUI thread, perhaps during a `propose`, whose result is then dropped."""
        ...


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    start: Callable[[], Proposer]


def sources() -> list[Source]:
    """The first is the default."""
    from app.label.teacher import TEACHERS
    from app.library import default_model, model_names

    names = dict.fromkeys([default_model(), *model_names()])
    models = [Source(name, partial(ModelProposer, name)) for name in names]
    return models + [Source(name, start) for name, start in TEACHERS.items()]


class ModelProposer:
    """A model from the library, run in tiles at its own scale where the image is large."""

    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _model(self) -> "Model":
        from app.library import resolve_model
        from inference.model import Model

        return Model(resolve_model(self._name), threads=max(1, (os.cpu_count() or 2) // 2))  # The rest is for drawing.

    def propose(self, image: Path, rgb: Pixels) -> list[Proposal]:
        from inference.settings import Settings
        from inference.stills import detect_still
        from inference.suppression import without_runners_up

        found = without_runners_up(detect_still(self._model, Still(rgb), Settings()).above(LOWEST_SCORE))
        return [
            Proposal(Annotation(self._model.classes[index], tuple(box), model=self._name), score)
            for box, score, index in zip(found.boxes.tolist(), found.scores.tolist(), found.classes, strict=True)
        ]

    def close(self) -> None:
        """The model goes when the last `propose` returns."""


class Proposals:
    """`found` came from the source in use; `sent` came with a frame from Review, and stand in until then."""

    def __init__(self) -> None:
        self.found: dict[Path, list[Proposal]] = {}
        self.sent: dict[Path, list[Proposal]] = {}
        self.confidence = 0.3
        self._settled: set[tuple[Path, object]] = set()

    def open_on(self, image: Path, labels: Labels, size: tuple[int, int], classes: Sequence[str]) -> list[Proposal]:
        """Surest first, on whole pixels, and in the dataset's own spelling of each class."""
        offered = self.sent.get(image, [])
        if image in self.found:
            offered = [proposal for proposal in self.found[image] if proposal.score >= self.confidence]
        spelling = {name.casefold(): name for name in reversed(classes)}
        proposals = []
        for proposal in sorted([] if labels.verified else offered, key=lambda proposal: -proposal.score):
            item = proposal.annotation
            if (box := fitted(whole_pixels(item.box), size)) and (image, box) not in self._settled:
                label = spelling.get(item.label.casefold(), item.label)
                proposals.append(Proposal(replace(item, label=label, box=box), proposal.score))
        return _uncovered(proposals, labels.annotations)

    def settling(self, image: Path, annotations: Iterable[Annotation]) -> Effect:
        """Accepted or rejected, a proposal does not come back unless that is undone."""
        keys = {(image, item.box) for item in annotations}
        return Effect(lambda: self._settled.update(keys), lambda: self._settled.difference_update(keys), image)


def _uncovered(proposals: list[Proposal], present: Sequence[Annotation]) -> list[Proposal]:
    if not proposals:
        return proposals
    boxes = as_boxes([proposal.annotation.box for proposal in proposals])
    boxed = iou(boxes, as_boxes([item.box for item in present if not item.ignore])) >= ALREADY_BOXED
    ignored = share_inside(boxes, as_boxes([item.box for item in present if item.ignore])) >= IN_IGNORED
    covered = boxed.sum(axis=1) + ignored.sum(axis=1)
    return [proposal for proposal, hidden in zip(proposals, covered, strict=True) if not hidden]
