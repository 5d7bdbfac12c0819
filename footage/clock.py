"""Placing one camera's recordings on the wall clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from core.walking import natural_key
from footage.cameras import Camera
from footage.spans import Span

ABUTS = 3.0  # seconds: names give whole seconds, and recorders lose a moment between files


class Clock(StrEnum):
    """Where a recording's start comes from."""

    NAME = "name"
    METADATA = "metadata"
    USER = "user"
    GUESS = "guess"


@dataclass(frozen=True)
class Clue:
    path: Path
    duration: float
    modified: float
    stated: datetime | None  # by its name or metadata; without a zone it is the time at the camera
    clock: Clock


@dataclass(frozen=True)
class Start:
    moment: float  # POSIX seconds
    clock: Clock


def place(clues: Sequence[Clue], camera: Camera) -> list[Start]:
    starts: dict[Path, Start] = {}
    repeated: list[tuple[Clue, float, float]] = []
    for clue in clues:
        if clue.stated:
            first, second = camera.posix(clue.stated), camera.posix(clue.stated.replace(fold=1))
            if second > first:
                repeated.append((clue, first, second))
            else:
                starts[clue.path] = Start(first, clue.clock)
    _place_repeated_hour(repeated, clues, starts)
    _guess([clue for clue in clues if not clue.stated], starts)
    return [
        Start(camera.starts[str(clue.path)], Clock.USER)
        if str(clue.path) in camera.starts
        else Start(starts[clue.path].moment + camera.clock_offset, starts[clue.path].clock)
        for clue in clues
    ]


def _place_repeated_hour(
    repeated: list[tuple[Clue, float, float]], clues: Sequence[Clue], starts: dict[Path, Start]
) -> None:
    """When clocks go back, an hour happens twice. A file goes in the first, unless that part has been passed."""

    def placed() -> list[Span]:
        return [
            (starts[each.path].moment, starts[each.path].moment + each.duration)
            for each in clues
            if each.path in starts
        ]

    for clue, first, second in sorted(repeated, key=lambda row: (row[0].modified, row[1])):
        assert clue.stated
        change = second - clue.stated.minute * 60 - clue.stated.second
        passed = any(start < change and end > first + ABUTS for start, end in placed())
        starts[clue.path] = Start(second if passed else first, clue.clock)
    spans = placed() if repeated else []
    for clue, *_ in repeated:
        own = starts[clue.path].moment
        if not any(abs(end - own) <= ABUTS or abs(own + clue.duration - start) <= ABUTS for start, end in spans):
            starts[clue.path] = Start(own, Clock.GUESS)


def _guess(clues: list[Clue], starts: dict[Path, Start]) -> None:
    """A file was last changed when it ended. If that makes them overlap they were copied: lay them end to end."""
    ordered = sorted(clues, key=lambda clue: clue.modified)
    if all(later.modified - later.duration >= earlier.modified - ABUTS for earlier, later in pairwise(ordered)):
        starts.update({clue.path: Start(clue.modified - clue.duration, Clock.GUESS) for clue in clues})
        return
    moment = ordered[0].modified - sum(clue.duration for clue in clues)
    for clue in sorted(clues, key=lambda clue: natural_key(str(clue.path))):
        starts[clue.path] = Start(moment, Clock.GUESS)
        moment += clue.duration
