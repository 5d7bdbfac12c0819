"""Commands on the boxes of the image in hand. Changing a proposal in any way accepts it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from app.label.actions import DIRECTIONS, NUDGES
from core import annotations_geometry as geometry
from core.annotations import Effect
from core.annotations_carry import not_yet_boxed
from core.annotations_geometry import Edge, Point
from core.boxes import Box
from core.dataset import IGNORE_LABEL, Annotation
from core.errors import UserError

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace

DUPLICATE_SHIFT = 12  # screen pixels


def boxes_text(count: int) -> str:
    return "1 box" if count == 1 else f"{count:,} boxes"


class BoxCommands:
    def __init__(self, workspace: "LabelWorkspace") -> None:
        self._workspace, self._desk, self._canvas = workspace, workspace.desk, workspace.canvas
        self._copied: list[Annotation] = []
        self._canvas.drawn.connect(partial(workspace.attempt, self._add_drawn))
        self._canvas.reshaped.connect(partial(workspace.attempt, self._reshape))
        workspace.bind(
            draw=partial(self._pick_up_pen, False),
            draw_ignore=partial(self._pick_up_pen, True),
            cancel=self._cancel,
            copy=self._copy,
            cut=self._cut,
            paste=self._paste,
            duplicate=self._duplicate,
            copy_previous=self._copy_previous,
            delete=self._delete,
            select_all=self._select_all,
            next_box=partial(self._select_next, 1),
            previous_box=partial(self._select_next, -1),
            difficult=self._toggle_difficult,
            ignore=self._toggle_ignore,
            accept=self._accept,
            accept_all=self._accept_all,
            reject_all=lambda: self._remove("Reject proposals", self._proposed()),
            **{
                f"nudge_{held}{arrow}": partial(self._nudge, edges, shift)
                for held, (_, edges) in NUDGES.items()
                for arrow, shift in DIRECTIONS.items()
            },
        )

    def selected(self) -> tuple[int, ...]:
        self._desk.labels()  # Whatever is selected on a page that is being replaced is dropped.
        return self._canvas.selection

    def change_selected(self, title: str, change: Callable[[Annotation], Annotation], run: object = None) -> None:
        self._replace(title, {index: change(self._at(index)) for index in self.selected()}, run)

    def add(self, title: str, annotations: Sequence[Annotation], select: bool = True) -> None:
        labels = self._desk.labels()
        count = len(labels.annotations)
        self._workspace.commands["hide_boxes"].setChecked(False)
        self._desk.change(title, labels.adding(annotations), range(count, count + len(annotations)) if select else ())

    def _at(self, index: int) -> Annotation:
        return self._canvas.shapes[index].annotation

    def _proposed(self) -> list[int]:
        return list(range(len(self._desk.labels().annotations), len(self._canvas.shapes)))

    def _replace(self, title: str, changed: Mapping[int, Annotation], run: object = None) -> None:
        if not changed:
            return
        labels = self._desk.labels()
        count = len(labels.annotations)
        accepted = [index for index in changed if index >= count]
        edited = replace(labels, annotations=tuple(changed.get(at, old) for at, old in enumerate(labels.annotations)))
        selection = [index for index in changed if index < count] + list(range(count, count + len(accepted)))
        edited = edited.adding(changed[index] for index in accepted)
        self._desk.change(title, edited, selection, None if accepted else run, self._settling(accepted))

    def _remove(self, title: str, which: Sequence[int]) -> None:
        labels = self._desk.labels()
        rejected = [index for index in which if index >= len(labels.annotations)]
        self._desk.change(title, labels.removing(which), effect=self._settling(rejected))

    def _settling(self, proposed: Sequence[int]) -> Effect | None:
        store = self._workspace.proposing.proposals
        return store.settling(self._desk.image, map(self._at, proposed)) if proposed else None

    # Drawing and shaping

    def _pick_up_pen(self, ignore: bool) -> None:
        self._desk.labels()
        if ignore:
            self._workspace.require_marks("regions to ignore")
        label = IGNORE_LABEL if ignore else self._workspace.classes.chosen
        self._canvas.select([])
        self._canvas.set_pen(Annotation(label, (0, 0, 0, 0), ignore=ignore))
        self._workspace.show_tool()

    def _put_down_pen(self) -> None:
        self._canvas.set_pen(None)
        self._workspace.show_tool()

    def _cancel(self) -> None:
        if not self._canvas.cancel_drag():
            self._put_down_pen()
            self._canvas.select([])

    def _add_drawn(self, box: Box) -> None:
        assert self._canvas.pen
        new, more = replace(self._canvas.pen, box=box), self._workspace.commands["keep_drawing"].isChecked()
        self.add("Draw a region to ignore" if new.ignore else f"Draw {new.label}", [new], select=not more)
        if not more:
            self._put_down_pen()

    def _reshape(self, boxes: Mapping[int, Box]) -> None:
        if set(boxes) <= set(self.selected()):
            self._replace("Move or resize", {index: replace(self._at(index), box=box) for index, box in boxes.items()})

    def _nudge(self, edges: Edge, shift: Point) -> None:
        if not (which := self.selected()):
            return
        size = self._desk.size
        if not edges:
            shift = geometry.allowed_shift([self._at(index).box for index in which], shift, size)

        def nudged(old: Annotation) -> Annotation:
            box = geometry.with_edges_moved(old.box, edges, shift, size) if edges else geometry.shifted(old.box, shift)
            return replace(old, box=box)

        self.change_selected("Nudge", nudged, run=which)

    def _toggle_difficult(self) -> None:
        self._workspace.require_marks("the difficult flag")
        difficult = not all(self._at(index).difficult for index in self.selected() if not self._at(index).ignore)
        self.change_selected("Difficult", lambda old: replace(old, difficult=difficult and not old.ignore))

    def _toggle_ignore(self) -> None:
        self._workspace.require_marks("regions to ignore")
        ignore = not all(self._at(index).ignore for index in self.selected())

        def toggled(old: Annotation) -> Annotation:
            label = self._workspace.classes.chosen if old.label == IGNORE_LABEL and not ignore else old.label
            return replace(old, label=label, ignore=ignore, difficult=False)

        self.change_selected("Ignore", toggled)

    def _delete(self) -> None:
        if which := self.selected():
            among_proposals = which[0] in self._proposed()
            self._remove("Reject" if among_proposals else f"Delete {boxes_text(len(which))}", which)
            if among_proposals:
                self._select_proposal(which[0])

    # Selecting

    def _select_all(self) -> None:
        self._workspace.commands["hide_boxes"].setChecked(False)
        self._canvas.select(range(len(self._desk.labels().annotations)))

    def _select_next(self, step: int) -> None:
        which, count = self.selected(), len(self._canvas.shapes)
        if count:
            self._select_one((which[-1] + step) % count if which else 0 if step > 0 else count - 1)

    def _select_one(self, index: int) -> None:
        self._put_down_pen()
        self._canvas.select([index])
        self._canvas.reveal(self._at(index).box)

    # Copying

    def _copy(self) -> None:
        """The selected boxes, or all of them."""
        which = self.selected() or range(len(self._desk.labels().annotations))
        self._copied = [self._at(index) for index in which]
        self._workspace.shell.messages.say(f"Copied {boxes_text(len(which))}.")

    def _cut(self) -> None:
        if self.selected():
            self._copy()
            self._delete()

    def _paste(self) -> None:
        """In the same place, unless they are there already."""
        if not self._copied:
            self._copy_previous()
        elif new := not_yet_boxed(self._fitting(self._copied), self._desk.labels().annotations, overlap=0.99):
            self.add(f"Paste {boxes_text(len(new))}", new)
        else:
            self._add_beside("Paste", self._fitting(self._copied))

    def _duplicate(self) -> None:
        if which := self.selected():
            self._add_beside("Duplicate", [self._at(index) for index in which])

    def _add_beside(self, title: str, annotations: Sequence[Annotation]) -> None:
        if not annotations:
            raise UserError("The copied boxes do not fit this image.")
        step, boxes = max(DUPLICATE_SHIFT / self._canvas.scale, 2), [item.box for item in annotations]
        shift = geometry.allowed_shift(boxes, (step, step), self._desk.size)
        if shift == (0, 0):
            shift = geometry.allowed_shift(boxes, (-step, -step), self._desk.size)
        self.add(title, [replace(item, box=geometry.shifted(item.box, shift)) for item in annotations])

    def _copy_previous(self) -> None:
        present, previous = self._desk.labels().annotations, self._desk.editor.sheet(self._desk.beside(-1))
        if previous.fault:
            raise previous.fault
        if new := not_yet_boxed(self._fitting(previous.labels.annotations), present):
            self.add("Copy the previous image’s boxes", new, select=False)
        self._workspace.shell.messages.say(f"Copied {boxes_text(len(new))} from {previous.image.name}.")

    def _fitting(self, annotations: Sequence[Annotation]) -> list[Annotation]:
        """Cut to this image, and with only the marks that this folder's format can keep."""
        self._desk.labels()
        inside = [replace(item, box=box) for item in annotations if (box := geometry.fitted(item.box, self._desk.size))]
        if self._desk.editor.carries_marks:
            return inside
        return [replace(item, difficult=False) for item in inside if not item.ignore]

    # Proposals

    def _accept(self) -> None:
        """The selected ones, or else the surest. The next is then selected, so Return and Delete go through them."""
        proposed = self._proposed()
        if which := [index for index in self.selected() if index in proposed] or proposed[:1]:
            self._replace("Accept", {index: self._at(index) for index in which})
            self._select_proposal(which[0] + len(which))

    def _accept_all(self) -> None:
        proposed = self._proposed()
        self._replace(f"Accept {boxes_text(len(proposed))}", {index: self._at(index) for index in proposed})
        self._canvas.select([])

    def _select_proposal(self, index: int) -> None:
        if proposed := self._proposed():
            self._select_one(index if index in proposed else proposed[0])
