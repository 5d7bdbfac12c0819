"""Autosave, and the banner that asks whatever must not be decided for the user."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from app.label.drives import DriveGone
from app.label.sheet import TRASH, ChangedMeanwhile, Sheet
from app.workers import Job
from converters.choices import WrongSize
from converters.fitting import SizeMismatch
from core.dataset import Fault
from core.errors import FileError
from core.progress import counted
from widgets.label.panels import Answer

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace

PATROL_MS = 2000  # between retries of a failed save, and looks for changes by someone else
Choice = QMessageBox.StandardButton


class Saving:
    """Each edit starts a save at once, on another thread."""

    def __init__(self, workspace: "LabelWorkspace") -> None:
        self._workspace, self._desk = workspace, workspace.desk
        self._failures: list[FileError] = []
        self._edited_meanwhile = False
        self._asked = False  # The user is waiting to hear that everything is saved.
        self._saver = workspace.worker()
        self._rescaler = workspace.worker("Looking for wrong sizes")
        self._desk.edited.connect(self.save_soon)
        self._desk.labels_shown.connect(lambda _: self.show())
        self.patrol = QTimer(workspace, interval=PATROL_MS)
        self.patrol.timeout.connect(self._look_round)
        self.patrol.start()
        workspace.bind(save=self._save_and_say)

    @property
    def busy(self) -> bool:
        return self._saver.busy

    def save_soon(self) -> None:
        self._edited_meanwhile = self._saver.busy
        if not self._saver.busy:
            editor = self._desk.editor
            self._saver.run(lambda _: editor.save(), self._saved)

    def wait(self) -> None:
        """Until the disk has every edit that it will take. For a worker that is about to read the label files."""
        if self._desk.is_open:
            self._desk.editor.save()

    def save_now(self) -> None:
        """This holds up the window, for seconds after a class is renamed in a large folder."""
        self._saver.cancel()
        self._edited_meanwhile = False
        if self._desk.is_open:
            self._saved(self._desk.editor.save())

    def may_leave(self) -> bool:
        """Save, and if that fails ask what is to become of the labels."""
        self.save_now()
        while self._desk.is_open and self._failures:
            answer = self.ask_about_unsaved()
            if answer == Choice.Discard or (answer == Choice.Save and self._save_copies()):
                break
            if answer == Choice.Cancel:
                return False
            self.save_now()
        self._failures = []
        return True

    def ask_about_unsaved(self) -> Choice:
        choices = Choice.Retry | Choice.Save | Choice.Discard | Choice.Cancel
        question = QMessageBox(QMessageBox.Icon.Warning, "Unsaved labels", "", choices, self._workspace)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText(self._failure_text())
        question.button(Choice.Save).setText("Save copies in…")
        question.button(Choice.Discard).setText("Lose the changes")
        question.setDefaultButton(Choice.Cancel)
        return Choice(question.exec())

    def show(self) -> None:
        desk, banner = self._desk, self._workspace.banner
        if not desk.page or not desk.sheet:
            return
        if self._failures:
            self._workspace.footer.set_saved("Not saved", "danger")
        else:
            saved = "Saved" if desk.editor.history.done or desk.editor.history.undone else ""
            self._workspace.footer.set_saved("Saving…" if desk.editor.has_unsaved else saved)
        if isinstance(desk.sheet.failure, ChangedMeanwhile):
            mine, theirs = (self._answer(settle) for settle in (desk.editor.keep_mine, desk.editor.take_theirs))
            text = f"Not saved: {desk.sheet.failure.path.name} {desk.sheet.failure.cause}."
            kept = f"The version you do not choose is kept in the {TRASH} folder."
            banner.tell(f"{text} {kept}", [("Keep mine", mine), ("Load theirs", theirs)])
        elif any(isinstance(failure, DriveGone) for failure in self._failures):
            banner.tell(self._failure_text(), self._ways_out())
        elif isinstance(desk.sheet.fault, DriveGone):
            banner.tell(f"{desk.sheet.fault}.")
        elif desk.page.fault:
            banner.tell(str(desk.page.fault))
        elif desk.sheet.fault:
            banner.tell(f"{desk.sheet.fault}. The file is left as it is.", self._repairs(desk.sheet))
        elif self._failures:
            banner.tell(self._failure_text(), self._ways_out())
        else:
            notes = desk.sheet.document.notes if desk.sheet.document else []
            banner.tell(" ".join(f"{desk.sheet.path.name}: {note}." for _, note in notes), level="warning")

    def _failure_text(self) -> str:
        more = f" Nor are {len(self._failures) - 1:,} other files." if len(self._failures) > 1 else ""
        return f"Not saved: {self._failures[0]}.{more}"

    def _ways_out(self) -> list[Answer]:
        ways: list[Answer] = [("Try again", self.save_soon), ("Save copies in…", self._save_copies)]
        rows = [self._desk.tally.rows.get(sheet.image) for sheet in self._desk.editor.unsaved if sheet.failure]
        if rows and rows[0] is not None and self._desk.row not in rows:
            ways.insert(0, ("Go to the image", partial(self._desk.go, rows[0])))
        return ways

    def _repairs(self, sheet: Sheet) -> list[Answer]:
        editor = self._desk.editor
        if isinstance(sheet.fault, SizeMismatch):
            return [
                ("Rescale the boxes", self._answer(partial(editor.settle_size, answer=WrongSize.SCALE))),
                ("Rescale in every such image", self._rescale_all),
                ("Keep them as they are", self._answer(partial(editor.settle_size, answer=WrongSize.KEEP))),
            ]
        if getattr(sheet.fault, "kind", None) in (Fault.SAME_NAME, Fault.CLASSES):
            return []
        return [("Set it aside and start afresh", self._answer(editor.start_afresh))]

    def _answer(self, settle: Callable[[Path], object]) -> Callable[[], None]:
        def answer() -> None:
            assert self._desk.sheet
            sheet = self._desk.sheet
            if self._workspace.attempt(settle, sheet.image):
                self._desk.after_edit([sheet.image])
                self._workspace.shell.messages.say(
                    f"The other version of {sheet.path.name} is in {sheet.path.parent / TRASH}."
                )

        return answer

    def _rescale_all(self) -> None:
        editor = self._desk.editor

        def rescale(job: Job) -> list[Path]:
            labelled = list(editor.layout.labels)
            sheets = map(editor.reread, counted(labelled, len(labelled), job.report))
            images = [sheet.image for sheet in sheets if isinstance(sheet.fault, SizeMismatch)]
            for image in images:
                editor.settle_size(image, WrongSize.SCALE)
            return images

        def show(images: list[Path]) -> None:
            if self._desk.is_open and editor is self._desk.editor:
                self._desk.after_edit(images)
            self._workspace.shell.messages.say(f"Rescaled {len(images):,} label files. The old ones are in {TRASH}.")

        self._rescaler.run(rescale, show)

    def _save_copies(self) -> bool:
        folder = self._workspace.ask_folder("Save copies of the unsaved labels")
        if folder is None or not self._workspace.attempt(self._desk.editor.save_copies, folder):
            return False
        self._workspace.shell.messages.say(f"Copies of the unsaved labels are in {folder}.")
        return True

    def _save_and_say(self) -> None:
        self._asked = True
        self.save_soon()

    def _look_round(self) -> None:
        if self._desk.is_open and (self._desk.editor.has_unsaved or self._failures):  # `wait` may have mended them.
            self.save_soon()
        if self._desk.is_open and self._workspace.isVisible():
            self._desk.look_for_changes()

    def _saved(self, failures: list[FileError]) -> None:
        desk = self._desk
        had_failures, self._failures = bool(self._failures), failures
        if not desk.is_open:
            return
        if failures or had_failures:
            for sheet in desk.editor.sheets:
                desk.tally.note(sheet)
            desk.tally_changed.emit()
        if failures and not had_failures and not self._workspace.isVisible():
            self._workspace.shell.messages.fail(self._failure_text())
        self.show()
        if self._edited_meanwhile:
            self.save_soon()
        elif self._asked:
            self._asked = False
            if not failures:
                self._workspace.shell.messages.say("Everything is saved. Each edit is saved as you make it.")
