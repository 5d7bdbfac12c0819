"""Saving a still or a stretch of video exactly as the panes show it."""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from app.review.captions import captions_of, details
from app.review.comparison import scenes_of
from app.review.shots import Shot, analysed_shot, shot_of
from app.workers import Job
from core.errors import FileError
from core.images import IMAGE_SUFFIXES, save_image
from core.picture import Pixels
from footage.encode import write_video
from footage.recordings import Recording
from footage.spans import offset_text
from widgets.messages import opening
from widgets.review.stage import Stage

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

SHORT_VIDEO = 60.0  # With no stretch marked, one this short is saved whole.
USUAL_LENGTH = 10.0


class Twin:
    """An unseen copy of the stage, so that the user can carry on while it is photographed."""

    def __init__(self, review: "ReviewWorkspace", recording: Recording) -> None:
        self._review, self._recording, self._archive = review, recording, review.archive
        self._look, self._sources = review.viewing.shown_look, review.player.sources
        self._stage = Stage()
        self._stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._stage.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._stage.set_side_by_side(len(self._sources) == 2)
        self._stage.caption.setText(" ")
        self._stage.caption.show()
        self._stage.setFixedSize(review.stage.width(), review.stage.height() + self._stage.caption.sizeHint().height())
        self._stage.show()
        for copy, screen in zip(self._stage.screens, review.stage.screens, strict=True):
            copy.imitate(screen)

    def photograph(self, shot: Shot) -> Pixels:
        recording, archive = self._recording, self._archive
        self._stage.present(scenes_of(shot, self._look), captions_of(self._sources), self._look)
        if archive:
            time = archive.time_text(recording, recording.start + shot.frame.time, tenths=True)
            words = [
                time,
                *details(archive, recording, shot),
                recording.path.name,
                *["brightened"] * self._look.brighten,
            ]
            self._stage.caption.setText("  ·  ".join(dict.fromkeys(words)))
        image = self._stage.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGB), np.uint8)

    def discard(self) -> None:
        self._stage.hide()
        self._stage.deleteLater()


class Capture:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review = review
        self._twin: Twin | None = None
        self._stills, self._clips = review.worker(), review.worker("Saving the video")
        self._clips.busy_changed.connect(self._saving)
        review.bind(save_still=self._save_still, save_clip=self._save_clip)

    def _save_still(self) -> None:
        review = self._review
        shot, recording = review.player.shot, review.navigator.recording
        if shot is None or recording is None:
            return
        review.player.pause()
        twin = Twin(review, recording)
        picture = twin.photograph(shot)
        twin.discard()
        name = f"{recording.path.stem}_{shot.frame.index:06}.png"
        if chosen := review.ask_save("Save this picture", name, "Pictures (*.png *.jpg)"):
            path = chosen if chosen.suffix.lower() in IMAGE_SUFFIXES else _with_suffix(chosen, ".png")
            self._stills.run(
                lambda _: save_image(path, picture), lambda _: review.shell.messages.say(f"Saved {path}", opening(path))
            )

    def _save_clip(self) -> None:
        review, player = self._review, self._review.player
        recording, sources = review.navigator.recording, player.sources
        if recording is None or self._clips.busy:
            return
        player.pause()
        unmarked = (
            (0, recording.duration) if recording.duration <= SHORT_VIDEO else (player.time, player.time + USUAL_LENGTH)
        )
        start, end = review.navigator.stretch or unmarked
        chosen = review.ask_save("Save this stretch", f"{recording.path.stem}_as_shown.mp4", "Video (*.mp4)")
        if chosen is None:
            return
        path = chosen if chosen.suffix.lower() == ".mp4" else _with_suffix(chosen, ".mp4")
        if review.archive and path.resolve() in {each.path for each in review.archive.recordings}:
            raise FileError(path, "this is the footage itself, which is never changed; choose another name")
        self._twin = twin = Twin(review, recording)

        def record(job: Job) -> None:
            with recording.open() as video:
                indices = range(video.index_at(start), video.index_at(end) + 1)

                def pictures() -> Iterator[Pixels]:
                    for index in indices:
                        job.report(index - indices.start, len(indices))
                        frame, known = video.frame(index), all(source.covers(index) for source in sources)
                        yield _taken(
                            twin, shot_of(frame, sources) if known else analysed_shot(frame, sources, job.check), job
                        )

                times = (video.time_of(index) - video.time_of(indices.start) for index in indices)
                write_video(path, pictures(), video.fps, times=times)

        stretch = f"{offset_text(start)} to {offset_text(min(end, recording.duration))}"
        self._clips.run(record, lambda _: review.shell.messages.say(f"Saved {stretch} as {path}", opening(path)))

    def _saving(self, busy: bool) -> None:
        self._review.enable(not busy, "save_clip")
        if not busy and self._twin:
            self._twin.discard()
            self._twin = None


def _taken(twin: Twin, shot: Shot, job: Job) -> Pixels:
    """Widgets can be drawn only on the GUI thread."""
    picture: Future[Pixels] = Future()
    job.call(lambda: picture.set_result(twin.photograph(shot)))
    while not wait([picture], timeout=0.05).done:
        job.check()
    return picture.result()


def _with_suffix(path: Path, suffix: str) -> Path:
    """The dialog asked about replacing the name as typed, not this one."""
    completed = path.with_name(path.name + suffix)
    if completed.exists():
        raise FileError(completed, "there is already a file of this name")
    return completed
