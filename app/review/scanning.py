"""Supervises the scan, which is `farwatch scan` in a child process, and words how it is going."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

from app.children import last_words, start_child
from app.library import resolve_model
from app.review.captions import length_text
from core.errors import UserError
from widgets.style import icon, plain_tip

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

BUTTONS = {  # text, icon and tip
    "idle": ("Scan", "radar", "Find every visit in this footage"),
    "running": ("Pause", "pause", "Pause the scan. It resumes where it stopped"),
    "paused": ("Resume", "play", "Carry on with the scan"),
    "complete": ("Rescan", "refresh", "Scan new and changed files; or all of them, if the model is another"),
}
UNFINISHED = 0.5  # seconds


class Scanning:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review = review
        self._child: subprocess.Popen[bytes] | None = None
        self._seconds_left: float | None = None
        self._paused = False
        self._reader = review.worker()
        review.bind(scan=self._toggle)

    @property
    def running(self) -> bool:
        return self._child is not None

    @property
    def complete(self) -> bool:
        recordings = self._review.archive.recordings if self._review.archive else []
        return all(each.problem or each.duration - each.scanned < min(UNFINISHED, each.duration) for each in recordings)

    def start(self, model: str = "") -> None:
        """Without a model, the one it was last scanned with: another would mean starting over."""
        review, archive = self._review, self._review.archive
        self.stop()
        if archive is None or not archive.footage:
            return
        key = f"review.scan_model.{archive.store.folder.name}"
        model = model or review.preferences.get(key, review.viewing.main.model)
        model_path = resolve_model(model).absolute()
        review.preferences.set(key, model)
        errors = tempfile.TemporaryFile()  # noqa: SIM115  The reader closes it.
        options = "--out", archive.store.folder.absolute(), "--model", model_path, "--json"
        self._child = child = start_child(["scan", *archive.footage, *options], subprocess.PIPE, errors)
        self._reader.stream(lambda _: _reports(child, errors), self._advanced, self._finished, self._failed)
        self.describe()

    def restart(self) -> None:
        """After a change that makes part of the scan out of date."""
        archive = self._review.archive
        if archive and (self.running or any(each.scanned for each in archive.recordings)):
            self._review.attempt(self.start)

    def stop(self) -> None:
        self._reader.cancel()
        if self._child:
            self._child.kill()  # A scan loses only the stretch it is on.
        self._child, self._seconds_left, self._paused = None, None, False

    def describe(self) -> None:
        archive, command = self._review.archive, self._review.commands["scan"]
        if archive is None:
            return
        done = sum(each.scanned for each in archive.recordings)
        total = sum(each.scanned if each.problem else each.duration for each in archive.recordings)
        unread = sum(bool(each.problem) for each in archive.recordings)
        state = "running" if self.running else "complete" if self.complete else "paused" if self._paused else "idle"
        if self.running:
            left = "" if self._seconds_left is None else f", about {length_text(self._seconds_left)} left"
            status = f"Scanning {length_text(total)}{left}"
        elif state == "complete":
            status = f"Scanned all {length_text(total)}" if not unread else f"Scanned {length_text(total)}"
        else:
            status = f"Scanned {length_text(done)} of {length_text(total)}" if done else ""
        if unread:
            status += f". {unread} file{'s' * (unread > 1)} could not be read"
        self._review.panel.set_scan(status, done / max(total, 1e-6) if state in ("running", "paused") else None)
        text, icon_name, tip = BUTTONS[state]
        command.setText(f"{text} the scan" if state in ("running", "paused") else f"{text} for events")
        command.setIconText(text)
        command.setIcon(icon(icon_name))
        command.setToolTip(plain_tip(tip))
        command.setEnabled(bool(archive.footage))
        self._review.browser.describe()

    def _toggle(self) -> None:
        self._review.commands["events"].setChecked(True)
        if self.running:
            self.stop()
            self._paused = True
            self.describe()
        else:
            self.start("" if self._paused else self._review.viewing.model_in_use)

    def _advanced(self, report: dict[str, Any]) -> None:
        self._seconds_left = report["seconds_left"]
        self._review.browser.scan_advanced()

    def _finished(self) -> None:
        self._review.browser.refresh()
        if self._review.archive:
            self._review.archive.after_pending(self._settle)

    def _settle(self) -> None:
        """Once the last results are listed, so that an empty list never says too soon that nothing was found."""
        if not self._reader.busy:
            self._child = None
            self.describe()

    def _failed(self, message: str) -> None:
        self._finished()
        self._review.shell.messages.fail(f"The scan stopped: {message}")


def _reports(child: "subprocess.Popen[bytes]", errors: IO[bytes]) -> Iterator[dict[str, Any]]:
    with child, errors:
        yield from map(json.loads, child.stdout or ())
        if child.wait():
            errors.seek(0)
            raise UserError(last_words(errors.read().decode(errors="replace"), child.returncode))
