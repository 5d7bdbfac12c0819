"""Turning a shot into what each pane shows, and finding where two models next disagree."""

from collections.abc import Sequence

from app.review.analysis import Overlays
from app.review.matching import unmatched
from app.review.reel import Reel
from app.review.shots import Shot, analysed_shot
from app.workers import Job
from core.detections import NO_TRACK
from core.overlay import Mark
from widgets.review.scene import Look, Scene

SEARCH_STRIDE = 0.099  # seconds


def scenes_of(shot: Shot, look: Look) -> list[Scene]:
    looks = look.of_panes(len(shot.marks))
    shown = [marks and tuple(filter(own.shows, marks)) for marks, own in zip(shot.marks, looks, strict=True)]
    alone: Sequence[Sequence[Mark]] = [(), ()]
    if len(shown) == 2 and shown[0] is not None and shown[1] is not None:
        alone = unmatched(shown[0], shown[1])
    frame = shot.frame
    return [
        Scene(frame, frame.time, marks, tuple(alone[side]), tuple(alone[1 - side])) for side, marks in enumerate(shown)
    ]


def next_disagreement(reel: Reel, sources: Sequence[Overlays], look: Look, start: int, job: Job) -> int | None:
    """The first later frame with an object that only one model finds, and that was not so a moment before."""
    before: list[Scene] | None = None
    for index in range(start, reel.video.frame_count):
        job.report(index - start, reel.video.frame_count - start)
        if before and not all(source.has(index) for source in sources):
            too_soon = reel.times[index] - before[0].time < SEARCH_STRIDE
            if too_soon or all(source.covers(index) for source in sources):
                continue
        now = scenes_of(analysed_shot(reel.frame(index, job.check), sources, job.check), look)
        if before and any(_is_new(scene.alone, earlier.alone) for scene, earlier in zip(now, before, strict=True)):
            return index
        before = now
    return None


def _is_new(alone: Sequence[Mark], earlier: Sequence[Mark]) -> bool:
    tracks = {mark.track for mark in earlier} - {NO_TRACK}
    return any(mark.track not in tracks for mark in unmatched(alone, earlier)[0])
