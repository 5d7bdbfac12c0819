"""Moving through the images, and setting the state of the one in hand."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from app.label.sheet import TRASH
from core.annotations import Labels, State, Step
from core.errors import UserError
from widgets.label.panels import state_icon
from widgets.label.rows import Row

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace


class Browsing:
    def __init__(self, workspace: "LabelWorkspace") -> None:
        self._workspace, self._desk, self._panel = workspace, workspace.desk, workspace.images
        self._messages = workspace.shell.messages
        self._desk.tally_changed.connect(self._show_list)
        self._desk.moved.connect(self._show_place)
        self._panel.filter_changed.connect(self._filter)
        self._panel.search.finished.connect(self._leave_search)
        self._panel.list.picked.connect(lambda place, _: self._desk.go(self._desk.listed[place]))
        self._panel.list.picked.connect(lambda *_: workspace.canvas.setFocus())
        workspace.bind(
            previous=partial(self._step, -1),
            next=partial(self._step, 1),
            first=lambda: self._go_to_first_of(self._desk.listed[:1]),
            last=lambda: self._go_to_first_of(self._desk.listed[-1:]),
            next_to_do=self._next_to_do,
            verify=self._verify,
            empty=self._mark_empty,
            to_do=self._mark_to_do,
            delete_image=self._delete_image,
            undo=lambda: self._tell("Undone", self._desk.undo()),
            redo=lambda: self._tell("Redone", self._desk.redo()),
        )

    def _step(self, step: int) -> None:
        if not self._go_to_first_of(self._desk.ahead(step)):
            self._messages.say(
                "This is the last image in the list." if step > 0 else "This is the first image in the list."
            )

    def _go_to_first_of(self, rows: list[int]) -> bool:
        if rows:
            self._desk.go(rows[0])
        return bool(rows)

    def _next_to_do(self) -> None:
        row = self._desk.tally.next_to_do(self._desk.row)
        if row is not None:
            self._desk.go(row)
        elif self._desk.tally.counts[State.TO_DO]:
            self._messages.say("This is the last image to do.")
        else:
            self._messages.say(
                "Nothing is left to do.", ("Check and split", self._workspace.commands["check_dataset"].trigger)
            )

    def _verify(self) -> None:
        self._workspace.require_marks("the verified flag")
        labels = self._desk.labels()
        kept = [index for index in self._workspace.canvas.selection if index < len(labels.annotations)]
        title = "Remove the verified mark" if labels.verified else "Verify"
        self._desk.change(title, replace(labels, verified=not labels.verified), kept)

    def _mark_empty(self) -> None:
        labels = self._desk.labels()
        if labels.annotations:
            raise UserError("This image has boxes. Delete them before marking it empty.")
        self._desk.change("Mark as empty", replace(labels, checked=True))
        self._step(1)

    def _mark_to_do(self) -> None:
        labels = self._desk.labels()
        if labels.state is not State.TO_DO:
            self._desk.change("Mark as to do", Labels())
            if labels.annotations:
                self._messages.say("Cleared this image's boxes, so it is to do again. Undo brings them back.")

    def _delete_image(self) -> None:
        name = self._desk.image.name
        self._desk.delete_image()
        self._messages.say(f"Moved {name} to the {TRASH} folder beside it. Undo brings it back.")

    def _tell(self, what: str, step: Step | None) -> None:
        if step:
            where = f" in {len(step.after):,} images" if len(step.after) > 1 else ""
            self._messages.say(f"{what}: {step.title}{where}.")

    def _filter(self) -> None:
        desk = self._desk
        desk.set_filter(self._panel.wanted_states, self._panel.search.text())
        if desk.is_open and not self._panel.search.hasFocus():
            self._leave_search()

    def _leave_search(self) -> None:
        self._workspace.canvas.setFocus()
        if self._place() is None:
            self._go_to_first_of(self._desk.listed[:1])
        self._show_place()

    def _place(self) -> int | None:
        place = bisect_left(self._desk.listed, self._desk.row)
        return place if self._desk.listed[place : place + 1] == [self._desk.row] else None

    def _show_list(self) -> None:
        desk = self._desk
        self._panel.set_counts(desk.tally.counts)
        self._panel.list.set_rows(len(desk.listed), self._row)
        if {self._place()} - {None} != self._panel.list.selected:
            self._show_place()

    def _show_place(self) -> None:
        place = self._place()
        self._panel.list.set_rows(len(self._desk.listed), self._row)
        self._panel.list.set_selected([] if place is None else [place])

    def _row(self, place: int) -> Row:
        tally, row = self._desk.tally, self._desk.listed[place]
        state, count = tally.states[row] or State.TO_DO, len(tally.names[row])
        tip = f"{tally.name_of(row)}: {state.lower()}"
        return Row(tally.images[row].stem, state_icon(state), f"{count:,}" if count else "", tip=tip)
