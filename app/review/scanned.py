"""Overlays from what a scan stored. They need no model, so events play at once and at any speed."""

from contextlib import suppress

import numpy as np

from app.review.analysis import TRAIL_POINTS, TRAIL_SECONDS
from app.review.reel import Check, Reel
from core.errors import FileError
from core.overlay import Mark, foot
from footage.events import Event
from footage.recordings import Recording
from footage.store import Store
from footage.video import Frame

WINDOW = 10.0  # seconds of events read at a time
EDGE = 0.02  # A frame this near either end of a visit is part of it.


class Scanned:
    classes: tuple[str, ...] = ()
    failure = ""

    def __init__(self, store: Store, recording: Recording, reel: Reel) -> None:
        self.recording = recording  # Replaced as the scan goes on.
        self.still = False  # Show the things that never moved, instead of events.
        self._store, self._times = store, reel.times
        self._loaded: tuple[Recording, float, list[Event]] | None = None

    def has(self, index: int) -> bool:
        return True

    def covers(self, index: int) -> bool:
        return True

    def analyse(self, frame: Frame, check: Check) -> None:
        pass

    def cost_of(self, index: int) -> float:
        return 0

    def marks(self, index: int) -> tuple[Mark, ...] | None:
        now = float(self._times[index])
        present = self._present(now, self.still)
        if not present and now >= self.recording.scanned:
            return None
        self.classes = tuple(dict.fromkeys((*self.classes, *(event.label for event in present))))
        return tuple(self._mark(event, now) for event in present)

    def unshown(self, index: int) -> tuple[Mark, ...]:
        """What is in the frame besides: the things that never moved while events are shown, and the reverse."""
        now = float(self._times[index])
        return tuple(self._mark(event, now) for event in self._present(now, not self.still))

    def _present(self, now: float, still: bool) -> list[Event]:
        present = [event for event in self._around(now) if event.start - EDGE <= now <= event.end + EDGE]
        return [event for event in present if event.trail.still == still and not event.trail.is_hidden(now)]

    def _around(self, now: float) -> list[Event]:
        loaded, recording, start = self._loaded, self.recording, now // WINDOW * WINDOW
        if loaded is None or loaded[0] is not recording or loaded[1] != start:
            loaded = recording, start, []
            with suppress(FileError):  # The scan has just joined two of them; the next frame reads them again.
                self._loaded = loaded = (
                    recording,
                    start,
                    self._store.events_during(recording, (start - 1, start + WINDOW)),
                )
        return loaded[2]

    def _mark(self, event: Event, now: float) -> Mark:
        moments = np.linspace(max(now - TRAIL_SECONDS, event.start), now, TRAIL_POINTS)
        boxes = event.trail.boxes_at(moments).tolist()
        trail = () if event.trail.still else tuple(map(foot, boxes))
        return Mark(event.label, event.trail.best.score, tuple(boxes[-1]), event.id, trail)
