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
from converters.dealing import FREE, LEFT_OUT, TEST, TRAIN, VAL, Counts, Sides, counts_of
from converters.discover import require_samples
from converters.export import Written, write_dataset
from converters.fingerprints import Fingerprint, fingerprinted
from converters.ledger import NO_SIDE, RECORD_FILE, Ledger, read_record, record_bytes
from converters.planning import TOLERANCE, Method, Planner
from core.dataset import SPLITS, Dataset, Fault, Problem
from core.errors import UserError
from core.progress import Progress, unwatched

DEFAULT_RATIO = (8.0, 1.0, 1.0)
_OWN = "The dataset's own split was kept."
_METHODS = {
    Method.GROUPS: "Each clip, and each set of near-duplicates, is on one side.",
    Method.BLOCKS: "There are too few clips to share out whole, so they were cut into blocks of time, with gaps.",
    Method.ALIKE: "The images were cut into blocks in order of time.",
}
_NUMBERS = {"train": TRAIN, "val": VAL, "test": TEST, NO_SIDE: LEFT_OUT, None: FREE}
_NAMES = {number: name for name, number in _NUMBERS.items() if name}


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
        return Split(replace(dataset, problems=problems), _OWN, (), 0, record)

    ledger = Ledger(dataset.root, keys, recipe)
    if fresh or previous:
        ledger.sides = read_record(previous) if previous else {}
    own = np.array([FREE if fresh else _NUMBERS[sample.split] for sample in dataset.samples], np.int8)
    earlier = np.array([_NUMBERS[ledger.sides.get(key)] for key in keys], np.int8)
    sides, method, cautions = _plan(dataset, prints, own, earlier, shares, seed, progress)

    given = {key: _NAMES[side] for key, side in zip(keys, sides.tolist(), strict=True)}
    ledger.remember(given)
    pairs = list(zip(dataset.samples, sides.tolist(), strict=True))
    samples = tuple(replace(sample, split=SPLITS[side]) for sample, side in pairs if side >= 0)
    return Split(
        replace(dataset, samples=samples, problems=dataset.problems + tuple(cautions)),
        method,
        tuple(sample.image for sample, side in pairs if side == LEFT_OUT),
        int(np.count_nonzero(earlier >= 0)),
        record_bytes(given, recipe),
    )


def write_split(split: Split, out: Path, images: Images = Images.COPY, progress: Progress = unwatched) -> Written:
    return write_dataset(split.dataset, out, Target.YOLO, images, progress, {RECORD_FILE: split.record})


def _has_own_split(dataset: Dataset) -> bool:
    sides = {sample.split for sample in dataset.samples}
    return None not in sides and {"train", "val"} <= sides


def _plan(
    dataset: Dataset,
    prints: list[Fingerprint],
    own: Sides,
    earlier: Sides,
    shares: Counts,
    seed: int,
    progress: Progress,
) -> tuple[Sides, str, list[Problem]]:
    planned = np.arange(len(own))
    preface = f"{_OWN} " if (own >= 0).any() else ""
    if set(own.tolist()) == {TRAIN, TEST}:
        # Training needs a val side. It comes out of train, and the test set stays as it was published.
        planned = np.flatnonzero(own == TRAIN)
        own = np.where(own == TEST, own, FREE).astype(np.int8)
        earlier = np.where(earlier == TEST, FREE, earlier).astype(np.int8)
        shares = np.array([shares[TRAIN], shares[VAL], 0]) / (shares[TRAIN] + shares[VAL])
        preface = "The dataset's own test set was kept, and val taken from its train. "
    sides = np.where(own == FREE, earlier, own)
    if FREE not in sides and TRAIN in sides:
        return sides, "Nothing was added since the last split, so it stands.", []
    pins = np.maximum(sides[planned], FREE)  # Images that were left out get another chance.
    samples = [dataset.samples[index] for index in planned]
    plan = Planner(samples, [prints[index] for index in planned], pins, shares, seed, progress).plan()
    sides[planned] = plan.sides
    return sides, preface + _METHODS[plan.method], _cautions(dataset.root, plan.method, plan.sides, shares)


def _cautions(root: Path, method: Method, sides: Sides, shares: Counts) -> list[Problem]:
    counts = counts_of(sides).astype(int)
    problems = []
    if method is Method.ALIKE:
        alike = "its images are all much alike, so scores on val and test will flatter the model; label other moments"
        problems.append(Problem(Fault.LEAK, root, alike))
    if np.abs(counts / counts.sum() - shares).max() > max(TOLERANCE, 1 / counts.sum()) or not counts[shares > 0].all():
        reached = ":".join(map(str, counts))
        why = "the nearest to the ratio that keeps clips, near-duplicates and earlier sides as they are"
        problems.append(Problem(Fault.NOTE, root, f"{reached} images is {why}"))
    return problems
