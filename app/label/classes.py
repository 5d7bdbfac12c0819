"""Choosing, adding, renaming and merging classes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.label.boxes import boxes_text
from app.label.classbook import FIRST_CLASSES
from app.label.editor import relabelled
from core.errors import FileError, UserError
from widgets.dialogs import NameDialog
from widgets.label.inspector import CLASS_KEYS

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace


class ClassCommands:
    def __init__(self, workspace: "LabelWorkspace") -> None:
        self._workspace, self._desk, self._canvas = workspace, workspace.desk, workspace.canvas
        self._last_used = ""
        self._finder = workspace.worker("Finding the class’s boxes")
        rows = workspace.inspector.classes
        rows.picked.connect(lambda place, _: workspace.attempt(self._choose_at, place))
        rows.opened.connect(lambda _: self._ask_rename())
        self._desk.tally_changed.connect(self.show)
        self._canvas.class_wanted.connect(partial(workspace.attempt, self._ask_class))
        workspace.bind(
            edit_class=self._ask_class,
            add_class=lambda: self._ask("Add a class", "Name of the new class:", self._add),
            rename_class=self._ask_rename,
            **{f"class_{place}": partial(self._choose_at, place) for place in range(len(CLASS_KEYS))},
        )

    @property
    def chosen(self) -> str:
        """The class of the next box: the last one used, or else the first."""
        names = self._desk.editor.classes.names or FIRST_CLASSES
        return self._last_used if self._last_used in names else names[0]

    def show(self) -> None:
        self._workspace.inspector.set_classes(
            self._desk.editor.classes.names, self._desk.tally.class_counts, self.chosen
        )

    def _choose_at(self, place: int) -> None:
        names = self._desk.editor.classes.names
        if place >= len(names):
            raise UserError(f"There is no class {place + 1} yet. Add one with the + beside the class list.")
        self._choose(names[place])

    def _choose(self, name: str) -> None:
        """For the next box, and for those that are selected."""
        self._last_used = name
        if self._canvas.pen and not self._canvas.pen.ignore:
            self._canvas.set_pen(replace(self._canvas.pen, label=name))
        if self._canvas.selection and (count := len(self._workspace.boxes.selected())):
            self._workspace.boxes.change_selected(f"Change to {name}", lambda old: relabelled(old, name))
            self._workspace.shell.messages.say(f"Changed {boxes_text(count)} to {name}.")
        self.show()

    def _ask(
        self, title: str, prompt: str, then: Callable[[str], None], names: Sequence[str] = (), text: str = ""
    ) -> None:
        dialog = NameDialog(self._workspace, title, prompt, names, text)
        dialog.answered.connect(partial(self._workspace.attempt, then))
        dialog.open()

    def _ask_class(self) -> None:
        if not (which := self._workspace.boxes.selected()):
            raise UserError("Select a box first.")
        now = self._canvas.shapes[which[0]].annotation.label
        self._ask(
            "Change class", "Pick a class, or type a new one:", self._relabel, self._desk.editor.classes.names, now
        )

    def _relabel(self, name: str) -> None:
        editor = self._desk.editor
        self._choose(name.strip() if name.strip() in editor.classes.names else editor.classes.add(name))

    def _add(self, name: str) -> None:
        name = self._desk.editor.classes.add(name)
        self._desk.after_edit([])
        self._choose(name)

    def _ask_rename(self) -> None:
        old = self.chosen
        prompt = f"New name for “{old}” in every image of this folder. Pick another class to merge it into that one."
        others = [name for name in self._desk.editor.classes.names if name != old]
        self._ask("Rename or merge a class", prompt, partial(self.rename, old), others, old)

    def rename(self, old: str, new: str) -> None:
        editor = self._desk.editor

        def apply(found: tuple[list[Path], list[FileError]]) -> None:
            images, faults = found
            if not self._desk.is_open or editor is not self._desk.editor:
                return
            editor.rename_class(old, new, images)
            self._last_used = new.strip()
            self._canvas.set_pen(None)
            self._desk.after_edit(images)
            news = (
                f"{editor.history.done[-1].title if editor.history.done else 'Merge'}: done in {len(images):,} images."
            )
            messages, undo = self._workspace.shell.messages, ("Undo", self._workspace.commands["undo"].trigger)
            if faults:
                messages.warn(
                    f"{news} {len(faults):,} could not be read and were left alone, such as {faults[0]}", undo
                )
            else:
                messages.say(news)

        if new.strip() != old:
            self._finder.run(lambda job: editor.using(old, job.report), partial(self._workspace.attempt, apply))
