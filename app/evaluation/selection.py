"""Chooses the images to score on, keeping away from those that any of the models has learnt from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from app.evaluation.choices import Side
from converters.check import find_leaks
from converters.fingerprints import fingerprinted
from converters.reports import count_of
from converters.split import assign_splits
from core.dataset import Dataset, Sample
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


def select(
    dataset: Dataset,
    exposures: Mapping[str, Exposure],
    side: Side,
    limit: int | None,
    progress: Progress,
    warn: Callable[[str], None],
) -> Selection:
    if side not in (Side.AUTO, Side.ALL) and not any(sample.split == side for sample in dataset.samples):
        dataset = assign_splits(dataset, progress=progress)
    known_problems = len(dataset.problems)
    dataset, prints = fingerprinted(dataset, progress)
    for problem in dataset.problems[known_problems:]:
        warn(f"{problem} (left out)")
    pairs = list(zip((sample.image for sample in dataset.samples), prints, strict=True))
    trained = {name: {path for path, image in pairs if met.trained_on(image)} for name, met in exposures.items()}
    learnt = set().union(*trained.values())
    tuned = {path for path, image in pairs if any(met.validated_on(image) for met in exposures.values())}

    name = _default_side(dataset) if side is Side.AUTO else side
    scored = [sample for sample in dataset.samples if name in (Side.ALL, sample.split)]
    if not scored:
        raise FileError(dataset.root, f"it has no usable images on the {name} side; try --split all")
    label = str(name)
    if side not in (Side.TRAIN, Side.ALL):
        fresh = [sample for sample in scored if sample.image not in learnt]
        if name is not Side.VAL:
            fresh = _with_objects([sample for sample in fresh if sample.image not in tuned]) or fresh
        if _with_objects(fresh) and len(fresh) < len(scored):
            warn(f"left out {count_of(len(scored) - len(fresh), 'image')} that went into training a model")
            scored, label = fresh, UNSEEN if name is Side.ALL else label
    scored = _spread(scored, limit)
    paths = {sample.image for sample in scored}

    counts = {model: len(paths & images) for model, images in trained.items()}
    for model, count in counts.items():
        if count:
            warn(f"{model} was trained on {count:,} of the {count_of(len(paths), 'image')} scored, which flatters it")
    if count := len(paths & tuned - learnt):
        warn(
            f"{count_of(count, 'scored image')} also served to choose a model's checkpoint, which flatters it a little"
        )
    if learnt and (leaks := [each for each in find_leaks(dataset, prints, progress) if each.image in paths]):
        warn(f"{count_of(len(leaks), 'scored image')} nearly the same as one on another side, such as {leaks[0]}")
    spare = [
        each
        for each in dataset.samples
        if name is not Side.VAL and each.image not in paths and each.image not in learnt
    ]
    validation = [each for each in spare if each.split == Side.VAL or (not each.split and each.image in tuned)]
    return Selection(label, scored, _spread(validation, min(limit or MOST_FOR_CONFIDENCE, MOST_FOR_CONFIDENCE)), counts)


def _default_side(dataset: Dataset) -> Side:
    """Published test sets often come without their labels."""
    for side in (Side.TEST, Side.VAL):
        if _with_objects([sample for sample in dataset.samples if sample.split == side]):
            return side
    return Side.ALL


def _with_objects(samples: list[Sample]) -> list[Sample]:
    """The samples, or none if there is nothing to find in any of them."""
    return samples if any(not each.ignore for sample in samples for each in sample.annotations) else []


def _spread(samples: Sequence[Sample], limit: int | None) -> list[Sample]:
    if limit is None or len(samples) <= limit:
        return list(samples)
    return [samples[at * len(samples) // limit] for at in range(limit)]
