"""One model's findings on one video: worked out as frames are asked for, and remembered."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from app.review.matching import best_pairs, between, overlaps
from app.review.reel import Check, holding
from core.detections import NO_TRACK, Detections
from core.errors import UserError, describe
from core.overlay import Mark, Point, foot
from footage.video import Frame
from inference.settings import Mode, Settings

if TYPE_CHECKING:
    from inference.model import Model
    from inference.stream import StreamDetector

LOWEST_CONFIDENCE = 0.05
LONGEST_BRIDGE = 0.5  # Between analysed frames no more than this many seconds apart, boxes are interpolated.
LONGEST_SKIP = 8.0  # A longer step forward is a seek, and tracking starts afresh.
TRAIL_SECONDS, TRAIL_POINTS = 2.0, 10
FRAMES_REMEMBERED = 50_000


@dataclass(frozen=True, slots=True)
class Choice:
    """What a pane shows."""

    model: str
    mode: Mode = Mode.AUTO


class Overlays(Protocol):
    """A source of marks for the frames of one video."""

    classes: tuple[str, ...]
    failure: str

    def has(self, index: int) -> bool:
        """Whether there is nothing left to work out for this frame."""
        ...

    def covers(self, index: int) -> bool:
        """Whether `marks` has an answer, if only an interpolated one."""
        ...

    def marks(self, index: int) -> tuple[Mark, ...] | None: ...

    def analyse(self, frame: Frame, check: Check) -> None: ...

    def cost_of(self, index: int) -> float:
        """Seconds that `analyse` is likely to take; infinite if it must start afresh."""
        ...


@lru_cache(maxsize=4)
def _model(path: Path, _modified: int) -> "Model":
    from inference.model import Model

    return Model(path)


def load_model(name: str) -> "Model":
    from app.library import resolve_model

    path = resolve_model(name)
    return _model(path, path.stat().st_mtime_ns)


class _Run:
    """One unbroken pass of a detector. It numbers its tracks from 1, so `ids` turns them into the video's."""

    def __init__(self, detector: "StreamDetector") -> None:
        self.detector = detector
        self.ids = {NO_TRACK: NO_TRACK}
        self.time = -np.inf
        self.lock = threading.Lock()


class Analysis:
    def __init__(self, choice: Choice, times: NDArray[np.float64]) -> None:
        self.choice = choice
        self.classes: tuple[str, ...] = ()
        self.confidence: float | None = None  # the model's own default, once it has loaded
        self.mode = choice.mode  # the one in use
        self.failure = ""
        self.times = times
        self.analysed = 0  # frames so far
        self.activity = np.full(len(times), -1, np.int16)  # moving objects on each frame; -1 if not analysed
        self._found: dict[int, Detections] = {}
        self._run: _Run | None = None
        self._cost = 0.0
        self._new_ids = count(1)
        self._starting = threading.Lock()

    def has(self, index: int) -> bool:
        return index in self._found or bool(self.failure)

    def covers(self, index: int) -> bool:
        return self.has(index) or self._bridge(index) is not None

    def cost_of(self, index: int) -> float:
        return 0 if self.has(index) else self._cost if self._continuing(self.times[index]) else np.inf

    def marks(self, index: int) -> tuple[Mark, ...] | None:
        found = self._found.get(index)
        if found is None:
            bridge = self._bridge(index)
            if bridge is None:
                return None
            start, end = self.times[list(bridge)]
            share = (self.times[index] - start) / max(end - start, 1e-6)
            found = between(self._at(bridge[0]), self._at(bridge[1]), share)
        trails = self._trails(index)
        rows = zip(*(part.tolist() for part in (found.classes, found.scores, found.boxes, found.tracks)), strict=True)
        return tuple(
            Mark(self.classes[kind], score, tuple(box), track, (*trails[track], foot(box)) if track in trails else ())
            for kind, score, box, track in rows
        )

    def analyse(self, frame: Frame, check: Check) -> None:
        if self.has(frame.index):
            return
        run = self._continuing(frame.time)
        if run:
            with holding(run.lock, check):
                if self._continuing(frame.time):
                    self._step(run, frame)
        if not self.has(frame.index):
            with holding(self._starting, check):
                self._start_at(frame)

    def _continuing(self, seconds: float) -> _Run | None:
        run = self._run
        return run if run and 0 < seconds - run.time <= LONGEST_SKIP else None

    def _start_at(self, frame: Frame) -> None:
        from inference.stream import StreamDetector

        if self.has(frame.index):
            return
        try:
            model = load_model(self.choice.model)
        except (UserError, OSError) as error:
            self.failure = describe(error)
            return
        self.classes, self.confidence = tuple(model.classes), model.card.confidence
        run = _Run(StreamDetector(model, Settings(self.choice.mode)))
        filling_in = self.covers(frame.index)  # The pass that has gone on ahead is worth more than this one.
        self._step(run, frame)
        if not filling_in:
            self._run = run

    def _step(self, run: _Run, frame: Frame) -> None:
        began = time.perf_counter()
        found = run.detector.step(frame, frame.time).above(LOWEST_CONFIDENCE)
        run.time, self.mode, self._cost = frame.time, run.detector.mode, time.perf_counter() - began
        self._found[frame.index] = self._renumbered(found, run.ids, frame.index)
        sure = [mark for mark in self.marks(frame.index) or () if mark.score >= (self.confidence or 0)]
        self.activity[frame.index] = sum(mark.moving for mark in sure)
        self.analysed += 1
        if len(self._found) > FRAMES_REMEMBERED:
            del self._found[next(iter(self._found))]

    def _renumbered(self, found: Detections, ids: dict[int, int], index: int) -> Detections:
        """A track that is new to this pass keeps the id that an earlier pass gave it on a frame nearby."""
        fresh = found[np.array([track not in ids for track in found.tracks.tolist()], bool)]
        nearby = self._known(index, LONGEST_BRIDGE, LONGEST_BRIDGE)
        if len(fresh) and nearby:
            earlier = self._at(min(nearby, key=lambda other: abs(other - index)))
            earlier = earlier[~np.isin(earlier.tracks, list(ids.values()))]
            ids |= {
                int(fresh.tracks[new]): int(earlier.tracks[old]) for new, old in best_pairs(overlaps(fresh, earlier))
            }
        ids |= {track: next(self._new_ids) for track in fresh.tracks.tolist() if track not in ids}
        return replace(found, tracks=np.array([ids[track] for track in found.tracks.tolist()], np.int32))

    def _at(self, index: int) -> Detections:
        return self._found.get(index) or Detections.empty()

    def _known(self, index: int, back: float, ahead: float) -> list[int]:
        first, last = np.searchsorted(self.times, self.times[index] + np.array([-back - 1e-4, ahead + 1e-4]))
        return [other for other in range(first, last) if other in self._found and other != index]

    def _bridge(self, index: int) -> tuple[int, int] | None:
        nearby = self._known(index, LONGEST_BRIDGE, LONGEST_BRIDGE)
        before, after = [other for other in nearby if other < index], [other for other in nearby if other > index]
        if before and after and self.times[after[0]] - self.times[before[-1]] <= LONGEST_BRIDGE + 1e-4:
            return before[-1], after[0]
        return None

    def _trails(self, index: int) -> dict[int, list[Point]]:
        """From the same frames each time, or the trails would shimmer."""
        spacing = TRAIL_SECONDS / TRAIL_POINTS
        trails: dict[int, list[Point]] = defaultdict(list)
        for earlier in {self.times[other] // spacing: other for other in self._known(index, TRAIL_SECONDS, 0)}.values():
            found = self._at(earlier)
            for track, box in zip(found.tracks.tolist(), found.boxes.tolist(), strict=True):
                trails[track].append(foot(box))
        trails.pop(NO_TRACK, None)
        return trails
