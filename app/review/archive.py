"""The open footage and its scan. Reads and writes go through one thread, in order, so the window never waits."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from footage.cameras import Camera
from footage.query import EventList
from footage.recordings import Recording
from footage.spans import offset_text
from footage.store import Store

Result = TypeVar("Result")


class Archive(QObject):
    recordings_changed = Signal()
    edited = Signal()  # by the user: verdicts, notes or a camera's settings
    _answered = Signal(object)

    def __init__(self, footage: list[Path], store: Store, recordings: list[Recording], parent: QObject) -> None:
        super().__init__(parent)
        self.footage, self.store, self.recordings = footage, store, recordings
        self.events = EventList(store)
        self._thread = ThreadPoolExecutor(1)
        self._open = True
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def cameras(self) -> dict[str, Camera]:
        return {recording.camera.name: recording.camera for recording in self.recordings}

    @property
    def timeless(self) -> bool:
        """A lone video with no known start is timed from its beginning, not by a made-up clock."""
        return len(self.recordings) == 1 and self.recordings[0].guessed

    def holds(self, path: Path) -> bool:
        return path.absolute() in (*self.footage, *(each.path for each in self.recordings))

    def playable(self, camera: str | None = None) -> list[Recording]:
        return [each for each in self.recordings if each.duration > 0 and camera in (None, each.camera.name)]

    def latest(self, recording: Recording) -> Recording:
        return next((each for each in self.recordings if each.id == recording.id), recording)

    def time_text(self, recording: Recording, moment: float, tenths: bool = False) -> str:
        if self.timeless:
            text = offset_text(max(moment - recording.start, 0))
        else:
            text = recording.camera.local(moment + 1e-3).strftime("%H:%M:%S.%f")[:-5]
        return text if tenths else text[:-2]

    def ask(self, work: Callable[[], Result], then: Callable[[Result], object] | None = None) -> None:
        """Call `work` on the archive's thread, then `then` with its result on the GUI thread."""

        def perform() -> None:
            try:
                result = work()
                self._answered.emit(lambda: then and then(result))
            except Exception as error:
                self._answered.emit(lambda error=error: sys.excepthook(type(error), error, error.__traceback__))

        if self._open:
            self._thread.submit(perform)

    def edit(self, work: Callable[[], Result], then: Callable[[Result], object] | None = None) -> None:
        self.ask(work, then)
        self.edited.emit()

    def after_pending(self, then: Callable[[], object]) -> None:
        self.ask(lambda: None, lambda _: then())

    def change_camera(self, name: str, change: Callable[[Camera], Camera]) -> None:
        self.edit(lambda: self.store.save_camera(change(self.store.cameras()[name])))

    def set_recordings(self, recordings: list[Recording]) -> None:
        if recordings is not self.recordings:
            self.recordings = recordings
            self.recordings_changed.emit()

    def flush(self) -> None:
        if self._open:
            self._thread.submit(lambda: None).result()

    def close(self) -> None:
        """What the user has marked is still written."""
        if self._open:
            self._open = False
            self._thread.submit(self.store.close)
            self._thread.submit(self.deleteLater)
            self._thread.shutdown(wait=False)

    def _deliver(self, answer: Callable[[], object]) -> None:
        if self._open:
            answer()
