"""Chooses the images to score on, keeping away from those that any of the models has learnt from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from app.evaluation.choices import Side
from converters.check import find_leaks
from converters.clips import find_clips
from converters.fingerprints import Fingerprint, fingerprinted
from converters.likeness import Likeness
from converters.reports import count_of
from converters.split import assign_splits
from core.dataset import Dataset, Problem, Sample
from core.errors import FileError
from core.progress import Progress
from training.exposure import Exposure

MOST_FOR_CONFIDENCE = 200  # Images. More would hardly move the choice.
UNSEEN = "unseen"


@dataclass(frozen=True)
class Selection:
    side: str  # A side of the split, "all", or UNSEEN.
    scored: list[Sample]
    validation: list[Sample]  # For choosing a confidence. None of them is scored.
    trained_on: dict[str, int]  # For each model, how many of the scored images it has learnt from.


@dataclass(frozen=True)
class _Met:
    """The images of a dataset that the models have met."""

    trained: dict[str, set[Path]]  # By model.
    learnt: set[Path]  # By any of them.
    tuned: set[Path]  # These chose a checkpoint.

    @staticmethod
    def of(dataset: Dataset, prints: Sequence[Fingerprint], exposures: Mapping[str, Exposure]) -> "_Met":
        pairs = [(sample.image, image) for sample, image in zip(dataset.samples, prints, strict=True)]
        trained = {name: {path for path, image in pairs if met.trained_on(image)} for name, met in exposures.items()}
        learnt = set().union(*trained.values())
        tuned = {path for path, image in pairs if any(met.validated_on(image) for met in exposures.values())}
        return _Met(trained, learnt, tuned - learnt)


def select(
    dataset: Dataset,
    exposures: Mapping[str, Exposure],
    asked: Side,
    limit: int | None,
    progress: Progress,
    warn: Callable[[str], None],
) -> Selection:
    if asked not in (Side.AUTO, Side.ALL) and not any(sample.split == asked for sample in dataset.samples):
        dataset = assign_splits(dataset, progress=progress)
    dataset, prints = fingerprinted(replace(dataset, problems=()), progress)
    for problem in dataset.problems:
        warn(f"{problem} (left out)")
    met = _Met.of(dataset, prints, exposures)
    side = _default_side(dataset) if asked is Side.AUTO else asked
    offered = [sample for sample in dataset.samples if side in (Side.ALL, sample.split)]
    if not offered:
        raise FileError(dataset.root, f"it has no usable images on the {side} side; try --split all")

    fresh = offered
    if asked not in (Side.TRAIN, Side.ALL) and (met.learnt or met.tuned):
        shunned = [met.learnt] if side is Side.VAL else [met.learnt | met.tuned, met.learnt]
        if side is Side.ALL:  # No split has put a gap beside the frames that were learnt.
            shunned.insert(0, _with_neighbours(shunned[0], dataset, prints, progress))
        remainders = ([sample for sample in offered if sample.image not in images] for images in shunned)
        fresh = next(filter(_has_objects, remainders), offered)
    if left_out := len(offered) - len(fresh):
        warn(f"left out {count_of(left_out, 'image')} that a model was trained or tuned on, or that are too like those")
    scored = _spread(fresh, limit)
    paths = {sample.image for sample in scored}
    leaks = find_leaks(dataset, prints, progress) if met.learnt else []
    for caution in _cautions(paths, met, [leak for leak in leaks if leak.image in paths]):
        warn(caution)

    spare = [] if side is Side.VAL else [each for each in dataset.samples if each.image not in paths]
    checks = [each for each in spare if each.split == Side.VAL or (not each.split and each.image in met.tuned)]
    return Selection(
        UNSEEN if side is Side.ALL and left_out else str(side),
        scored,
        _spread([each for each in checks if each.image not in met.learnt], MOST_FOR_CONFIDENCE, limit),
        {model: len(paths & images) for model, images in met.trained.items()},
    )


def _with_neighbours(
    images: set[Path], dataset: Dataset, prints: Sequence[Fingerprint], progress: Progress
) -> set[Path]:
    """The images, their near-duplicates, and the frames that a split would leave as a gap beside them."""
    likeness = Likeness(dataset.samples, prints, progress)
    known = np.array([sample.image in images for sample in dataset.samples])
    near = [one for one, _ in likeness.duplicates_across(np.flatnonzero(~known), np.flatnonzero(known))]
    for clip in find_clips(dataset.samples, prints, likeness)[0]:
        if clip.certain:
            close = np.convolve(known[clip.members], np.ones(2 * clip.gap + 1))[clip.gap : -clip.gap] > 0
            near += compress(clip.members, close)
    return images | {dataset.samples[index].image for index in near}


def _cautions(scored: set[Path], met: _Met, leaks: Sequence[Problem]) -> Iterator[str]:
    for model, images in met.trained.items():
        if count := len(scored & images):
            yield f"{model} was trained on {count:,} of the {count_of(len(scored), 'image')} scored, which flatters it"
    if count := len(scored & met.tuned):
        yield f"{count_of(count, 'scored image')} also served to choose a checkpoint, which flatters it a little"
    if leaks:
        yield f"the split leaks in {count_of(len(leaks), 'scored image')}, such as {leaks[0]}"


def _default_side(dataset: Dataset) -> Side:
    """Published test sets often come without their labels."""
    for side in (Side.TEST, Side.VAL):
        if _has_objects([sample for sample in dataset.samples if sample.split == side]):
            return side
    return Side.ALL


def _has_objects(samples: Sequence[Sample]) -> bool:
    return any(not each.ignore for sample in samples for each in sample.annotations)


def _spread(samples: Sequence[Sample], *limits: int | None) -> list[Sample]:
    count = min([len(samples), *filter(None, limits)])
    return [samples[at * len(samples) // count] for at in range(count)]
