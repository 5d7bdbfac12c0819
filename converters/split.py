"""Splits a dataset into train, val and test so that no side has seen another's pictures."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from converters.check import find_leaks
from converters.choices import Images, Target
from converters.dealing import FREE, LEFT_OUT, TEST, TRAIN, VAL, Counts, Sides
from converters.discover import require_samples
from converters.export import Written, write_dataset
from converters.fingerprints import fingerprinted
from converters.ledger import RECORD_FILE, Ledger, read_record, record_bytes
from converters.planning import TOLERANCE, Planner
from core.dataset import SPLITS, Dataset, Fault, Problem
from core.errors import UserError
from core.progress import Progress, unwatched

DEFAULT_RATIO = (8.0, 1.0, 1.0)
_METHODS = {
    "own": "The dataset's own split was kept.",
    "groups": "Each clip, and each set of near-duplicates, is on one side.",
    "blocks": "There are too few clips to share out whole, so they were cut into blocks of time with gaps between.",
    "alike": "The images were cut into blocks in order of time.",
}


@dataclass(frozen=True)
class Split:
    dataset: Dataset  # Every sample has its side. Those left out are not in it.
    method: str  # A sentence for the user.
    left_out: tuple[Path, ...]  # Images in a gap, or too like one on another side.
    kept: int  # Images that stayed where an earlier split put them.
    record: bytes

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(sample.split for sample in self.dataset.samples)
        return {side: counts[side] for side in SPLITS}


def parse_ratio(text: str) -> tuple[float, ...]:
    """train:val:test, or train:val."""
    try:
        ratio = tuple(float(part.strip(" %")) for part in re.split("[:/,]", text))
    except ValueError:
        ratio = ()
    if len(ratio) not in (2, 3) or not math.isfinite(sum(ratio)) or min(ratio) < 0 or ratio[0] == 0:
        raise UserError(f"{text!r} is not a ratio: write train:val:test, such as 8:1:1, with train above 0")
    return (*ratio, 0.0)[:3]


def assign_splits(
    dataset: Dataset, ratio: Sequence[float] = DEFAULT_RATIO, seed: int = 0, progress: Progress = unwatched
) -> Dataset:
    """The dataset with a side for every sample, exactly as `farwatch split` would write it."""
    if _has_own_split(dataset):
        return dataset
    return split_dataset(dataset, ratio, seed, progress=progress).dataset


def split_dataset(
    dataset: Dataset,
    ratio: Sequence[float] = DEFAULT_RATIO,
    seed: int = 0,
    *,
    fresh: bool = False,
    previous: Path | None = None,
    progress: Progress = unwatched,
) -> Split:
    """`fresh` sets aside the dataset's own split and any earlier one. `previous` is an earlier split's output."""
    dataset, prints = fingerprinted(dataset, progress)
    require_samples(dataset)
    shares = np.array([*ratio, 0][:3], np.float64) / sum(ratio)
    keys = [f"{item.checksum} {sample.image.name}" for sample, item in zip(dataset.samples, prints, strict=True)]
    recipe = f"{':'.join(f'{share:.4g}' for share in shares)} seed {seed}"
    if _has_own_split(dataset) and not fresh:
        record = record_bytes({key: str(item.split) for key, item in zip(keys, dataset.samples, strict=True)}, recipe)
        problems = dataset.problems + tuple(find_leaks(dataset, prints, progress))
        return Split(replace(dataset, problems=problems), _METHODS["own"], (), 0, record)

    ledger = Ledger(dataset.root, keys, recipe)
    if fresh or previous:
        ledger.sides = read_record(previous) if previous else {}
    own = _side_numbers([None if fresh else sample.split for sample in dataset.samples])
    earlier = _side_numbers([ledger.sides.get(key) for key in keys])
    pins, shares, closed = _pins(own, earlier, shares)
    open_ = np.flatnonzero(~closed)
    samples = [dataset.samples[index] for index in open_]
    plan = Planner(samples, [prints[index] for index in open_], pins[open_], shares, seed, progress).plan()
    sides = pins.copy()
    sides[open_] = plan.sides

    given = {key: SPLITS[side] for key, side in zip(keys, sides, strict=True) if side >= 0}
    ledger.remember(given)
    pairs = list(zip(dataset.samples, sides, strict=True))
    result = replace(
        dataset,
        samples=tuple(replace(sample, split=SPLITS[side]) for sample, side in pairs if side >= 0),
        problems=dataset.problems + tuple(_cautions(dataset.root, plan.method, plan.sides, shares)),
    )
    method = _METHODS[plan.method]
    if (own >= 0).any():
        method = f"The dataset's own split was kept{', and val taken from its train' if closed.any() else ''}. {method}"
    left_out = tuple(sample.image for sample, side in pairs if side == LEFT_OUT)
    return Split(result, method, left_out, int(np.count_nonzero(earlier >= 0)), record_bytes(given, recipe))


def write_split(split: Split, out: Path, images: Images = Images.COPY, progress: Progress = unwatched) -> Written:
    return write_dataset(split.dataset, out, Target.YOLO, images, progress, {RECORD_FILE: split.record})


def _has_own_split(dataset: Dataset) -> bool:
    sides = {sample.split for sample in dataset.samples}
    return None not in sides and {"train", "val"} <= sides


def _side_numbers(names: list[str | None]) -> Sides:
    return np.array([SPLITS.index(name) if name else FREE for name in names], np.int8)


def _pins(own: Sides, earlier: Sides, shares: Counts) -> tuple[Sides, Counts, np.typing.NDArray[np.bool_]]:
    """Sides that are settled, the shares to aim at, and the images that take no part in the planning."""
    closed = np.zeros(len(own), bool)
    if TRAIN in own and TEST in own and VAL not in own and FREE not in own:
        # Training needs a val side. It comes out of train, and the test set stays as it was published.
        closed = own == TEST
        own = np.where(closed, own, FREE).astype(np.int8)
        earlier = np.where(earlier == TEST, FREE, earlier).astype(np.int8)
        shares = np.array([shares[TRAIN], shares[VAL], 0]) / (shares[TRAIN] + shares[VAL])
    return np.where(own == FREE, earlier, own), shares, closed


def _cautions(root: Path, method: str, sides: Sides, shares: Counts) -> list[Problem]:
    counts = np.bincount(sides[sides >= 0], minlength=3)
    problems = []
    if method == "alike" and counts[TRAIN] < counts.sum():
        alike = "its images are all much alike, so scores on val and test will flatter the model; label other moments"
        problems.append(Problem(Fault.LEAK, root, alike))
    if np.abs(counts / counts.sum() - shares).max() > max(TOLERANCE, 1 / counts.sum()) or not counts[shares > 0].all():
        reached = ":".join(map(str, counts))
        why = "the nearest to the ratio that keeps clips, near-duplicates and earlier sides as they are"
        problems.append(Problem(Fault.NOTE, root, f"{reached} images is {why}"))
    return problems
