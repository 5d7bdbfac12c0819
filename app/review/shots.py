"""Frames with their overlays, and which of them to show so that playback keeps time.

When the models are slower than the video, they see fewer frames and boxes are interpolated between those. When even
that is too slow, playback slows down: it never leaves more than a moment unexamined.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.review.analysis import Overlays
from app.review.reel import Check, Reel
from core.overlay import Mark
from footage.video import Frame

MOST_SHOWN = 32  # frames a second
LONGEST_STRIDE = 0.4  # seconds of viewing between analysed frames
HEADROOM = 1.15
LONGEST_WAIT = 1.0  # A gap in the recording is not sat through.
KEY_FRAME_SPEED = 4


@dataclass(frozen=True, slots=True)
class Shot:
    """A frame and its own marks, which travel together so that neither is ever shown with another's."""

    frame: Frame
    marks: tuple[tuple[Mark, ...] | None, ...]  # for each source; None until it has analysed the frame


def shot_of(frame: Frame, sources: Sequence[Overlays]) -> Shot:
    _ = frame.rgb  # Converted here, to spare the GUI thread.
    return Shot(frame, tuple(source.marks(frame.index) for source in sources))


def analysed_shot(frame: Frame, sources: Sequence[Overlays], check: Check) -> Shot:
    for source in sources:
        source.analyse(frame, check)
    return shot_of(frame, sources)


class Pace:
    """Plays frames at a speed, as shots with the seconds to wait before each."""

    def __init__(self, reel: Reel, sources: Sequence[Overlays], speed: float, check: Check) -> None:
        self._reel, self._video, self._sources, self._speed, self._check = reel, reel.video, sources, speed, check
        self._cost = 0.0  # the work that goes into each analysed frame, decoding included
        self._work = 0.0  # since the last one
        self._analysed = 0
        self._rate = speed

    def shots(self, first: int, last: int) -> Iterator[tuple[Shot, float]]:
        if not self._covered(first):
            self._analyse(first)
        yield shot_of(self._reel.frame(first, self._check), self._sources), 0.0
        shown = self._analysed = first
        while shown < last:
            began = time.perf_counter()
            index = self._after(shown, self._speed / MOST_SHOWN, last)
            if not self._covered(index):
                began += self._look_ahead(shown, index, last)
                index = index if self._covered(index) else self._analysed
            elif index > self._analysed:
                self._work, self._rate = 0.0, self._speed
            shot = shot_of(self._reel.frame(index, self._check), self._sources)
            self._work += time.perf_counter() - began
            elapsed = self._video.time_of(index) - self._video.time_of(shown)
            yield shot, min(elapsed, LONGEST_WAIT * max(self._speed, 1) + 1 / self._video.fps) / self._rate
            shown = index

    def _look_ahead(self, shown: int, index: int, last: int) -> float:
        """Analyse a frame at or after `index`, as near as time allows. Returns the seconds that took."""
        began = time.perf_counter()
        longest = LONGEST_STRIDE * max(self._speed, 1)
        furthest = max(index, min(self._video.index_at(self._video.time_of(shown) + longest), last))
        goal = min(max(self._after(shown, self._cost * self._speed * HEADROOM, last), index), furthest)
        known = (later for later in range(index, furthest + 1) if all(each.has(later) for each in self._sources))
        self._analysed = next(known, goal) if self._speed > 1 else goal
        typical = all(source.cost_of(self._analysed) < float("inf") for source in self._sources)
        self._analyse(self._analysed)
        took = time.perf_counter() - began
        if typical:
            self._cost += (0.2 if self._cost else 1) * (took + self._work - self._cost)
        stride = self._video.time_of(self._analysed) - self._video.time_of(shown)
        stretched = self._analysed == furthest < last and self._cost > 0 and stride > 0
        self._work, self._rate = 0.0, min(self._speed, stride / self._cost) if stretched else self._speed
        return took

    def _analyse(self, index: int) -> None:
        frame = self._reel.frame(index, self._check)
        for source in self._sources:
            source.analyse(frame, self._check)

    def _covered(self, index: int) -> bool:
        return all(source.covers(index) for source in self._sources)

    def _after(self, shown: int, seconds: float, last: int) -> int:
        """The first frame at least this much later; or the next key frame, if the decoder cannot keep up."""
        now = self._video.time_of(shown)
        index = min(max(self._video.index_at(now + seconds - 1e-4) + 1, shown + 1), last)
        if self._speed >= KEY_FRAME_SPEED and self._speed * self._video.fps * self._reel.frame_cost > 0.75:
            key = self._video.key_before(min(self._video.index_at(now + self._speed * LONGEST_STRIDE), last))
            while key > index and (earlier := self._video.key_before(key - 1)) >= index:
                key = earlier
            return max(key, index)
        return index
