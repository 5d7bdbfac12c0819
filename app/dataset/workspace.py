"""Opens a dataset, keeps its three views up to date, and passes on what the user asks of them."""

import gc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from app.dataset.actions import ACTIONS
from app.dataset.contents import Contents, Source
from app.dataset.editing import Changes, Edits
from app.dataset.exporting import Exporting
from app.dataset.gallery import Gallery
from app.dataset.looking import Looking
from app.label.editor import EDITABLE_FORMATS
from app.label.places import recall
from app.workers import Job
from app.workspace import Request, Workspace
from converters.check import worst_first
from converters.discover import FORMAT_NAMES, require_samples
from converters.reports import count_of
from core.dataset import Dataset
from core.errors import UserError
from widgets.controls import ElidedLabel, column
from widgets.dataset.overview import Overview
from widgets.dataset.problems import ProblemList
from widgets.dialogs import NameDialog
from widgets.empty import EmptyState

if TYPE_CHECKING:
    from app.window import MainWindow

OVERVIEW, PROBLEMS, GALLERY = range(3)
FULL_COLLECTION_EVERY = 1000
INVITATION = (
    "Check, convert and split a dataset",
    "Open a folder of Pascal VOC, YOLO, COCO, CVAT or VisDrone labels, or drop one here. Its format is recognised.",
)


class DatasetWorkspace(Workspace):
    ACTIONS = ACTIONS

    def __init__(self, shell: "MainWindow") -> None:
        super().__init__(shell)
        # A full collection walks every box, and with half a million it stops the window for half a second.
        gc.set_threshold(*gc.get_threshold()[:2], FULL_COLLECTION_EVERY)
        self.source: Source | None = None
        self.contents: Contents | None = None
        self.checked = False
        self._as_read: Dataset | None = None  # Before the check and any edit: what a later reading is compared with.
        self._followed: Path | None = None  # The window's dataset when this one was opened.
        self._edits: Edits | None = None
        self.reader, self.editor = self.worker("Checking the dataset"), self.worker()
        self.exporting = Exporting(self)
        self.overview, self.problems, self.gallery = Overview(self.commands["split"]), ProblemList(), Gallery(self)
        self.looking = Looking(self)
        self._lay_out()
        self._connect()
        self._update_commands()

    def _lay_out(self) -> None:
        self.invitation = EmptyState(
            "database-outline", *INVITATION, self.commands["open_folder"], self.commands["open_file"]
        )
        self.tabs = QTabWidget()
        self.tabs.addTab(self.overview, "Overview")
        for page, preview, title in (
            (self.problems, self.looking.problem_preview, "Problems"),
            (self.gallery.page, self.looking.crop_preview, "Gallery"),
        ):
            self.tabs.addTab(_side_by_side(page, preview), title)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.invitation)
        self._pages.addWidget(self.tabs)
        self._place = ElidedLabel(role="muted")
        self._place.setMaximumWidth(520)
        onward = "convert", "split", "|", "label_dataset", "train_dataset"
        bar = self.toolbar("open_folder", "refresh", "|", self._place, ">", *onward)
        self.setLayout(column(bar, (self._pages, 1), spacing=0))

    def _connect(self) -> None:
        self.bind(
            open_folder=lambda: self._open_chosen(self.ask_folder("Open dataset")),
            open_file=lambda: self._open_chosen(self.ask_file("Open dataset", "Labels (*.json *.xml *.yaml *.yml)")),
            find_images=self._find_images,
            refresh=lambda: self._open(self.source) if self.source else None,
            convert=lambda: self.exporting.ask_convert(*self._opened()),
            split=lambda: self.exporting.ask_split(
                *self._opened(), bool(self.contents and self.contents.figures.sides)
            ),
            label_dataset=lambda: self.open_in_label(),
            train_dataset=lambda: self.shell.open_in("train", self._request()),
            undo=lambda: self._edit(Edits.undo, "Undone."),
            redo=lambda: self._edit(Edits.redo, "Done again."),
            select_all=self.gallery.wall.selectAll,
            relabel=self._ask_label,
            remove=self._remove,
            open_image=self.looking.open_current,
            overview=lambda: self.tabs.setCurrentIndex(OVERVIEW),
            problems=lambda: self.tabs.setCurrentIndex(PROBLEMS),
            gallery=lambda: self.tabs.setCurrentIndex(GALLERY),
        )
        self.overview.class_chosen.connect(self._show_class)
        self.tabs.currentChanged.connect(self._tab_changed)
        for signal in (self.gallery.wall.chosen, self.problems.chosen):
            signal.connect(self._update_commands)
        for worker in (self.reader, self.editor, self.exporting.worker):
            worker.busy_changed.connect(self._update_commands)
        self.reader.busy_changed.connect(self._reader_changed)

    # Opening

    def open(self, request: Request) -> None:
        self._open(Source.of(request, self.preferences))

    def wants(self, path: Path) -> bool:
        return path.is_dir() or path.suffix.lower() == ".xml"

    def entered(self) -> None:
        QTimer.singleShot(0, self, self._catch_up)  # By then, a request to open something has arrived.

    def may_close(self) -> bool:
        if self.editor.busy:
            self.shell.messages.warn("An edit to the dataset is still being saved. Close the window when it is done.")
        return not self.editor.busy

    def _catch_up(self) -> None:
        if self.shell.dataset and self.shell.dataset != self._followed:
            self.open(Request(self.shell.dataset))
        elif self.source and not (self.reader.busy or self.editor.busy):
            place = recall(self.preferences, self.source.path)
            self._read(replace(self.source, save_folder=place.save_dir or self.source.save_folder))

    def _open_chosen(self, path: Path | None) -> None:
        if path:
            self.open(Request(path))

    def _find_images(self) -> None:
        if self.source and (folder := self.ask_folder("Where the images are")):
            self._open(replace(self.source, images=folder))

    def _open(self, source: Source) -> None:
        if self.editor.busy:
            raise UserError("An edit is still being saved. Try again in a moment.")
        if source != self.source:
            self.contents = None
            self.gallery.clear()
            self.problems.show_problems(())
            self.invitation.set_text(f"Reading {source.path.name}…", str(source.path))
            self._pages.setCurrentWidget(self.invitation)
            self._place.setText("")
        self._as_read, self._followed = None, self.shell.dataset
        self.gallery.wall.pictures.clear()
        self._read(source)

    def _read(self, source: Source) -> None:
        """Shows the labels as soon as they are read, and the check's findings when it ends."""
        if source != self.source:
            self.source, self._edits = source, Edits(source)
        known = self._as_read if self.checked else None

        def work(job: Job) -> Contents | None:
            dataset = self.read_afresh(source, job)
            if dataset == known:
                return None
            if not (dataset.problems or dataset.unlabelled):
                require_samples(dataset)
            contents = Contents.of(replace(dataset, problems=worst_first(dataset.problems)))
            job.call(self._show_read, dataset, contents)
            return contents.checked(job.report)

        def done(contents: Contents | None) -> None:
            if contents:
                self._show(contents, checked=True)

        self.reader.run(work, done, self._show_failure)

    def read_afresh(self, source: Source, job: Job) -> Dataset:
        self.shell.wait_for_labels()
        return source.read(job.report, self.contents)

    def _show_read(self, dataset: Dataset, contents: Contents) -> None:
        first_sight = self.contents is None
        self._as_read = dataset
        self._show(contents, checked=False)
        if first_sight and self.source:
            self._followed = self.source.path if self.source.path.is_dir() else dataset.root
            self.shell.set_dataset(self._followed)
            self.shell.opened("dataset", self.source.path)
            self._place.setText(f"{FORMAT_NAMES[dataset.format]}  ·  {dataset.root}")
            self._pages.setCurrentWidget(self.tabs)
            self.tabs.setCurrentIndex(OVERVIEW if dataset.samples or not dataset.problems else PROBLEMS)
            if not (dataset.samples or dataset.unlabelled or any(problem.error for problem in dataset.problems)):
                offer = "Say where they are…", self.commands["find_images"].trigger
                self.shell.messages.warn("The labels’ images were not found.", offer)

    def _show(self, contents: Contents, checked: bool) -> None:
        self.contents, self.checked = contents, checked
        self.overview.show_figures(contents.figures)
        self.gallery.show_contents(contents)
        self._show_problems()
        self._update_commands()

    def _show_problems(self) -> None:
        problems = self.contents.dataset.problems if self.contents else ()
        note = "" if self.checked else "Still checking…" if self.reader.busy else "The check was stopped: press F5"
        errors = sum(problem.error for problem in problems)
        self.overview.show_health(errors, len(problems) - errors, note)
        self.problems.show_problems(problems, note)
        self.looking.problem_preview.setVisible(bool(problems))
        self.tabs.setTabText(PROBLEMS, f"Problems ({len(problems):,})" if problems else "Problems")

    def _reader_changed(self, busy: bool) -> None:
        if not busy and not self.contents:
            self.invitation.set_text(*INVITATION)
        elif not busy and not self.checked:
            self._show_problems()

    def _show_failure(self, message: str) -> None:
        self.contents = None
        self.gallery.clear()
        self.invitation.set_text("This dataset cannot be read", message)
        self._pages.setCurrentWidget(self.invitation)
        self._place.setText("")
        self._update_commands()

    # Editing

    def _ask_label(self) -> None:
        crops, classes = self.gallery.wall.selected, self.contents.figures.classes if self.contents else {}
        self._require_editable()
        others = [name for name in classes if name != self.gallery.classes.currentData()]
        boxes = count_of(len(crops), "box")
        dialog = NameDialog(self, "Relabel", f"Give {boxes} this class, or a new one:", others, next(iter(others), ""))
        dialog.answered.connect(
            lambda name: self._edit(lambda edits: edits.relabel(crops, name), f"Relabelled {boxes} as {name.strip()}.")
        )
        dialog.open()

    def _remove(self) -> None:
        crops = self.gallery.wall.selected
        self._require_editable()
        self._edit(lambda edits: edits.remove(crops), f"Deleted {count_of(len(crops), 'box')}.")

    def _edit(self, change: Callable[[Edits], Changes], news: str) -> None:
        edits, contents, checked = self._edits, self.contents, self.checked
        if not (edits and contents):
            return

        def work(_: Job) -> Contents:
            self.shell.wait_for_labels()
            edits.shown = contents.samples
            return contents.edited(change(edits))

        def done(edited: Contents) -> None:
            self.gallery.wall.clearSelection()
            self._show(edited, checked)
            self.shell.messages.say(news, ("Undo", self.commands["undo"].trigger) if edits.undo_title else None)
            if not checked and self.source:
                self._read(self.source)

        def failed(message: str) -> None:
            self.shell.messages.fail(message, ("Check again", self.commands["refresh"].trigger))

        self.reader.cancel()  # What it is reading is about to be out of date.
        self._as_read = None
        self.editor.run(work, done, failed)

    # Going elsewhere

    def open_in_label(self, request: Request | None = None) -> None:
        self._require_editable()
        self.shell.open_in("label", request or self.label_request())

    def label_request(self) -> Request:
        source, dataset = self._opened()
        if source.images:
            return Request(source.images, class_file=source.class_file, save_dir=dataset.root)
        return replace(self._request(), path=source.path if source.path.is_dir() else dataset.root)

    def _request(self) -> Request:
        source, _ = self._opened()
        return Request(source.path, class_file=source.class_file, save_dir=source.save_folder)

    def _opened(self) -> tuple[Source, Dataset]:
        if not (self.source and self.contents):
            raise UserError("Open a dataset first.")
        return self.source, self.contents.dataset

    def _require_editable(self) -> None:
        kind = self._opened()[1].format
        if kind not in EDITABLE_FORMATS:
            raise UserError(f"{FORMAT_NAMES[kind]} labels cannot be edited in place. Convert them to Pascal VOC first.")

    def _show_class(self, name: str) -> None:
        self.gallery.show_class(name)
        self.tabs.setCurrentIndex(GALLERY)

    def _tab_changed(self, tab: int) -> None:
        (self.overview, self.problems.table, self.gallery.wall)[tab].setFocus()
        self._update_commands()

    def _update_commands(self, *_: object) -> None:
        opened, idle, tab = self.contents is not None, not self.editor.busy, self.tabs.currentIndex()
        labelled = bool(self.contents and self.contents.dataset.samples)
        writing = self.exporting.worker.busy
        selected = self.gallery.wall.selected_count
        self.enable(self.source is not None and idle, "refresh", "find_images")
        self.enable(opened, "overview", "problems", "gallery", "label_dataset")
        self.enable(labelled and idle, "train_dataset")
        self.enable(labelled and idle and not writing, "convert", "split")
        self.enable(opened and tab == GALLERY, "select_all")
        self.enable(opened and idle and not writing and tab == GALLERY and selected > 0, "relabel", "remove")
        self.enable(opened and idle and not writing and bool(self._edits and self._edits.undo_title), "undo")
        self.enable(opened and idle and not writing and bool(self._edits and self._edits.redo_title), "redo")
        self.enable(opened and self.looking.current is not None, "open_image")
        hint = "Select the wrong ones" if self.gallery.wall.crops else ""
        self.gallery.status.setText("Saving…" if not idle else f"{selected:,} selected" if selected else hint)


def _side_by_side(page: QWidget, preview: QWidget) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False)
    splitter.addWidget(page)
    splitter.addWidget(preview)
    splitter.setSizes([6800, 3200])
    return splitter
