"""The state of every image in the folder, for the list, its filter and the progress bar."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import chain

from app.label.editor import Editor
from app.label.sheet import Sheet
from converters.documents import peek
from core.annotations import State
from core.errors import FileError

Glance = tuple[int, State, tuple[str, ...]]  # an image's row, its state, and the label of each box
GLANCES_AT_ONCE = 500


class Tally:
    """Rows are places in `images`, where a deleted image keeps its own, with no state.

    Until `glances` has been through the files, every image that has one counts as done.
    """

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        layout = editor.layout
        self.images = layout.images
        self.rows = {image: row for row, image in enumerate(self.images)}
        self.states: list[State | None] = [
            State.DONE if image in layout.labels else State.TO_DO for image in self.images
        ]
        self.names: list[tuple[str, ...]] = [()] * len(self.images)
        self.counts = Counter(state for state in self.states if state)
        self.class_counts: Counter[str] = Counter()
        for image in layout.clashes:
            self._set(self.rows[image], State.TROUBLE, ())
        for sheet in editor.sheets:
            self.note(sheet)

    def glances(self) -> Iterator[list[Glance]]:
        """Reads every label file, so run it off the GUI thread, and give the batches to `take`."""
        layout, batch = self._editor.layout, list[Glance]()
        for row, image in enumerate(self.images):
            if self._editor.known(image):  # Its file may have changed since, as by an edit in Dataset.
                batch.append((row, self._editor.reread(image).state, ()))  # `take` counts the sheet's own boxes.
            elif (path := layout.labels.get(image)) and image not in layout.clashes:
                try:
                    names, verified = peek(path, self._editor.classes.listed)
                    state = State.VERIFIED if verified else State.DONE if names else State.EMPTY
                    batch.append((row, state, tuple(map(sys.intern, names))))
                except FileError as fault:
                    self._editor.classes.meet_fault(fault)
                    batch.append((row, State.TROUBLE, ()))
            if len(batch) == GLANCES_AT_ONCE:
                yield batch
                batch = []
        yield batch

    def take(self, batch: list[Glance]) -> None:
        for row, state, names in batch:
            if sheet := self._editor.known(self.images[row]):
                self.note(sheet)
            else:
                self._set(row, state, names)
        self._editor.classes.meet(name for name, count in self.class_counts.items() if count)

    def note(self, sheet: Sheet) -> None:
        row = self.rows.get(sheet.image)
        if row is not None and sheet.image in self._editor.deleted:
            self._set(row, None, ())
        elif row is not None:
            self._set(row, sheet.state, tuple(item.label for item in sheet.labels.annotations))

    def matching(self, states: Collection[State], text: str = "") -> list[int]:
        rows = [row for row, state in enumerate(self.states) if state in states]
        if not (text := text.strip().casefold()):
            return rows
        classes = {name for name in self.class_counts if name.casefold() == text}
        return [row for row in rows if text in self.name_of(row).casefold() or not classes.isdisjoint(self.names[row])]

    def name_of(self, row: int) -> str:
        """The path within the folder."""
        path, root = str(self.images[row]), str(self._editor.layout.root)
        return path.removeprefix(root).lstrip("/\\") if path.startswith(root) else self.images[row].name

    def nearest(self, row: int, step: int, wanted: Callable[[State], bool] = bool) -> int | None:
        """The first row past this one, forwards or backwards, whose state is wanted."""
        rows = range(row + 1, len(self.states)) if step > 0 else range(row - 1, -1, -1)
        return next((other for other in rows if (state := self.states[other]) and wanted(state)), None)

    def next_to_do(self, row: int) -> int | None:
        """Going round to the start."""
        rows = chain(range(row + 1, len(self.states)), range(row))
        return next((other for other in rows if self.states[other] is State.TO_DO), None)

    def _set(self, row: int, state: State | None, names: tuple[str, ...]) -> None:
        if before := self.states[row]:
            self.counts[before] -= 1
        if state:
            self.counts[state] += 1
        if names != self.names[row]:
            self.class_counts.subtract(self.names[row])
            self.class_counts.update(names)
        self.states[row], self.names[row] = state, names
