"""Two ways to share groups of images among train, val and test: dealing them whole, or cutting them in time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

Sides = NDArray[np.int8]  # For each image, one of these:
TRAIN, VAL, TEST, FREE, LEFT_OUT = 0, 1, 2, -1, -2
Counts = NDArray[np.float64]  # One for each of train, val and test.


@dataclass(frozen=True, slots=True)
class Group:
    """Images that belong on one side."""

    members: list[int]
    classes: frozenset[str]


def counts_of(sides: Sides) -> Counts:
    return np.bincount(sides[sides >= 0], minlength=3).astype(np.float64)


def deal(groups: Sequence[Group], pins: Sides, shares: Counts) -> Sides:
    """Test takes groups from the front and val the next ones, so the groups far behind stay in train as data grows."""
    return _Dealer(groups, pins, shares).deal()


def cut(line: Sequence[list[int]], pins: Sides, wanted: Counts, order: Sequence[int], slack: float) -> Sides:
    """Lay the runs end to end and cut twice, at the end of a run if one is within `slack` images."""
    sides = pins.copy()
    members = np.array([index for run in line for index in run], np.intp)
    ends = np.cumsum([0, *map(len, line)])
    needs = np.maximum(wanted - counts_of(pins), 0)[list(order)]
    start = 0
    ideals = np.cumsum(needs) * len(members) / max(needs.sum(), 1e-9)
    for side, ideal in compress(zip(order, ideals, strict=True), needs):
        nearest = int(ends[np.abs(ends - ideal).argmin()])
        end = nearest if abs(nearest - ideal) <= slack and nearest > start else round(ideal)
        sides[members[start:end]] = side
        start = max(start, end)
    sides[members[start:]] = TRAIN
    return sides


class _Dealer:
    def __init__(self, groups: Sequence[Group], pins: Sides, shares: Counts) -> None:
        self.groups = groups
        self.pins = pins
        self.shares = shares
        self.held_out = [side for side in (TEST, VAL) if shares[side]]
        self.room: list[float] = (shares * np.count_nonzero(pins != LEFT_OUT)).tolist()
        self.dealt: dict[int, int] = {}
        self.holders: dict[str, list[int]] = defaultdict(list)
        self.placed: Counter[tuple[str, int]] = Counter()
        pinned = set(np.flatnonzero(pins >= 0).tolist())
        for number, group in enumerate(groups):
            for name in group.classes:
                self.holders[name].append(number)
            if not pinned.isdisjoint(group.members):
                self._give(number, int(counts_of(pins[group.members]).argmax()))

    def deal(self) -> Sides:
        rarest_first = sorted(self.holders, key=lambda name: (len(self.holders[name]), name))
        for name in rarest_first:  # A small side must not be filled by rarities before it has the common classes.
            self._spread(name, lambda due: min(int(due), 1))
        for name in rarest_first:
            self._spread(name, lambda due: max(int(0.8 * due), 1))
        for side in self.held_out:
            self._fill(side, fussy=True)
            self._fill(side, fussy=False)
        for side in reversed(self.held_out):
            self._ensure_some(side)
        sides = np.full_like(self.pins, TRAIN)
        for number, side in self.dealt.items():
            sides[self.groups[number].members] = side
        return np.where(self.pins == FREE, sides, self.pins)

    def _give(self, number: int, side: int) -> None:
        self.dealt[number] = side
        self.room[side] -= len(self.groups[number].members)
        self.placed.update((name, side) for name in self.groups[number].classes)

    def _fits(self, number: int, side: int) -> bool:
        group = self.groups[number]
        if number in self.dealt or len(group.members) > self.room[side] + max(0.5, 0.1 * len(group.members)):
            return False
        return all(self._left_for_train(name) > 1 for name in group.classes)

    def _left_for_train(self, name: str) -> int:
        return len(self.holders[name]) - self.placed[name, VAL] - self.placed[name, TEST]

    def _spread(self, name: str, least: Callable[[float], int]) -> None:
        holders = self.holders[name]
        for side in self.held_out if len(holders) > len(self.held_out) else ():
            wanted = least(self.shares[side] * len(holders))
            for number in holders:
                if self.placed[name, side] >= wanted:
                    break
                if self._fits(number, side):
                    self._give(number, side)

    def _fill(self, side: int, fussy: bool) -> None:
        """A fussy pass takes no group that would give the side far more than its share of a class."""
        most = {name: max(1, 1.5 * self.shares[side] * len(holders)) for name, holders in self.holders.items()}
        for number, group in enumerate(self.groups):
            if self.room[side] < 0.5:
                return
            if self._fits(number, side) and not (
                fussy and any(self.placed[name, side] + 1 > most[name] for name in group.classes)
            ):
                self._give(number, side)

    def _ensure_some(self, side: int) -> None:
        """If no group fits, the side takes the smallest that train can spare."""
        spare = [number for number in range(len(self.groups)) if number not in self.dealt]
        if side in self.dealt.values() or len(spare) < (1 if TRAIN in self.dealt.values() else 2):
            return

        def cost(number: int) -> tuple[bool, int]:
            group = self.groups[number]
            return any(self._left_for_train(name) <= 1 for name in group.classes), len(group.members)

        self._give(min(spare, key=cost), side)
