"""The open folder and the image in hand. Every command goes through here, and every view listens here."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import wait
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from app.label.editor import Editor
from app.label.pager import Page, Pager
from app.label.sheet import Sheet
from app.label.tally import Glance, Tally
from app.workers import Job, Worker
from core.annotations import Effect, Labels, State, Step
from core.boxes import Size
from core.errors import UserError

FIRST_PAGE_SECONDS = 0.5


class Desk(QObject):
    """`row` is where the user has asked to be; `page` and `sheet` are what is on show, and catch up with it."""

    moved = Signal()
    page_shown = Signal()
    labels_shown = Signal(object)  # the boxes to select
    tally_changed = Signal()
    edited = Signal()
    _loaded = Signal()

    editor: Editor
    tally: Tally

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_open = False
        self.row = 0
        self.listed: list[int] = []  # The rows that pass the filter. One stays when an edit makes it fail.
        self.page: Page | None = None
        self.sheet: Sheet | None = None
        self.pager = Pager()
        self._filter: tuple[Collection[State], str] = (frozenset(State), "")
        self._counter = Worker(self)
        self._watcher = Worker(self)
        self._loaded.connect(self._show_if_loaded, Qt.ConnectionType.QueuedConnection)

    def open(self, editor: Editor, tally: Tally, image: Path | None) -> None:
        if not self.is_open or editor is not self.editor:
            self.close()
        self.editor, self.tally, self.is_open = editor, tally, True
        self.listed = tally.matching(*self._filter)
        row = tally.rows.get(image) if image else None
        if row is None or not tally.states[row]:
            self.go(tally.nearest(-1, 1) or 0)
        elif self.page and self.page.image == image:
            self.row = row  # Only the list is new: leave the selection and any drag alone.
            self.look_for_changes()
        else:
            self.go(row)
        self.tally_changed.emit()
        first_page = self.pager.page(editor, self.image)

        def count(_: Job) -> Iterator[list[Glance]]:
            wait([first_page], FIRST_PAGE_SECONDS)  # The picture first.
            return tally.glances()

        self._counter.stream(count, self._take_glances, lambda: self.set_filter(*self._filter))

    def close(self) -> None:
        self.is_open, self.page, self.sheet = False, None, None
        self._counter.cancel()
        self._watcher.cancel()
        self.pager.keep_only([])

    @property
    def image(self) -> Path:
        return self.tally.images[self.row]

    @property
    def counting(self) -> bool:
        return self._counter.busy

    @property
    def editable(self) -> bool:
        page, sheet = self.page, self.sheet
        return bool(page and sheet and page.image == self.image and not page.fault and not sheet.fault)

    # Moving about

    def set_filter(self, states: Collection[State], text: str) -> None:
        self._filter = states, text
        if self.is_open:
            self.listed = self.tally.matching(states, text)
            self.tally_changed.emit()

    def ahead(self, step: int, count: int = 1) -> list[int]:
        """The next rows of the filtered list, forwards or backwards."""
        if step > 0:
            start = bisect_right(self.listed, self.row)
            return self.listed[start : start + count]
        end = bisect_left(self.listed, self.row)
        return self.listed[max(end - count, 0) : end][::-1]

    def beside(self, step: int) -> Path:
        """The neighbouring frame, whatever the filter."""
        row = self.tally.nearest(self.row, step)
        if row is None:
            raise UserError("This is the last image." if step > 0 else "This is the first image.")
        return self.tally.images[row]

    def go(self, row: int) -> None:
        self.row = row
        self.pager.keep_only([self.image, *self._neighbours()])
        loading = self.pager.page(self.editor, self.image)
        self.moved.emit()
        if loading.done():
            self._show(loading.result())
        else:
            loading.add_done_callback(lambda _: self._loaded.emit())

    def _neighbours(self) -> list[Path]:
        rows = *self.ahead(1, 2), *self.ahead(-1), self.tally.nearest(self.row, 1), self.tally.nearest(self.row, -1)
        return [self.tally.images[row] for row in rows if row is not None]

    def _show_if_loaded(self) -> None:
        behind = self.is_open and (self.page is None or self.page.image != self.image)
        if behind and (loading := self.pager.page(self.editor, self.image)).done():
            self._show(loading.result())

    def _show(self, page: Page) -> None:
        self.page, self.sheet = page, self.editor.sheet(page.image)
        self.tally.note(self.sheet)
        self.page_shown.emit()
        self.labels_shown.emit(())
        self.tally_changed.emit()
        self.pager.read_ahead(self.editor, page, self._neighbours())
        self._watcher.cancel()
        self.look_for_changes()

    def look_for_changes(self) -> None:
        """Show what anyone else has done to the labels on show."""
        if self.page and not self._watcher.busy:
            editor, image = self.editor, self.page.image
            self._watcher.run(lambda _: editor.reread(image), lambda _: self.catch_up())

    def catch_up(self) -> bool:
        """Whether the sheet on show had been replaced by a newer one."""
        if not self.page or (sheet := self.editor.sheet(self.page.image)) is self.sheet:
            return False
        self.sheet = sheet
        self.tally.note(sheet)
        self.labels_shown.emit(())
        self.tally_changed.emit()
        return True

    def _take_glances(self, batch: list[Glance]) -> None:
        self.tally.take(batch)
        self.tally_changed.emit()

    # Editing

    def labels(self) -> Labels:
        """Those of the image in hand, for a command to change. A key typed ahead of the decoder waits for it here."""
        if self.page is None or self.page.image != self.image:
            self._show(self.pager.page(self.editor, self.image).result())
        self.catch_up()
        assert self.page and self.sheet
        if fault := self.page.fault or self.sheet.fault:
            raise fault
        return self.sheet.labels

    @property
    def size(self) -> Size:
        assert self.page and self.page.picture is not None
        return self.page.picture.shape[1], self.page.picture.shape[0]

    def change(
        self, title: str, labels: Labels, select: Iterable[int] = (), run: object = None, effect: Effect | None = None
    ) -> None:
        self.editor.edit(title, {self.image: labels}, run, effect)
        self.after_edit([self.image], select)

    def change_all(self, title: str, changes: Mapping[Path, Labels]) -> None:
        self.editor.edit(title, changes)
        self.after_edit(changes)

    def after_edit(self, images: Iterable[Path], select: Iterable[int] = ()) -> None:
        for image in images:
            self.tally.note(self.editor.sheet(image))
        self.catch_up()
        self.edited.emit()
        self.labels_shown.emit(tuple(select))
        self.tally_changed.emit()

    def delete_image(self) -> None:
        if self.tally.counts.total() == 1:
            raise UserError("This is the only image in the folder, so it was not deleted.")
        self.editor.delete_image(self.image)
        self._follow(self.editor.history.done[-1])

    def undo(self) -> Step | None:
        return self._follow(self.editor.undo())

    def redo(self) -> Step | None:
        return self._follow(self.editor.redo())

    def _follow(self, step: Step | None) -> Step | None:
        """Go to where a step took place, so that nothing is ever undone out of sight."""
        if step is None:
            return None
        images = [step.effect.image] if step.effect and step.effect.image else list(step.after)
        self.after_edit(images)
        if step.effect and not step.after:
            self.set_filter(*self._filter)
        row = self.tally.rows.get(images[0], self.row) if images and self.image not in images else self.row
        if not self.tally.states[row]:
            self.row = row
            others = *self.ahead(1), *self.ahead(-1), self.tally.nearest(row, 1), self.tally.nearest(row, -1), row
            self.go(next(other for other in others if other is not None))
        elif row != self.row:
            self.go(row)
        return step
