"""Play, pause, seek and step. Decoding and analysis run on other threads; this only hands on what is ready."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from queue import Empty, Full, Queue

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from app.review.analysis import Overlays
from app.review.reel import QUICK_SECONDS, Reel
from app.review.shots import Pace, Shot, analysed_shot, shot_of
from app.workers import Job, Worker
from footage.spans import Span
from footage.video import Frame

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
SHOTS_AHEAD = 16
SETTLE_SECONDS = 0.25  # before an interpolated frame is analysed in its own right, in case the user moves on
POLL_MS = 4
CATCH_UP = 0.25  # Time lost to a stall is made up, to this many seconds.

Cue = tuple[Shot, float] | None  # a shot and the wait before it; None ends playback


class Player(QObject):
    shown = Signal(object)  # Shot
    playing_changed = Signal(bool)
    ended = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reel: Reel | None = None
        self.sources: Sequence[Overlays] = ()
        self.shot: Shot | None = None
        self.index = 0  # the frame on show, or the one on its way
        self.playing = False
        self.speed = 1.0
        self.loop: Span | None = None
        self._until: float | None = None
        self._worker = Worker(self)
        self._worker.failed.connect(self._fail)
        self._fetching = self._moved_on = False
        self._cues: Queue[Cue] = Queue()
        self._cue: tuple[Shot, float] | None = None  # taken from the queue, with the time it is due
        self._due: float | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=40)
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._present)

    @property
    def path(self) -> Path | None:
        return self.reel.video.path if self.reel else None

    @property
    def time(self) -> float:
        return self.reel.video.time_of(self.index) if self.reel else 0.0

    @property
    def achieved_speed(self) -> float | None:
        """Over the last frames played, once there are enough to tell."""
        if not self.playing or len(self._recent) < 8:
            return None
        (began, start), (now, end) = self._recent[0], self._recent[-1]
        return (end - start) / (now - began) if now - began > 1 else None

    def load(self, reel: Reel | None, sources: Sequence[Overlays] = (), seconds: float = 0.0) -> None:
        self._halt()
        if self.reel:
            threading.Thread(target=self.reel.close).start()  # It waits for the frame being decoded.
        self.reel, self.sources, self.shot, self.loop = reel, sources, None, None
        self.index = reel.video.index_at(seconds) if reel else 0
        self._restart()

    def set_sources(self, sources: Sequence[Overlays]) -> None:
        self.sources = sources
        self._restart()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.playing:
            self._restart()

    def set_loop(self, loop: Span | None) -> None:
        changed, self.loop = loop != self.loop, loop
        if changed and self.playing:
            self._restart()

    def play(self, until: float | None = None) -> None:
        if self.reel:
            self._until = until
            self._set_playing(True)
            self._restart()

    def pause(self) -> None:
        if self.playing:
            self._set_playing(False)
            self._restart()

    def step(self, frames: int) -> None:
        self.pause()
        self.seek_frame(self.index + frames)

    def seek(self, seconds: float) -> None:
        if self.reel:
            self.seek_frame(self.reel.video.index_at(seconds))

    def seek_frame(self, index: int) -> None:
        if self.reel:
            self.index, self._until = min(max(index, 0), self.reel.video.frame_count - 1), None
            if self._fetching:  # Let that picture arrive first, or fast scrubbing would show none at all.
                self._moved_on = True
            else:
                self._restart()

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self.playing_changed.emit(playing)

    def _halt(self) -> None:
        self._worker.cancel()
        self._timer.stop()
        self._recent.clear()
        self._cue = self._due = None
        self._fetching = self._moved_on = False

    def _restart(self) -> None:
        self._halt()
        reel, sources, index, speed = self.reel, self.sources, self.index, self.speed
        if reel is None:
            self._set_playing(False)
            return
        self._fetching, on_show = True, self.shot.frame if self.shot else None
        if not self.playing:
            self._worker.stream(lambda job: _still(reel, sources, index, on_show, job), self._arrived)
            return
        cues = self._cues = Queue(min(SHOTS_AHEAD, reel.capacity))
        loop = self.loop and (reel.video.index_at(self.loop[0]), reel.video.index_at(self.loop[1]))
        last = max(index, reel.video.index_at(reel.video.duration if self._until is None else self._until))

        def produce(job: Job) -> Iterator[Shot]:
            yield from _pictures(reel, sources, index, on_show, job)
            for cue in _cues(Pace(reel, sources, speed, job.check), index, last, loop, 1 / reel.video.fps / speed):
                _put(cues, cue, job)

        self._worker.stream(produce, self._arrived)
        self._timer.start(POLL_MS)

    def _arrived(self, shot: Shot) -> None:
        if self._due is None:
            self._show(shot)
        self._fetching = False
        if self._moved_on:
            self._restart()

    def _show(self, shot: Shot) -> None:
        self.shot = shot
        self.shown.emit(shot)

    def _present(self) -> None:
        """Show the latest shot that is due, passing over any that the window was too busy for."""
        latest, now, finished = None, time.perf_counter(), False
        while not self._fetching:
            if self._cue is None:
                try:
                    cue = self._cues.get_nowait()
                except Empty:
                    break
                if finished := cue is None:
                    break
                assert cue is not None
                self._due = now if self._due is None else max(self._due + cue[1], now - CATCH_UP)
                self._cue = cue[0], self._due
            if self._cue[1] > now:
                break
            latest, self._cue = self._cue[0], None
        if not finished:
            self._timer.start(max(1, round((self._cue[1] - now) * 1000)) if self._cue else POLL_MS)
        if latest:
            if latest.frame.index < self.index:
                self._recent.clear()
            self.index = latest.frame.index
            self._recent.append((now, latest.frame.time))
            self._show(latest)
        if finished:
            self.pause()
            self.ended.emit()

    def _fail(self, message: str) -> None:
        self._halt()
        self._set_playing(False)
        self.failed.emit(message)


def _pictures(reel: Reel, sources: Sequence[Overlays], index: int, on_show: Frame | None, job: Job) -> Iterator[Shot]:
    """Something to look at as soon as can be: the key frame, then the frame, with whatever marks each already has."""
    if on_show and on_show.index == index:
        reel.keep(on_show, job.check)
    key_is_nearer = on_show is None or index - reel.video.key_before(index) < abs(index - on_show.index)
    if key_is_nearer and not reel.is_quick(index):
        yield shot_of(reel.preview(index, job.check), sources)
    frame = reel.frame(index, job.check)
    quick = sum(source.cost_of(index) for source in sources) < 2 * QUICK_SECONDS
    yield analysed_shot(frame, sources, job.check) if quick else shot_of(frame, sources)


def _still(reel: Reel, sources: Sequence[Overlays], index: int, on_show: Frame | None, job: Job) -> Iterator[Shot]:
    # Asked first: a cancelled job may finish this frame's analysis just after a shot without it has been made.
    unfinished = [source for source in sources if not source.has(index)]
    yield from _pictures(reel, sources, index, on_show, job)
    if unfinished:
        if all(source.covers(index) and not source.has(index) for source in unfinished):
            job.stop.wait(SETTLE_SECONDS)
        yield analysed_shot(reel.frame(index, job.check), sources, job.check)


def _cues(pace: Pace, first: int, last: int, loop: tuple[int, int] | None, period: float) -> Iterator[Cue]:
    if loop is None:
        yield from pace.shots(first, last)
        yield None
        return
    start = first if loop[0] <= first < loop[1] else loop[0]
    while True:
        yield from ((shot, wait or period) for shot, wait in pace.shots(start, loop[1]))
        start = loop[0]


def _put(cues: Queue[Cue], cue: Cue, job: Job) -> None:
    while True:
        job.check()
        try:
            return cues.put(cue, timeout=0.05)
        except Full:
            continue
