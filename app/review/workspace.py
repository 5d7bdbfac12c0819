"""The Review workspace: its layout, and the parts that each look after one feature."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QSlider,
    QStackedLayout,
    QWidget,
)

from app.review.actions import ACTIONS
from app.review.archive import Archive
from app.review.browser import GROUPS, Browser
from app.review.capture import Capture
from app.review.controls import Controls
from app.review.exporting import Exporting
from app.review.feedback import Feedback
from app.review.navigator import Navigator
from app.review.opening import Opened, open_footage
from app.review.player import SPEEDS, Player
from app.review.scanning import Scanning
from app.review.setup import CameraSetup
from app.review.triage import Triage
from app.review.viewing import Viewing
from app.window import MainWindow
from app.workspace import Request, Workspace
from footage.recordings import Recording
from footage.spans import Span
from footage.suffixes import VIDEO_SUFFIXES
from widgets.controls import column, row
from widgets.empty import EmptyState
from widgets.review.events import EventPanel
from widgets.review.stage import Stage
from widgets.review.transport import Transport

Key = Qt.Key
OPENERS = ("open_folder", "open_video")
TOOLS = "compare compare_modes disagreement: | insets: brighten: boxes: | missed false_alarm teach |"
EDITING_KEYS = (Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Return, Key.Key_Enter)
WELCOME = "A video, or a recorder’s whole export folder. Farwatch lists who came, and when. Footage is never changed."


class ReviewWorkspace(Workspace):
    ACTIONS = ACTIONS

    def __init__(self, shell: MainWindow) -> None:
        super().__init__(shell)
        self.archive: Archive | None = None
        self.stage = Stage()
        self.transport = Transport(self.commands, SPEEDS)
        self.panel = EventPanel(self.commands, list(GROUPS))
        self.player: Player = Player(self)
        self.viewing: Viewing = Viewing(self)
        self.navigator: Navigator = Navigator(self)
        self.browser: Browser = Browser(self)
        self.triage: Triage = Triage(self)
        self.scanning: Scanning = Scanning(self)
        self.setup: CameraSetup = CameraSetup(self)
        self._controls = Controls(self)
        self._capture = Capture(self)
        self._feedback = Feedback(self)
        self._exporting = Exporting(self)
        self._opener = self.worker("Opening the footage")
        self._lay_out()
        self.installEventFilter(self)
        self.browser.listed.connect(self.viewing.follow_scan)
        self.player.failed.connect(shell.messages.fail)
        self.bind(open_folder=self._ask_for_folder, open_video=self._ask_for_video)
        self.bind(events=self.panel.setVisible, release=self._release)
        self.enable(False, *self.commands.keys() - set(OPENERS))

    def open(self, request: Request) -> None:
        if self.archive and request.models and self.archive.holds(request.path):  # Its events and its clock stay.
            self._opener.cancel()
            self._compare(request, self.archive, self.navigator.recording or self.archive.playable()[0])
        else:
            paths = [request.path, *request.others]
            self._opener.run(lambda job: open_footage(paths, job), lambda opened: self._opened(request, opened))

    def left(self) -> None:
        self.player.pause()

    def save_work(self) -> None:
        self.triage.save_note()
        if self.archive:
            self.archive.flush()

    def may_close(self) -> bool:
        question = "An export is still being written. Close Farwatch and abandon it?"
        return (
            not self._exporting.busy
            or QMessageBox.question(self, "Farwatch", question) == QMessageBox.StandardButton.Yes
        )

    def shut_down(self) -> None:
        self._close_footage()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A control that has the focus keeps the keys that work it, though they are shortcuts elsewhere."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            focus = QApplication.focusWidget()
            editing = (
                isinstance(focus, QLineEdit | QAbstractSpinBox | QComboBox | QSlider) and event.key() in EDITING_KEYS
            )
            if editing or (isinstance(focus, QAbstractButton | QComboBox) and event.key() == Key.Key_Space):
                event.accept()
                return True
        return False

    def _lay_out(self) -> None:
        saving = "save_still:", "save_clip:", "events"
        toolbar = self.toolbar("open_folder:", "open_video:", "|", *TOOLS.split(), self.setup.button, ">", *saving)
        watching = QWidget()
        watching.setLayout(column(toolbar, (row((self.stage, 1), self.panel, spacing=0), 1), self.transport, spacing=0))
        self.panel.hide()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(
            EmptyState("cctv", "Drop footage here", WELCOME, *map(self.commands.__getitem__, OPENERS))
        )
        self._pages.addWidget(watching)
        for control in watching.findChildren(QWidget):
            if isinstance(control, QAbstractButton | QComboBox | QSlider):
                control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click must not take the keys from the player.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _opened(self, request: Request, opened: Opened) -> None:
        self._close_footage()
        self.archive = archive = Archive(opened.footage, opened.store, opened.recordings, self)
        for follow in (self.navigator.refresh, self.setup.show_shapes, self.scanning.describe):
            archive.recordings_changed.connect(follow)
        self.enable(True, *self.commands)
        self.triage.reset()
        self.browser.start(archive)
        self._pages.setCurrentIndex(1)
        self.shell.opened("review", request.path)
        self._tell_of_unreadable_files(archive)
        if request.models:
            self._compare(request, archive, opened.first)
        else:
            # One video plays at once under a live model. More than that waits for the scan, and shows its results.
            live = len(opened.recordings) == 1 and bool(opened.footage)
            self._begin((), live, opened.first, request.stretch)
            if not self.scanning.complete:
                self.attempt(self.scanning.start)
        self.scanning.describe()

    def _compare(self, request: Request, archive: Archive, otherwise: Recording) -> None:
        """On the stretch asked for, else the one marked, else where the user last pointed out a mistake."""
        named = [each for each in archive.playable() if each.path == request.path.absolute()]
        recording, navigator = named[0] if named else otherwise, self.navigator
        marked = navigator.stretch if navigator.recording and navigator.recording.id == recording.id else None
        place = recording, request.stretch or marked
        if place[1] is None:
            place = self._feedback.last_mistake(named or archive.playable()) or place
        self._begin(request.models, True, *place)

    def _begin(self, models: Sequence[str], live: bool, recording: Recording, stretch: Span | None) -> None:
        self.commands["skip_idle"].setChecked(False)
        self.commands["events"].setChecked(not models)
        self.viewing.reset(models, from_scan=not live)
        self.setFocus()
        start, play = stretch[0] if stretch else 0, live and self.isVisible()
        self.navigator.show(recording, start, play, then=lambda: self.navigator.set_stretch(stretch))

    def _tell_of_unreadable_files(self, archive: Archive) -> None:
        faults = [f"{each.path}: {each.problem}" for each in archive.recordings if each.problem]
        if faults:
            others = f" ({len(faults) - 1} more cannot be read either; the coverage report lists them.)"
            self.shell.messages.warn(faults[0] + others * (len(faults) > 1))

    def _close_footage(self) -> None:
        self.triage.save_note()
        self.scanning.stop()
        self.navigator.close()
        if self.archive:
            self.archive.close()
            self.archive = None
        self.stage.clear()

    def _release(self) -> None:
        if isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox | QComboBox | QSlider | QAbstractButton):
            self.setFocus()
        else:
            self.navigator.set_stretch(None)
            self.viewing.release_pins()

    def _ask_for_folder(self) -> None:
        self._open_chosen(self.ask_folder("Open a folder of recordings"))

    def _ask_for_video(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(VIDEO_SUFFIXES))
        self._open_chosen(self.ask_file("Open a video", f"Video ({patterns});;All files (*)"))

    def _open_chosen(self, path: Path | None) -> None:
        if path:
            self.shell.open_in("review", Request(path))
