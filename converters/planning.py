"""Chooses a split. Plans are tried from the safest down, and the first that comes near the ratio is taken."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise

import numpy as np

from converters.clips import Clip, find_clips
from converters.dealing import FREE, LEFT_OUT, TEST, TRAIN, VAL, Counts, Group, Sides, counts_of, cut, deal
from converters.fingerprints import Fingerprint
from converters.likeness import Likeness, Pair, components
from core.dataset import Sample
from core.progress import Progress

TOLERANCE = 0.03
_MOST_LEFT_OUT = 0.3
_RETRIES = 30  # Other orders in which to deal a few groups of uneven size.
_MOVES = 10
_TOO_FEW_FOR_GAPS = 10
_SNAP = 0.02  # A cut moves by up to this share of the images to fall between two clips.
_ORDERS = (TRAIN, VAL, TEST), (TEST, VAL, TRAIN), (VAL, TRAIN, TEST), (TEST, TRAIN, VAL)


class Method(Enum):
    GROUPS = auto()  # No clip was cut.
    BLOCKS = auto()
    ALIKE = auto()  # Near-duplicates could not be kept apart.


@dataclass(frozen=True)
class Plan:
    sides: Sides
    method: Method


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
        self._in_clips = {index for clip in self._clips for index in clip.members}
        self._settled = self._pins_extended()

    def plan(self) -> Plan:
        likeness = self._likeness
        clips, doubtful = self._links + _chains(self._clips), _chains(self._doubtful)
        loose = [pair for pair in likeness.duplicates if not self._in_clips.issuperset(pair)]
        attempts = [(clips + doubtful + pairs, True) for pairs in (likeness.alike, likeness.duplicates) if doubtful]
        attempts += [(clips + pairs, False) for pairs in (likeness.alike, likeness.duplicates, loose)]
        for links, by_names in attempts:
            if (sides := self._whole(links, by_names)) is not None:
                return self._described(sides)
        blocks = self._in_blocks(strict=True)
        if self._is_good(blocks):
            return self._described(blocks)

        # The ratio cannot be met without a leak, so it gives way.
        whole = self._parted(deal(self._groups(clips + likeness.duplicates), self._settled, self._shares))
        usable = [sides for sides in (whole, blocks) if self._is_usable(sides)]
        if usable or counts_of(whole)[VAL]:
            return self._described(min(usable, key=self._miss, default=whole))
        # Nearly every image is like every other, as in a few seconds of a still scene. Time is all that parts them.
        blocks = self._in_blocks(strict=False)
        return Plan(blocks, Method.ALIKE) if counts_of(blocks)[[TRAIN, VAL]].all() else self._described(whole)

    def _described(self, sides: Sides) -> Plan:
        whole = all(np.count_nonzero(counts_of(sides[clip.members])) < 2 for clip in self._clips)
        return Plan(sides, Method.GROUPS if whole else Method.BLOCKS)

    def _whole(self, links: list[Pair], by_names: bool) -> Sides | None:
        groups = self._groups(links)
        if max(len(group.members) for group in groups) > (self._shares.max() + TOLERANCE) * len(self._pins) + 1:
            return None
        for attempt in range(_RETRIES if len(groups) < 200 else 1):
            shuffled = sorted(groups, key=lambda group: self._rank(group.members, attempt)) if attempt else groups
            sides = deal(shuffled, self._settled, self._shares)
            if self._is_good(sides) and (not by_names or self._covers_classes(sides)):
                sides = self._parted(sides)
                return sides if self._is_good(sides) else None
        return None

    def _parted(self, sides: Sides) -> Sides:
        return self._without_duplicates(self._with_gaps(sides))

    def _in_blocks(self, strict: bool) -> Sides:
        line = self._line()
        order = _ORDERS[self._seed % len(_ORDERS)]
        if (self._pins >= 0).any():  # Carrying on with the side that the old frames end on saves a gap.
            cuts = [self._best_cut(line, other, strict) for other in _ORDERS]
            return min(cuts, key=lambda sides: (max(self._miss(sides), TOLERANCE), -counts_of(sides).sum()))
        best = self._best_cut(line, order, strict)
        for start in range(1, min(len(line), 8)):
            if self._trains_every_class(best):
                break
            other = self._best_cut(line[start:] + line[:start], order, strict)
            best = other if self._is_good(other) and self._trains_every_class(other) else best
        return best

    def _best_cut(self, line: list[list[int]], order: Sequence[int], strict: bool) -> Sides:
        """Gaps and near-duplicates take images from each side, so the cuts are moved until the rest is in ratio."""
        total = len(self._pins)
        wanted = self._quotas(total)
        tried = []
        for attempt in range(_MOVES):
            snapping = attempt < 2
            sides = cut(line, self._settled, wanted, order, slack=_SNAP * total if snapping else 0)
            sides = self._with_gaps(sides) if strict or total >= _TOO_FEW_FOR_GAPS else sides
            sides = self._without_duplicates(sides) if strict else self._with_copies_together(sides)
            tried.append(sides)
            if self._is_usable(sides) and self._miss(sides) <= (_SNAP if snapping else TOLERANCE / 3):
                break
            counts = counts_of(sides)
            wanted = np.maximum(wanted + self._quotas(counts.sum()) - counts, 0)

        def badness(sides: Sides) -> tuple[bool, bool, float]:
            return not self._is_usable(sides), not counts_of(sides)[[TRAIN, VAL]].all(), self._miss(sides)

        return min(tried, key=badness)

    def _quotas(self, total: float) -> Counts:
        quotas = np.where(self._shares > 0, np.maximum(self._shares * total, 1), 0)
        quotas[TRAIN] = max(total - quotas[VAL] - quotas[TEST], 1)
        return quotas

    def _pins_extended(self) -> Sides:
        """New frames between two pinned ones take their side. Two sides share what the gap between them spares."""
        sides = self._pins.copy()
        for clip in self._clips:
            members = np.array(clip.members)
            for before, after in pairwise(np.flatnonzero(sides[members] >= 0).tolist()):
                if after == before + 1:
                    continue
                first, second = sides[members[[before, after]]].tolist()
                spare = max(after - before - 1 - (0 if first == second else clip.gap), 0)
                taken = round(spare * self._shares[first] / (self._shares[[first, second]].sum() or 1))
                sides[members[before + 1 : after]] = LEFT_OUT
                sides[members[before + 1 : before + 1 + taken]] = first
                sides[members[after - (spare - taken) : after]] = second
        return sides

    def _line(self) -> list[list[int]]:
        """What is still free, as runs in order of time."""
        free = (self._settled == FREE).tolist()
        runs = []
        for clip in self._clips:
            runs += [list(stretch) for is_free, stretch in groupby(clip.members, key=free.__getitem__) if is_free]
        for group in self._groups(self._links + self._likeness.duplicates):
            if loose := [index for index in group.members if index not in self._in_clips and free[index]]:
                runs.append(loose)
        # Long runs go last, where the cuts fall, so that at most two are cut.
        return sorted(runs, key=lambda run: (len(run) > 0.1 * len(free), self._rank(run)))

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
        for loser, keeper in ((TEST, TRAIN), (VAL, TRAIN), (VAL, TEST), (TEST, VAL), (TRAIN, VAL), (TRAIN, TEST)):
            self._progress(0, None)
            if loser == TRAIN and not (self._pins == keeper).any():
                continue
            these = np.flatnonzero((sides == loser) & (self._pins == FREE))
            pairs = self._likeness.duplicates_across(these, np.flatnonzero(sides == keeper))
            sides[[index for index, _ in pairs]] = LEFT_OUT
        return sides

    def _with_copies_together(self, sides: Sides) -> Sides:
        for group in self._groups(self._likeness.copies):
            kept = [index for index in group.members if sides[index] >= 0]
            if kept:
                sides[[index for index in kept if self._pins[index] == FREE]] = sides[kept].min()
        return sides

    def _groups(self, links: Iterable[Pair]) -> list[Group]:
        groups = [
            Group(members, frozenset().union(*(self._classes[index] for index in members)))
            for members in components(len(self._pins), links)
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
        found = [self._classes_on(sides, side) for side in np.flatnonzero(self._shares).tolist()]
        everywhere = frozenset.intersection(*found)
        return self._trains_every_class(sides) and 2 * sum(names <= everywhere for names in self._classes) > len(sides)


def _chains(clips: Iterable[Clip]) -> list[Pair]:
    return [pair for clip in clips for pair in pairwise(clip.members)]
