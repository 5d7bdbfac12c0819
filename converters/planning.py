"""Chooses a split. Plans are tried from the safest down, and the first that comes near the ratio is taken."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from converters.clips import Clip, find_clips
from converters.dealing import FREE, LEFT_OUT, TEST, TRAIN, VAL, Counts, Group, Sides, counts_of, cut, deal
from converters.fingerprints import Fingerprint
from converters.likeness import Likeness, Pair
from core.dataset import Sample
from core.progress import Progress

TOLERANCE = 0.03
_MOST_LEFT_OUT = 0.3
_RETRIES = 30
_ORDERS = (TRAIN, VAL, TEST), (TEST, VAL, TRAIN), (VAL, TRAIN, TEST), (TEST, TRAIN, VAL)


@dataclass(frozen=True)
class Plan:
    sides: Sides
    method: str


class Planner:
    """`pins` are the sides that images have already, which no plan changes."""

    def __init__(
        self,
        samples: Sequence[Sample],
        prints: Sequence[Fingerprint],
        pins: Sides,
        shares: Counts,
        seed: int,
        progress: Progress,
    ) -> None:
        self._pins = pins
        self._shares = shares
        self._seed = seed
        self._progress = progress
        self._classes = [frozenset(item.label for item in sample.annotations if not item.ignore) for sample in samples]
        self._names = [sample.image.name for sample in samples]
        self._likeness = Likeness(samples, prints, progress)
        clips, self._links = find_clips(samples, prints, self._likeness)
        self._clips = [clip for clip in clips if clip.certain]
        self._doubtful = [clip for clip in clips if not clip.certain]

    def plan(self) -> Plan:
        likeness = self._likeness
        clips, doubtful = self._links + _chains(self._clips), _chains(self._doubtful)
        attempts = [clips + doubtful + likeness.alike, clips + doubtful + likeness.duplicates] if doubtful else []
        for links in attempts:
            if plan := self._whole(links, doubtful=True):
                return plan
        for links in (clips + likeness.alike, clips + likeness.duplicates, clips + self._outside_clips()):
            if plan := self._whole(links):
                return plan
        blocks = self._in_blocks(strict=True)
        if self._is_good(blocks):
            return Plan(blocks, "blocks")
        return self._last_resort(clips, blocks)

    def _last_resort(self, clips: list[Pair], blocks: Sides) -> Plan:
        """The ratio cannot be met without a leak, so it gives way."""
        whole = self._without_duplicates(
            deal(self._groups(clips + self._likeness.duplicates), self._pins, self._shares)
        )
        plans = [plan for plan in (Plan(whole, "groups"), Plan(blocks, "blocks")) if self._is_usable(plan.sides)]
        if plans:
            return min(plans, key=lambda plan: self._miss(plan.sides))
        if counts_of(whole)[VAL]:
            return Plan(whole, "groups")
        # Nearly every image is like every other, as in a few seconds of a still scene. Time is all that parts them.
        return Plan(self._in_blocks(strict=False), "alike")

    def _whole(self, links: list[Pair], doubtful: bool = False) -> Plan | None:
        groups = self._groups(links)
        if max(len(group.members) for group in groups) > (self._shares.max() + TOLERANCE) * len(self._pins) + 1:
            return None
        for attempt in range(_RETRIES if len(groups) < 200 else 1):
            shuffled = sorted(groups, key=lambda group: self._rank(group.members, attempt)) if attempt else groups
            sides = deal(shuffled, self._pins, self._shares)
            if self._is_good(sides) and (not doubtful or self._covers_classes(sides)):
                sides = self._without_duplicates(self._with_gaps(sides))
                return Plan(sides, "groups") if self._is_good(sides) else None
        return None

    def _in_blocks(self, strict: bool) -> Sides:
        pins, line = self._line()
        order = _ORDERS[self._seed % len(_ORDERS)]
        best = self._best_cut(line, pins, order, strict)
        for start in range(1, min(len(line), 8)):
            if self._trains_every_class(best):
                break
            other = self._best_cut(line[start:] + line[:start], pins, order, strict)
            best = other if self._is_good(other) and self._trains_every_class(other) else best
        return best

    def _best_cut(self, line: list[list[int]], pins: Sides, order: Sequence[int], strict: bool) -> Sides:
        """Gaps and near-duplicates take images from each side, so the cuts are moved until the rest is in ratio."""
        total = len(pins)
        wanted = self._quotas(total)
        tried = []
        for attempt in range(10):
            sides = self._with_gaps(cut(line, pins, wanted, order, slack=0.02 * total if attempt < 2 else 0))
            sides = self._without_duplicates(sides) if strict else self._with_copies_together(sides)
            tried.append(sides)
            counts = counts_of(sides)
            if self._is_usable(sides) and self._miss(sides) <= TOLERANCE / (
                1 if attempt < 2 and counts.sum() == total else 3
            ):
                break
            wanted = np.maximum(wanted + self._quotas(counts.sum()) - counts, 0)
        return min(tried, key=lambda sides: (not self._is_usable(sides), not counts_of(sides)[VAL], self._miss(sides)))

    def _quotas(self, total: float) -> Counts:
        quotas = np.where(self._shares > 0, np.maximum(self._shares * total, 1), 0)
        quotas[TRAIN] = max(total - quotas[VAL] - quotas[TEST], 1)
        return quotas

    def _line(self) -> tuple[Sides, list[list[int]]]:
        """Pins, extended to the frames between pinned frames, and what is still free as runs in order of time."""
        pins = self._pins.copy()
        runs = []
        for clip in self._clips:
            members = np.array(clip.members)
            for before, after in pairwise(np.flatnonzero(pins[members] >= 0)):
                if after > before + 1:
                    side = pins[members[before]]
                    pins[members[before + 1 : after]] = side if side == pins[members[after]] else LEFT_OUT
            stretches = groupby(clip.members, key=lambda index: pins[index] == FREE)
            runs += [list(stretch) for free, stretch in stretches if free]
        in_clips = {index for clip in self._clips for index in clip.members}
        for group in self._groups(self._links + self._likeness.duplicates):
            if loose := [index for index in group.members if index not in in_clips and pins[index] == FREE]:
                runs.append(loose)
        # Long runs go last, where the cuts fall, so that at most two are cut.
        return pins, sorted(runs, key=lambda run: (len(run) > 0.1 * len(pins), self._rank(run)))

    def _with_gaps(self, sides: Sides) -> Sides:
        """Where a clip changes side, frames are left out: those of train if possible, then those of val."""
        sides = sides.copy()
        for clip in self._clips:
            members = np.array(clip.members)
            if np.count_nonzero(counts_of(sides[members])) < 2:
                continue
            gap = clip.gap
            for loser, keeper in ((TRAIN, VAL), (TRAIN, TEST), (VAL, TEST), (TEST, VAL), (TEST, TRAIN), (VAL, TRAIN)):
                near = np.convolve(sides[members] == keeper, np.ones(2 * gap + 1))[gap:-gap] > 0
                sides[members[near & (sides[members] == loser) & (self._pins[members] == FREE)]] = LEFT_OUT
        return sides

    def _without_duplicates(self, sides: Sides) -> Sides:
        """Of near-duplicates on two sides, the held-out one is left out, unless it is pinned."""
        sides = sides.copy()
        for loser, keepers in ((TEST, [TRAIN]), (VAL, [TRAIN, TEST]), (TEST, [VAL]), (TRAIN, [VAL, TEST])):
            self._progress(0, None)
            these = np.flatnonzero((sides == loser) & (self._pins == FREE))
            pairs = self._likeness.duplicates_across(these, np.flatnonzero(np.isin(sides, keepers)))
            sides[[index for index, _ in pairs]] = LEFT_OUT
        return sides

    def _with_copies_together(self, sides: Sides) -> Sides:
        for group in self._groups(self._likeness.copies):
            kept = [index for index in group.members if sides[index] >= 0]
            if kept:
                sides[[index for index in kept if self._pins[index] == FREE]] = sides[kept].min()
        return sides

    def _outside_clips(self) -> list[Pair]:
        """Near-duplicates, except those that would join one clip to another."""
        in_clips = {index for clip in self._clips for index in clip.members}
        return [pair for pair in self._likeness.duplicates if not in_clips.issuperset(pair)]

    def _groups(self, links: Iterable[Pair]) -> list[Group]:
        groups = [
            Group(members, frozenset().union(*(self._classes[index] for index in members)))
            for members in _components(len(self._pins), links)
        ]
        return sorted(groups, key=lambda group: self._rank(group.members))

    def _rank(self, members: list[int], attempt: int = 0) -> bytes:
        """Random, but settled by the seed and one file name, so other images coming and going do not change it."""
        key = f"{self._seed} {attempt} {self._names[members[0]]}"
        return hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()

    def _miss(self, sides: Sides) -> float:
        counts = counts_of(sides)
        return float(np.abs(counts / max(counts.sum(), 1) - self._shares).max())

    def _is_usable(self, sides: Sides) -> bool:
        counts = counts_of(sides)
        return bool(counts[self._shares > 0].all() and counts.sum() >= (1 - _MOST_LEFT_OUT) * len(sides))

    def _is_good(self, sides: Sides) -> bool:
        return self._is_usable(sides) and self._miss(sides) <= max(TOLERANCE, 1 / len(sides)) + 1e-9

    def _classes_on(self, sides: Sides, side: int) -> frozenset[str]:
        return frozenset().union(*(self._classes[index] for index in np.flatnonzero(sides == side)))

    def _trains_every_class(self, sides: Sides) -> bool:
        return self._classes_on(sides, TRAIN) == frozenset().union(*self._classes)

    def _covers_classes(self, sides: Sides) -> bool:
        """Whether each side has the classes of most images, as it would not if a series of names were a class."""
        found = [self._classes_on(sides, side) for side in np.flatnonzero(self._shares)]
        everywhere = frozenset.intersection(*found)
        return self._trains_every_class(sides) and 2 * sum(names <= everywhere for names in self._classes) > len(sides)


def _chains(clips: Iterable[Clip]) -> list[Pair]:
    return [pair for clip in clips for pair in pairwise(clip.members)]


def _components(count: int, links: Iterable[Pair]) -> Iterator[list[int]]:
    parents = list(range(count))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for one, other in links:
        parents[root(one)] = root(other)
    members = defaultdict(list)
    for index in range(count):
        members[root(index)].append(index)
    yield from members.values()
