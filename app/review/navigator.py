"""Moving along one camera's wall clock, from file to file. A moment is POSIX seconds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from app.review.captions import details, ruler_text
from app.review.reel import Reel
from app.review.shots import Shot
from app.workers import Job
from footage.recordings import Recording
from footage.spans import Span

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

LEAD_IN = 1.0  # seconds played either side of what happens, when skipping idle time
SLOWED = 0.8


def next_busy(spans: NDArray[np.float64], moment: float) -> Span | None:
    """The first unbroken run of these spans, which are in order of start, that is not over by `moment`."""
    if not len(spans):
        return None
    starts, reach = spans[:, 0] - LEAD_IN, np.maximum.accumulate(spans[:, 1]) + LEAD_IN
    first = int(np.searchsorted(reach, moment + LEAD_IN / 2))
    if first == len(spans):
        return None
    breaks = np.flatnonzero(starts[first + 1 :] > reach[first:-1])
    return max(float(starts[first]), moment), float(reach[first + breaks[0] if len(breaks) else -1])


class Navigator(QObject):
    recording_changed = Signal()

    def __init__(self, review: "ReviewWorkspace") -> None:
        super().__init__(review)
        self._review, self._player, self._bar = review, review.player, review.transport
        self.recording: Recording | None = None  # the one in the player
        self.stretch: Span | None = None  # in seconds into it
        self.busy: NDArray[np.float64] = np.zeros((0, 2))  # the listed events of its camera
        self._until: float | None = None  # where the event, or the busy run, that is playing ends
        self._arrival: tuple[Recording, Callable[[], None]] | None = None
        self._warned: set[str] = set()
        self._opener = review.worker("Opening the recording")
        self._player.shown.connect(self._tell_time)
        self._player.ended.connect(self._ended)

    @property
    def moment(self) -> float:
        return self.recording.start + self._player.time if self.recording else 0.0

    @property
    def neighbours(self) -> list[Recording]:
        """The recordings of the camera on show."""
        archive = self._review.archive
        return archive.playable(self.recording.camera.name) if archive and self.recording else []

    def neighbour(self, step: int) -> Recording | None:
        recordings = self.neighbours
        places = [
            number + step for number, each in enumerate(recordings) if self.recording and each.id == self.recording.id
        ]
        return recordings[places[0]] if places and 0 <= places[0] < len(recordings) else None

    def close(self) -> None:
        self._opener.cancel()
        self.recording = self._arrival = self._until = None
        self._warned.clear()
        self._player.pause()
        self._player.load(None)

    def go_to(self, moment: float, play: bool | None = None, until: float | None = None) -> None:
        """In a gap, go to where the footage resumes."""
        here = [self.recording] if self.recording and self.recording.start <= moment < self.recording.end else []
        later = here or [each for each in self.neighbours if each.end > moment] or self.neighbours[-1:]
        if later:
            self.show(later[0], moment - later[0].start, self._player.playing if play is None else play, until)

    def show(
        self,
        recording: Recording,
        seconds: float = 0.0,
        play: bool = False,
        until: float | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        def arrive() -> None:
            self._until = until
            self._player.seek(seconds)
            if play:
                self._player.play(None if until is None else until - recording.start)
            else:
                self._player.pause()
            if then:
                then()

        if self.recording and _same_picture(self.recording, recording):
            self._opener.cancel()
            arrive()
            return
        already_opening = self._opener.busy and self._arrival and _same_picture(self._arrival[0], recording)
        self._arrival = recording, arrive
        if not already_opening:
            self._player.pause()
            self._opener.run(lambda job: _open(recording, job), lambda reel: self._opened(reel, seconds))

    def play_from(self, moment: float) -> None:
        if not self._review.commands["skip_idle"].isChecked():
            self.go_to(moment, play=True)
        elif busy := next_busy(self.busy, moment):
            self.set_stretch(None)
            self.go_to(busy[0], True, busy[1])
        else:
            self._player.pause()
            self._review.shell.messages.say("No listed event comes after this point on this camera.")

    def switch_camera(self, name: str) -> None:
        """At the same time of day, as near as its footage allows."""
        recordings = self._review.archive.playable(name) if self._review.archive else []
        later = [each for each in recordings if each.end > self.moment] or recordings[-1:]
        if later:
            self._review.stage.screens[0].fit()
            self.show(later[0], self.moment - later[0].start, self._player.playing)

    def refresh(self) -> None:
        """After the scan or the user has changed the recordings."""
        archive, before = self._review.archive, self.recording
        if archive is None or before is None:
            return
        latest = archive.latest(before)
        if not _same_picture(before, latest):
            self.show(latest, self._player.time)
            return
        self.recording = latest
        self._until = self._until and self._until + latest.start - before.start
        self._lay_out_timeline()

    def set_stretch(self, stretch: Span | None) -> None:
        if self.recording:
            length, start = self.recording.duration, self.recording.start
            stretch = stretch and (max(stretch[0], 0), min(stretch[1], length))
            self.stretch = stretch = stretch if stretch and stretch[0] < stretch[1] else None
            self._player.set_loop(stretch)
            part = stretch != (0, length)
            self._bar.timeline.set_stretch((start + stretch[0], start + stretch[1]) if stretch and part else None)

    def _opened(self, reel: Reel, seconds: float) -> None:
        archive = self._review.archive
        if archive and self._arrival:
            (recording, arrive), self._arrival = self._arrival, None
            self.recording = recording = archive.latest(recording)
            self._player.load(reel, self._review.viewing.sources_for(reel, recording, archive.store), seconds)
            self.set_stretch(None)
            self._lay_out_timeline()
            self.recording_changed.emit()
            arrive()

    def _lay_out_timeline(self) -> None:
        archive, recording, recordings = self._review.archive, self.recording, self.neighbours
        if archive and recording and recordings:
            extent = recordings[0].start, max(each.end for each in recordings)
            offset = recording.local().utcoffset()
            shift = -recording.start if archive.timeless else offset.total_seconds() if offset else 0
            self._bar.timeline.set_extent(extent, partial(ruler_text, archive, recording), shift)
            self._bar.camera.setVisible(len(archive.cameras) > 1)
            self._bar.camera.set_choice(recording.camera.name)
            if self._player.shot:
                self._tell_time(self._player.shot)

    def _tell_time(self, shot: Shot) -> None:
        archive, recording, reel = self._review.archive, self.recording, self._player.reel
        if archive is None or recording is None or reel is None:
            return
        moment, achieved = recording.start + shot.frame.time, self._player.achieved_speed
        self._bar.clock.setText(archive.time_text(recording, moment, tenths=True))
        words = details(archive, recording, shot)
        if achieved is not None and achieved < SLOWED * self._player.speed:
            words = [f"slowed to {achieved:.2g}× to keep up"]
        self._bar.detail.setText("  ·  ".join(words))
        self._bar.timeline.set_position(recording.start + self._player.time)
        for warning in set(reel.video.warnings) - self._warned:
            self._warned.add(warning)
            self._review.shell.messages.warn(warning)

    def _ended(self) -> None:
        following, until = self.neighbour(1), self._until
        ran_out = self.recording is not None and (until is None or until > self.recording.end)
        if ran_out and following and (until is None or following.start < until):
            self.show(following, 0, True, until)
        elif until is not None and self._review.commands["skip_idle"].isChecked():
            self.play_from(until)


def _same_picture(first: Recording, second: Recording) -> bool:
    def essence(recording: Recording) -> tuple[Path, float | None, float | None]:
        return recording.path, recording.camera.pixel_aspect, recording.camera.fps

    return essence(first) == essence(second)


def _open(recording: Recording, job: Job) -> Reel:
    return Reel(recording.camera.open(recording.path, progress=lambda share: job.report(share, 1)))
