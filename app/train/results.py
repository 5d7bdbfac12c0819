"""Shows a job's evaluation: the verdict, tables, curves, and mistakes that open in Label."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.crops import keep_supplied
from app.evaluation import pictures, tables
from app.evaluation.report import write_report
from app.evaluation.result import read_result
from app.evaluation.verdict import judge
from app.label.editor import EDITABLE_FORMATS
from app.label.inbox import send_proposals
from app.train.jobs import Job
from app.workspace import Request
from converters.discover import FORMAT_NAMES
from core.annotations import Proposal
from core.atomic import write_text
from core.dataset import Annotation
from core.errors import UserError, require_file
from widgets.controls import text_label
from widgets.messages import opening
from widgets.train.tables import table_card

if TYPE_CHECKING:
    from app.train.workspace import TrainWorkspace

COUNTS = {"misses": "fn", "false_alarms": "fp"}
HINTS = {
    "misses": "Labelled objects that it did not find, the largest first.",
    "false_alarms": "The surest first. Some may be real objects that lack a label.",
}


class Results:
    def __init__(self, workspace: "TrainWorkspace", loaded: Callable[[], object]) -> None:
        self.result: tables.Record | None = None
        self._workspace, self._page, self._mistakes = workspace, workspace.page, workspace.page.mistakes
        self._job: Job | None = None
        self._loaded = loaded
        self._listed: list[tables.Record] = []
        self._reader, self._writer = workspace.worker(), workspace.worker("Saving")
        for kind, title in pictures.MISTAKES.items():
            self._mistakes.kind.addItem(title, kind)
        self._mistakes.model.activated.connect(self._show_mistakes)
        self._mistakes.kind.activated.connect(self._show_mistakes)
        keep_supplied(self._mistakes.wall, workspace.worker())
        self._mistakes.opened.connect(lambda: workspace.attempt(self._open_in_label))
        workspace.bind(save_report=self._save)
        self._clear()

    @property
    def names(self) -> list[str]:
        return [model["name"] for model in self.result["models"]] if self.result else []

    def show(self, job: Job | None) -> None:
        if job is self._job:
            return
        self._job = job
        self._clear()
        if job and job.result_file.exists():
            self._reader.run(lambda _: read_result(job.result_file), lambda result: self._fill(job, result))

    def _clear(self) -> None:
        self._reader.cancel()
        self.result = None
        self._page.verdict.hide()
        self._workspace.enable(False, "save_report")

    def _fill(self, job: Job, result: tables.Record) -> None:
        self.result, page = result, self._page
        if job.trains and len(result["models"]) == 2:
            verdict = judge(result)
            page.verdict.show_verdict(verdict.headline, verdict.trend, verdict.basis, verdict.changes)
            page.verdict.show()
        confusions = (tables.confusion_table(result, model) for model in result["models"])
        page.scores.fill(
            text_label(f"{tables.subject(result)}. {tables.confidence_note(result)}", "muted", wrap=True),
            *(text_label(f"Note: {warning}.", "warning", wrap=True) for warning in result["warnings"][:8]),
            *map(table_card, tables.tables(result)),
            *(table_card(table, f"Confusion: {table.title}") for table in confusions),
        )
        for view, chart in zip(page.curves, pictures.charts(result), strict=True):
            view.set_lines(chart.lines)
        self._mistakes.model.clear()
        self._mistakes.model.addItems(self.names)
        self._mistakes.model.setCurrentIndex(len(self.names) - 1)
        self._show_mistakes()
        self._workspace.enable(True, "save_report")
        self._loaded()
        page.show_tab("Progress" if job.trains else "Scores")

    def _show_mistakes(self) -> None:
        if not self.result:
            return
        view = self._mistakes
        model, kind = self.result["models"][view.model.currentIndex()], view.kind.currentData()
        for at, (each, title) in enumerate(pictures.MISTAKES.items()):
            view.kind.setItemText(at, f"{title}: {model[COUNTS[each]]:,}")
        listed = self._listed = model[kind]
        view.wall.show_crops([(Path(each["image"]), Annotation(each["label"], tuple(each["box"]))) for each in listed])
        cut = f" The first {len(listed):,} are shown." if len(listed) < model[COUNTS[kind]] else ""
        view.hint.setText(HINTS[kind] + cut if listed else "There are none.")

    def _open_in_label(self) -> None:
        """A false alarm waits there as a proposal, in case it is a real object."""
        shell, crop = self._workspace.shell, self._mistakes.wall.current
        if not (self.result and crop):
            return
        image, annotation = crop
        require_file(image)
        if (kind := self.result["label_format"]) not in EDITABLE_FORMATS:
            raise UserError(f"Label cannot edit {FORMAT_NAMES[kind]} labels. Convert them to VOC in Dataset first.")
        if score := self._listed[self._mistakes.wall.currentIndex().row()].get("score"):
            proposal = Proposal(replace(annotation, model=self._mistakes.model.currentText()), score)
            send_proposals(self._workspace, image, [proposal])
        shell.open_in("label", Request(Path(self.result["dataset"]), image=image, box=annotation.box))

    def _save(self) -> None:
        result, workspace = self.result, self._workspace
        if not (result and self._job):
            return
        path = workspace.ask_save("Save the report", f"{self._job.name}.html", "Web page (*.html);;JSON (*.json)")
        if path is None:
            return
        as_json = path.suffix.lower() == ".json"
        self._writer.run(
            lambda _: write_text(path, json.dumps(result)) if as_json else write_report(result, path),
            lambda _: workspace.shell.messages.say(f"Saved {path}", opening(path)),
        )
