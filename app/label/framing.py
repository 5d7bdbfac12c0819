"""Runs the dialog that takes frames from a video."""

import threading
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.label.inbox import frame_folder, take_frames
from app.workers import Job, Worker
from app.workspace import Request
from core.picture import Pixels
from footage.sampling import Choice
from footage.spans import offset_text
from footage.video import Video
from widgets.label.dialogs import FramesDialog

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace


class Framing(QObject):
    """One video, from opening it until its frames are on show in Label."""

    def __init__(self, workspace: "LabelWorkspace", path: Path) -> None:
        super().__init__(workspace)
        self._workspace, self._path = workspace, path
        place = workspace.opening.place
        self._dataset = place.folder if place else path.absolute().with_name(f"{path.stem} frames")
        self._decoding = threading.Lock()
        self._previewer = Worker(self)
        self._previewer.failed.connect(workspace.shell.messages.fail)
        self._worker = workspace.worker(f"Reading {path.name}")
        self._worker.run(self._open, self._ask)

    def _open(self, job: Job) -> Video:
        self._folder = frame_folder(self._dataset)
        return Video(self._path, progress=lambda share: job.report(share, 1))

    def _ask(self, video: Video) -> None:
        self._video = video
        self.dialog = dialog = FramesDialog(self._workspace, self._path.name, video.frame_count)
        dialog.folder.setText(str(self._folder))
        dialog.change_folder.clicked.connect(self._ask_folder)
        dialog.position.valueChanged.connect(self._preview)
        dialog.accepted.connect(self._take)
        dialog.finished.connect(self._close_video)
        dialog.open()
        self._preview()

    def _ask_folder(self) -> None:
        if folder := self._workspace.ask_folder("Put the frames in"):
            self._dataset = self._folder = folder
            self.dialog.folder.setText(str(folder))

    def _preview(self) -> None:
        """One decode at a time: when it ends, the slider may have moved on, and it starts again."""
        if not self._previewer.busy:
            index = self.dialog.position.value()
            self._previewer.run(partial(self._decode, index), partial(self._show, index))

    def _decode(self, index: int, job: Job) -> Pixels:
        with self._decoding:
            job.check()
            return self._video.frame(index).rgb

    def _show(self, index: int, rgb: Pixels) -> None:
        self.dialog.show_frame(rgb, f"frame {index:,} at {offset_text(self._video.time_of(index))}")
        if self.dialog.position.value() != index:
            self._preview()

    def _close_video(self) -> None:
        def close() -> None:
            with self._decoding:
                self._video.close()

        self._previewer.cancel()
        threading.Thread(target=close).start()  # It waits for the frame being decoded.

    def _take(self) -> None:
        dialog = self.dialog
        if dialog.by_hand.isChecked():
            choice = Choice(at=sorted(dialog.picked))
        elif dialog.interval.isChecked():
            choice = Choice(seconds=dialog.seconds.value())
        else:
            choice = Choice(different=dialog.count.value())
        self._worker.run(partial(take_frames, self._path, choice, self._folder), self._taken)

    def _taken(self, result: tuple[list[Path], list[str]]) -> None:
        (saved, warnings), messages = result, self._workspace.shell.messages
        self._workspace.attempt(self._workspace.open, Request(self._dataset, image=saved[0]))
        news = f"Frames taken from {self._path.name}: {len(saved):,}."
        if warnings:
            messages.warn(f"{news} {warnings[0]}")
        else:
            messages.say(news)
