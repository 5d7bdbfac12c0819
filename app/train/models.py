"""The model library in the window: browsing, the default, and importing other people's models."""

import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app import catalogue, library
from app.catalogue import Entry
from app.children import last_words, start_child
from app.evaluation import listing
from app.workers import Job
from core.errors import UserError
from training.importing.suffixes import SUFFIXES
from widgets.dialogs import NameDialog

if TYPE_CHECKING:
    from app.train.workspace import TrainWorkspace

POLL_SECONDS = 0.1


class Models:
    def __init__(self, workspace: "TrainWorkspace") -> None:
        self.entries: list[Entry] = []
        self._workspace, self._shell, self._shelf = workspace, workspace.shell, workspace.shelf
        self._reader, self._writer = workspace.worker(), workspace.worker()
        self._importer = workspace.worker("Importing")
        self._wanted = ""  # The model to select when the list is next read.
        self._shell.models_changed.connect(self.refresh)
        self._shelf.grid.itemSelectionChanged.connect(self._show_chosen)
        workspace.commands["library"].toggled.connect(self.refresh)
        acts: dict[str, Callable[[str], object]] = {
            "make_default": self.make_default,
            "compare_model": self._compare,
            "rename_model": self._ask_name,
            "export_model": self._export,
            "remove_model": self._remove,
        }
        workspace.bind(**{name: self._on_chosen(act) for name, act in acts.items()})
        workspace.bind(import_model=self._choose_file, restore_default=self._restore)

    @property
    def chosen(self) -> Entry | None:
        row = self._shelf.grid.currentRow()
        return self.entries[row] if self._browsing and 0 <= row < len(self.entries) else None

    @property
    def _browsing(self) -> bool:
        return self._workspace.commands["library"].isChecked()

    def refresh(self) -> None:
        if self._browsing:
            self._reader.run(lambda _: catalogue.entries(), self._show)

    def update_commands(self) -> None:
        entry, enable = self.chosen, self._workspace.enable
        own = bool(entry and entry.origin != "starter")
        enable(bool(entry and entry.card and not entry.default), "make_default")
        enable(bool(entry and entry.card), "compare_model")
        enable(own, "rename_model")
        enable(own and not (entry and entry.default), "remove_model")
        enable(bool(entry), "export_model")
        previous = library.previous_default()
        enable(bool(previous), "restore_default")
        self._shelf.restore.setVisible(bool(previous))
        self._shelf.restore.setText(f"Change back to {previous}".replace("&", "&&"))

    def make_default(self, name: str) -> None:
        previous = library.default_model()
        library.set_default(name)
        self._shell.models_changed.emit()
        back = ("Change back", self._workspace.commands["restore_default"].trigger)
        self._shell.messages.say(f"{name} is now the default model, in place of {previous}.", back)

    def import_file(self, file: Path) -> None:
        def imported(record: dict[str, Any]) -> None:
            self._wanted = record["name"]
            self._workspace.commands["library"].setChecked(True)
            self._shell.models_changed.emit()
            tell = self._shell.messages.warn if record["notes"] else self._shell.messages.say
            tell(" ".join([f"Imported as {record['name']}.", *record["notes"]]))

        if self._importer.busy:
            raise UserError("Another model is being imported. Try again when it is done.")
        self._importer.run(lambda job: _import(file, job), imported)

    def _show(self, entries: list[Entry]) -> None:
        names = [entry.name for entry in entries]
        wanted = self._wanted or (self.chosen.name if self.chosen else "")
        self.entries, self._wanted = entries, ""
        self._shelf.default.setText(f"Farwatch uses {library.default_model()} unless you choose another model.")
        self._shelf.grid.show_rows(listing.library_table(entries))
        self._shelf.grid.selectRow(names.index(wanted) if wanted in names else len(names) - 1)
        self._show_chosen()

    def _show_chosen(self) -> None:
        self.update_commands()
        if entry := self.chosen:
            self._shelf.show_details(entry.name, listing.facts(entry), listing.scores_table(entry))

    def _on_chosen(self, act: Callable[[str], object]) -> Callable[[], object]:
        return lambda: self.chosen and act(self.chosen.name)

    def _restore(self) -> None:
        name = library.restore_default()
        self._shell.models_changed.emit()
        self._shell.messages.say(f"{name} is the default model again.")

    def _compare(self, name: str) -> None:
        self._workspace.compare((library.rival_of(name), name))

    def _choose_file(self) -> None:
        kinds = f"Models ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        if file := self._workspace.ask_file("Import a model", kinds):
            self.import_file(file)

    def _ask_name(self, name: str) -> None:
        def rename(wish: str) -> None:
            self._wanted = library.rename(name, wish)
            self._shell.models_changed.emit()

        dialog = NameDialog(self._workspace, "Rename the model", f"A new name for {name}:", text=name)
        dialog.answered.connect(lambda wish: self._workspace.attempt(rename, wish))
        dialog.open()

    def _export(self, name: str) -> None:
        if path := self._workspace.ask_save("Export the model", f"{name}.onnx", "Models (*.onnx)"):
            self._writer.run(lambda _: library.export(name, path), lambda _: self._shell.messages.say(f"Saved {path}"))

    def _remove(self, name: str) -> None:
        if self._workspace.confirm(f"Delete the model {name} from the library?"):
            library.remove(name)
            self._shell.models_changed.emit()


def _import(file: Path, job: Job) -> dict[str, Any]:
    """In a child process: some formats need torch, and a strange file should not bring down the window."""
    with start_child(["models", "import", file.absolute(), "--json"], subprocess.PIPE, subprocess.PIPE) as child:
        try:
            while True:
                job.check()
                with suppress(subprocess.TimeoutExpired):
                    out, errors = child.communicate(timeout=POLL_SECONDS)
                    break
        finally:
            child.kill()
    if child.returncode:
        raise UserError(last_words(errors.decode(errors="replace"), child.returncode))
    return dict(json.loads(out))
