"""The unit of work: about half a minute of one recording, examined with no knowledge of the rest.

So stretches can run side by side, and a scan that resumes finds exactly what an unbroken one would.
"""

import threading
from dataclasses import dataclass, replace
from itertools import pairwise

from footage.events import SpanKind
from footage.scan.judge import judge
from footage.scan.observer import IDLE_STEP, Lens, Observer
from footage.scan.tracklet import as_jpeg, surroundings
from footage.spans import Span, limited, merged
from footage.trail import Trail
from footage.video import Video

STRETCH_SECONDS = 30.0
OVERLAP_SECONDS = 0.7  # Each runs on into the next, so that a brief visit at the seam is whole in one of them.
SWEEP_SECONDS = 600.0  # The whole picture is searched for things that stand this often.


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float
    sweep: bool


@dataclass(frozen=True)
class Findings:
    trails: list[Trail]
    spans: list[tuple[SpanKind, Span]]


class Stopped(Exception):
    pass


def stretches(video: Video, elapsed: float = 0) -> list[Stretch]:
    """Each begins on a key frame. `elapsed` is how long the camera had been recording when this file began."""
    marks = range(0, max(1, int(video.duration - STRETCH_SECONDS / 6)), int(STRETCH_SECONDS))
    starts = sorted({video.time_of(video.key_before(video.index_at(mark))) for mark in marks})
    return [
        Stretch(start, end, sweep=-(elapsed + start) % SWEEP_SECONDS < end - start)
        for start, end in pairwise([*starts, video.duration])
    ]


def examine(video: Video, stretch: Stretch, lens: Lens, stop: threading.Event) -> Findings:
    first, last = video.index_at(stretch.start), video.index_at(stretch.end + OVERLAP_SECONDS)
    observer, notes = Observer(lens, video.frame(first), stretch.sweep), []
    for frame in map(video.frame, range(first + 1, last + 1)):
        if stop.is_set():
            raise Stopped
        if frame.size == observer.size:
            observer.step(frame)
        else:
            notes.append(observer.finish())
            observer = Observer(lens, frame, sweep=False)
    notes.append(observer.finish())
    trails = [trail if trail.crop else _viewed(trail, video) for each in notes for trail in judge(each, lens)]
    blind = merged(span for each in notes for span in each.blind)
    spans = {
        SpanKind.MOTION: merged((span for trail in trails if not trail.still for span in _active(trail)), within=2),
        SpanKind.BLIND: [(start, end) for start, end in blind if end - start >= min(1, video.duration / 2)],
        SpanKind.DAMAGE: video.damage,
        SpanKind.GAP: video.gaps,
    }
    within = (stretch.start, stretch.end)
    return Findings(trails, [(kind, span) for kind, each in spans.items() for span in limited(each, within)])


def _active(trail: Trail) -> list[Span]:
    return [(time, time + IDLE_STEP) for time in trail.times.tolist()]


def _viewed(trail: Trail, video: Video) -> Trail:
    frame = video.frame(video.index_at(trail.best.time))
    return replace(
        trail, best=replace(trail.best, frame=frame.index), crop=as_jpeg(surroundings(frame, trail.best.box))
    )
