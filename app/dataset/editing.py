"""Relabelling and deleting from the gallery, through Label's editor. An edit is saved whole, or taken back."""

from collections.abc import Callable, Mapping
from pathlib import Path

from app.dataset.contents import Source
from app.label.editor import Editor
from converters.discover import dataset_folder
from converters.layout import survey
from core.annotations import Labels
from core.dataset import Sample
from core.errors import UserError
from widgets.wall import Crop

Changes = dict[Path, Labels]


class Edits:
    """Each method touches the disk, and returns the images' labels as they now are."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._editor: Editor | None = None
        self.shown: Mapping[Path, Sample] = {}  # by image; the editor shares their paths

    @property
    def undo_title(self) -> str:
        return self._editor.history.done[-1].title if self._editor and self._editor.history.done else ""

    @property
    def redo_title(self) -> str:
        return self._editor.history.undone[-1].title if self._editor and self._editor.history.undone else ""

    def relabel(self, crops: list[Crop], name: str) -> Changes:
        return self._edit(lambda editor: editor.relabel(crops, name))

    def remove(self, crops: list[Crop]) -> Changes:
        return self._edit(lambda editor: editor.remove(crops))

    def undo(self) -> Changes:
        return self._travel(backwards=True)

    def redo(self) -> Changes:
        return self._travel(backwards=False)

    def _current_editor(self) -> Editor:
        """Label may have added images or classes since the last edit."""
        source = self._source
        class_file = source.class_file or (source.path if source.path.is_file() else None)
        fresh = Editor(survey(dataset_folder(source.path), source.images, source.save_folder, self.shown), class_file)
        if not (self._editor and self._editor.continue_with(fresh)):
            self._editor = fresh
        return self._editor

    def _edit(self, change: Callable[[Editor], bool]) -> Changes:
        editor = self._current_editor()
        if not change(editor):
            return {}
        changes = editor.history.done[-1].after
        self._save(editor, take_back=editor.undo)
        return changes

    def _travel(self, backwards: bool) -> Changes:
        editor = self._current_editor()
        steps = editor.history.done if backwards else editor.history.undone
        wanted = steps[-1] if steps else None
        for image in list(wanted.after if wanted else ()):
            editor.reread(image)  # The step forgets images that were edited elsewhere since, whose work must stay.
        if not wanted or not wanted.after:
            raise UserError("Those labels have been edited since, so they were left as they are.")
        (editor.undo if backwards else editor.redo)()
        self._save(editor, take_back=editor.redo if backwards else editor.undo)
        return wanted.before if backwards else wanted.after

    def _save(self, editor: Editor, take_back: Callable[[], object]) -> None:
        if failures := editor.save():
            take_back()
            if editor.save():
                self._editor = None
                raise UserError(f"{failures[0]}. Some boxes may have been changed: check again to see.")
            raise UserError(f"{failures[0]}. Nothing was changed.")
