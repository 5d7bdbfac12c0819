"""What the keys, the buttons of the transport bar and the timeline ask of the player."""

import math
from functools import partial
from typing import TYPE_CHECKING

from app.review.player import SPEEDS
from footage.spans import Span
from widgets.style import icon

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

JUMP = 5.0  # seconds


class Controls:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review, self._player, self._bar = review, review.player, review.transport
        self._navigator = review.navigator
        self._connect()

    def _connect(self) -> None:
        review, player, timeline = self._review, self._player, self._bar.timeline
        review.bind(play=self._toggle, skip_idle=self._skip_idle)
        review.bind(step_on=lambda: self._step(1), step_back=lambda: self._step(-1))
        review.bind(jump_on=lambda: self._scrub(self._navigator.moment + JUMP), jump_back=self._jump_back)
        review.bind(to_start=lambda: self._scrub(timeline.extent[0]))
        review.bind(to_end=lambda: self._navigator.go_to(math.inf, play=False))
        review.bind(next_recording=lambda: self._turn(1), previous_recording=lambda: self._turn(-1))
        review.bind(faster=lambda: self._shift_gear(1), slower=lambda: self._shift_gear(-1))
        review.bind(mark_in=lambda: self._mark(0), mark_out=lambda: self._mark(1))
        review.bind(timeline_in=lambda: timeline.zoom_by(2), timeline_out=lambda: timeline.zoom_by(0.5))
        self._bar.speed.setCurrentIndex(SPEEDS.index(1))
        self._bar.speed.currentIndexChanged.connect(lambda number: player.set_speed(SPEEDS[number]))
        self._bar.camera.choices.aboutToShow.connect(self._offer_cameras)
        timeline.scrubbed.connect(self._scrub)
        timeline.stretch_marked.connect(self._marked_on_timeline)
        player.playing_changed.connect(self._show_playing)
        self._show_playing(False)

    def _show_playing(self, playing: bool) -> None:
        self._review.commands["play"].setIcon(icon("pause" if playing else "play", "on_primary"))
        self._review.commands["play"].setIconVisibleInMenu(False)

    def _toggle(self) -> None:
        player = self._player
        if player.playing:
            player.pause()
        elif player.reel and self._navigator.recording:
            finished = player.index == player.reel.video.frame_count - 1 and not self._navigator.neighbour(1)
            self._navigator.play_from(self._bar.timeline.extent[0] if finished else self._navigator.moment)

    def _skip_idle(self, wanted: bool) -> None:
        if wanted:
            self._review.commands["events"].setChecked(True)
            self._review.viewing.show_scan()
            self._review.stage.screens[0].fit()
        if wanted or self._player.playing:
            self._navigator.play_from(self._navigator.moment)

    def _scrub(self, moment: float) -> None:
        recording, stretch = self._navigator.recording, self._navigator.stretch
        if recording and stretch and not stretch[0] <= moment - recording.start <= stretch[1]:
            self._navigator.set_stretch(None if self._player.playing else stretch)
        if self._player.playing:
            self._navigator.play_from(moment)
        else:
            self._navigator.go_to(moment)

    def _jump_back(self) -> None:
        """Over a gap, to the end of the footage before it."""
        recording, earlier = self._navigator.recording, self._navigator.neighbour(-1)
        target = self._navigator.moment - JUMP
        if earlier and recording and earlier.end <= target < recording.start and self._player.time < 1:
            target = max(earlier.end - JUMP, earlier.start)
        self._scrub(target)

    def _turn(self, step: int) -> None:
        if neighbour := self._navigator.neighbour(step):
            self._navigator.show(neighbour, 0, self._player.playing)

    def _step(self, frames: int) -> None:
        reel, neighbour = self._player.reel, self._navigator.neighbour(frames)
        if reel and neighbour and not 0 <= self._player.index + frames < reel.video.frame_count:
            self._navigator.show(neighbour, 0 if frames > 0 else math.inf)
        else:
            self._player.step(frames)

    def _shift_gear(self, step: int) -> None:
        self._bar.speed.setCurrentIndex(min(max(self._bar.speed.currentIndex() + step, 0), len(SPEEDS) - 1))

    def _mark(self, end: int) -> None:
        edges = list(self._navigator.stretch or (0, math.inf))
        edges[end] = self._player.time
        if edges[0] >= edges[1]:
            edges[1 - end] = 0 if end else math.inf
        self._navigator.set_stretch((edges[0], edges[1]))

    def _marked_on_timeline(self, moments: Span | None) -> None:
        start = self._navigator.recording.start if self._navigator.recording else 0
        self._navigator.set_stretch(moments and (moments[0] - start, moments[1] - start))

    def _offer_cameras(self) -> None:
        archive, button = self._review.archive, self._bar.camera
        button.choices.clear()
        for name in archive.cameras if archive else ():
            current = self._navigator.recording is not None and name == self._navigator.recording.camera.name
            button.offer(name, partial(self._navigator.switch_camera, name), current)
