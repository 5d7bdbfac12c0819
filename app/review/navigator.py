"""Moving along one camera's wall clock, from file to file. A moment is POSIX seconds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from app.review.captions import details, ruler_text
from app.review.player import SPEEDS
from app.review.reel import Reel
from app.review.shots import Shot
from app.workers import Job
from footage.recordings import Recording
from footage.spans import Span
from widgets.style import icon

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

JUMP = 5.0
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
        self._connect()

    @property
    def moment(self) -> float:
        return self.recording.start + self._player.time if self.recording else 0.0

    @property
    def neighbours(self) -> list[Recording]:
        """The recordings of the camera on show."""
        archive = self._review.archive
        return archive.playable(self.recording.camera.name) if archive and self.recording else []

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

    def _connect(self) -> None:
        review, player, timeline = self._review, self._player, self._bar.timeline
        review.bind(play=self._toggle, skip_idle=self._skip_idle)
        review.bind(step_on=lambda: self._step(1), step_back=lambda: self._step(-1))
        review.bind(jump_on=lambda: self._scrub(self.moment + JUMP), jump_back=self._jump_back)
        review.bind(to_start=lambda: self._scrub(timeline.extent[0]), to_end=lambda: self.go_to(np.inf, play=False))
        review.bind(next_recording=lambda: self._turn(1), previous_recording=lambda: self._turn(-1))
        review.bind(faster=lambda: self._shift_gear(1), slower=lambda: self._shift_gear(-1))
        review.bind(mark_in=lambda: self._mark(0), mark_out=lambda: self._mark(1))
        review.bind(timeline_in=lambda: timeline.zoom_by(2), timeline_out=lambda: timeline.zoom_by(0.5))
        self._bar.speed.setCurrentIndex(SPEEDS.index(1))
        self._bar.speed.currentIndexChanged.connect(lambda number: player.set_speed(SPEEDS[number]))
        self._bar.camera.choices.aboutToShow.connect(self._offer_cameras)
        timeline.scrubbed.connect(self._scrub)
        timeline.stretch_marked.connect(self._marked_on_timeline)
        player.shown.connect(self._tell_time)
        player.ended.connect(self._ended)
        player.playing_changed.connect(self._show_playing)
        self._show_playing(False)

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

    def _show_playing(self, playing: bool) -> None:
        self._review.commands["play"].setIcon(icon("pause" if playing else "play", "on_primary"))
        self._review.commands["play"].setIconVisibleInMenu(False)

    def _toggle(self) -> None:
        player = self._player
        if player.playing:
            player.pause()
        elif player.reel and self.recording:
            finished = player.index == player.reel.video.frame_count - 1 and not self._neighbour(1)
            self._play_from(self._bar.timeline.extent[0] if finished else self.moment)

    def _play_from(self, moment: float) -> None:
        if not self._review.commands["skip_idle"].isChecked():
            self.go_to(moment, play=True)
        elif busy := next_busy(self.busy, moment):
            self.set_stretch(None)
            self.go_to(busy[0], True, busy[1])
        else:
            self._player.pause()
            self._review.shell.messages.say("No listed event comes after this point on this camera.")

    def _skip_idle(self, wanted: bool) -> None:
        if wanted:
            self._review.commands["events"].setChecked(True)
            self._review.viewing.show_scan()
            self._review.stage.screens[0].fit()
        if wanted or self._player.playing:
            self._play_from(self.moment)

    def _scrub(self, moment: float) -> None:
        if self.recording and self.stretch and not self.stretch[0] <= moment - self.recording.start <= self.stretch[1]:
            self.set_stretch(None if self._player.playing else self.stretch)
        if self._player.playing:
            self._play_from(moment)
        else:
            self.go_to(moment)

    def _jump_back(self) -> None:
        """Over a gap, to the end of the footage before it."""
        earlier, target = self._neighbour(-1), self.moment - JUMP
        if earlier and self.recording and earlier.end <= target < self.recording.start and self._player.time < 1:
            target = max(earlier.end - JUMP, earlier.start)
        self._scrub(target)

    def _ended(self) -> None:
        following, until = self._neighbour(1), self._until
        ran_out = self.recording is not None and (until is None or until > self.recording.end)
        if ran_out and following and (until is None or following.start < until):
            self.show(following, 0, True, until)
        elif until is not None and self._review.commands["skip_idle"].isChecked():
            self._play_from(until)

    def _neighbour(self, step: int) -> Recording | None:
        recordings = self.neighbours
        places = [
            number + step for number, each in enumerate(recordings) if self.recording and each.id == self.recording.id
        ]
        return recordings[places[0]] if places and 0 <= places[0] < len(recordings) else None

    def _turn(self, step: int) -> None:
        if neighbour := self._neighbour(step):
            self.show(neighbour, 0, self._player.playing)

    def _step(self, frames: int) -> None:
        reel, neighbour = self._player.reel, self._neighbour(frames)
        if reel and neighbour and not 0 <= self._player.index + frames < reel.video.frame_count:
            self.show(neighbour, 0 if frames > 0 else np.inf)
        else:
            self._player.step(frames)

    def _shift_gear(self, step: int) -> None:
        self._bar.speed.setCurrentIndex(min(max(self._bar.speed.currentIndex() + step, 0), len(SPEEDS) - 1))

    def _mark(self, end: int) -> None:
        edges = list(self.stretch or (0, np.inf))
        edges[end] = self._player.time
        if edges[0] >= edges[1]:
            edges[1 - end] = 0 if end else np.inf
        self.set_stretch((edges[0], edges[1]))

    def _marked_on_timeline(self, moments: Span | None) -> None:
        start = self.recording.start if self.recording else 0
        self.set_stretch(moments and (moments[0] - start, moments[1] - start))

    def _offer_cameras(self) -> None:
        archive, button = self._review.archive, self._bar.camera
        button.choices.clear()
        for name in archive.cameras if archive else ():
            current = self.recording is not None and name == self.recording.camera.name
            button.offer(name, partial(self.switch_camera, name), current)

    def switch_camera(self, name: str) -> None:
        """At the same time of day, as near as its footage allows."""
        recordings = self._review.archive.playable(name) if self._review.archive else []
        later = [each for each in recordings if each.end > self.moment] or recordings[-1:]
        if later:
            self._review.stage.screens[0].fit()
            self.show(later[0], self.moment - later[0].start, self._player.playing)


def _same_picture(first: Recording, second: Recording) -> bool:
    def essence(recording: Recording) -> tuple[Path, float | None, float | None]:
        return recording.path, recording.camera.pixel_aspect, recording.camera.fps

    return essence(first) == essence(second)


def _open(recording: Recording, job: Job) -> Reel:
    return Reel(recording.camera.open(recording.path, progress=lambda share: job.report(share, 1)))
