"""Evidence bundles and coverage reports, from the window."""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from app.library import resolve_model
from app.naming import free_folder
from app.review.archive import Archive
from app.workers import Job
from core.errors import UserError
from footage.events import Verdict
from footage.query import VERDICTS
from footage.store import Store
from widgets.messages import opening
from widgets.review.export import ExportDialog

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

NONE_LISTED = "No events are listed to export. If nothing was found, save a coverage report instead."


class Exporting:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review = review
        self._writer = review.worker("Exporting")
        review.bind(export=self._ask_for_bundle, coverage=lambda: self._ask({}))
        review.browser.listed.connect(self._withdraw_refusal)

    @property
    def busy(self) -> bool:
        return self._writer.busy

    def _withdraw_refusal(self) -> None:
        listing, messages = self._review.browser.listing, self._review.shell.messages
        if messages.text == NONE_LISTED and listing and len(listing.selection):
            messages.clear()

    def _ask_for_bundle(self) -> None:
        browser = self._review.browser
        if browser.listing is None or not len(browser.listing.selection):
            raise UserError(NONE_LISTED)
        ids, verdicts = browser.listing.selection.ids, browser.listing.selection.verdicts
        confirmed = ids[verdicts == VERDICTS.index(Verdict.CONFIRMED)].tolist()
        scopes = {
            f"Confirmed, of those listed ({len(confirmed):,})": confirmed,
            f"Only event {browser.current}": [] if browser.row is None else [browser.current],
            f"All that are listed ({len(ids):,})": ids.tolist(),
        }
        self._ask({title: numbers for title, numbers in scopes.items() if numbers})

    def _ask(self, scopes: dict[str, list[int]]) -> None:
        review, archive, filters = self._review, self._review.archive, self._review.panel.filters
        if archive is None:
            return
        if self.busy:
            raise UserError("An export is still being written. Wait for it, or cancel it.")
        review.player.pause()
        review.triage.save_note()
        period = f"{filters.since.text()} to {filters.until.text()}" if filters.timed.isChecked() else "All the footage"
        dialog = ExportDialog(list(scopes), review.preferences.get("review.operator", ""), period, review)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self._write(archive, scopes.get(dialog.scope.currentText(), []), dialog))
        dialog.open()

    def _write(self, archive: Archive, numbers: list[int], dialog: ExportDialog) -> None:
        from footage.evidence.bundle import Options, export

        review, wanted = self._review, self._review.browser.filter
        operator, originals = dialog.operator.text().strip(), dialog.originals.isChecked()
        blur_with = resolve_model(review.viewing.model_in_use) if dialog.blur.isChecked() else None
        # A lone video with no clock is filtered by seconds from its start, and the report is on the wall clock.
        since, until = (
            archive.recordings[0].local(edge) if isinstance(edge, float) else edge
            for edge in (wanted.since, wanted.until)
        )
        options = Options(operator, blur_with, originals, since=since, until=until)
        review.preferences.set("review.operator", operator)
        parent = review.ask_folder("Where to put the export")
        if parent is None:
            return

        def write(job: Job) -> Path:
            archive.flush()
            folder = free_folder(parent / f"{'Evidence' if numbers else 'Coverage'} {datetime.now():%Y-%m-%d %H%M}")
            # A store of its own, so that the export outlasts the opening of other footage.
            with Store(archive.store.folder) as store, closing(export(store, numbers, folder, options)) as steps:
                for share in steps:
                    job.report(share, 1)
            return folder

        self._writer.run(
            write, lambda folder: review.shell.messages.say(f"Exported to {folder}", opening(folder / "report.html"))
        )
