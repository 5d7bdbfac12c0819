"""Opening a folder, as labelImg's arguments name it, and coming back to where the user stopped."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from app.label import places
from app.label.editor import Editor
from app.label.places import Place
from app.label.tally import Tally
from app.workspace import Request
from converters.visdrone import is_visdrone
from core.boxes import Box
from core.errors import FileError, describe
from core.images import IMAGE_SUFFIXES, is_image_name

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace

STORE_PLACE_MS = 1000  # so that a crash loses the place no more than it loses boxes
IMAGE_KINDS = f"Images ({' '.join(f'*{suffix}' for suffix in sorted(IMAGE_SUFFIXES))})"


@dataclass(frozen=True, slots=True)
class Opened:
    place: Place
    editor: Editor
    tally: Tally
    warning: str


class Opening:
    def __init__(self, workspace: "LabelWorkspace") -> None:
        self.place: Place | None = None
        self._workspace, self._desk, self._shell = workspace, workspace.desk, workspace.shell
        self._worker = workspace.worker("Opening the folder")
        self._store_soon = QTimer(workspace, singleShot=True, interval=STORE_PLACE_MS)
        self._store_soon.timeout.connect(lambda: workspace.preferences.save())
        self._desk.moved.connect(self._remember)
        workspace.bind(
            open_folder=lambda: self._open_chosen(workspace.ask_folder("Open a folder of images")),
            open_image=lambda: self._open_chosen(workspace.ask_file("Open an image", IMAGE_KINDS)),
            open_labels=lambda: self._open_chosen(workspace.ask_file("Open a label file", "Labels (*.xml *.txt)")),
            save_folder=self._ask_save_folder,
            save_beside=partial(self._save_in, None),
            close_folder=self._close,
            check_dataset=lambda: self._shell.open_in("dataset", Request(self._desk.editor.layout.root)),
        )

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def open(self, request: Request) -> None:
        """What the request leaves out is as it was the last time."""
        path = Path(os.path.normpath(request.path.absolute()))
        if not path.exists():
            raise FileError(path, "no such file or folder")
        folder, target = (path, request.image) if path.is_dir() else (self._folder_of(path), path)
        last = places.recall(self._workspace.preferences, folder)
        class_file = request.class_file or (last.class_file if last.class_file and last.class_file.exists() else None)
        class_file, save_dir, target = (each and each.absolute() for each in (class_file, request.save_dir, target))
        self._load(Place(folder, last.image, class_file, save_dir or last.save_dir), target, request.box)

    def resume(self) -> None:
        """On coming into view: follow the other workspaces' dataset, and take up files that have come or gone."""
        if self.busy:
            return
        folder = self._shell.dataset or (self.place.folder if self.place else None)
        if self.place and folder == self.place.folder:
            self._load(self.place)
        elif (folder := folder or places.last_folder(self._workspace.preferences)) and folder.is_dir():
            self._load(places.recall(self._workspace.preferences, folder))

    def _folder_of(self, file: Path) -> Path:
        is_here = self._desk.is_open and self.place and file in self._desk.tally.rows
        return self.place.folder if self.place and is_here else file.parent

    def _load(self, place: Place, target: Path | None = None, box: Box | None = None) -> None:
        def work(_: object) -> Opened:
            self._workspace.saving.wait()
            return _survey(place, target)

        self._worker.run(work, partial(self._show, target, box))

    def _show(self, target: Path | None, box: Box | None, opened: Opened) -> None:
        self._take(target, opened)
        if box and self._desk.is_open and self._desk.image == target:
            self._workspace.attempt(self._workspace.viewing.point_out, box)

    def _take(self, target: Path | None, opened: Opened) -> None:
        desk, place = self._desk, opened.place
        same = self.place and replace(self.place, image=None) == replace(place, image=None)
        if same and desk.editor.continue_with(opened.editor):
            desk.open(desk.editor, Tally(desk.editor), place.image if target else desk.image)
            return
        if not self._workspace.saving.may_leave():
            return
        self.place = place
        self._workspace.start_folder()
        desk.open(opened.editor, opened.tally, place.image)
        self._shell.opened("label", place.folder)
        self._shell.set_dataset(place.folder)
        if warning := opened.warning:
            self._shell.messages.warn(warning, ("Open in Dataset", self._workspace.commands["check_dataset"].trigger))

    def _remember(self) -> None:
        assert self.place
        self.place = replace(self.place, image=self._desk.image)
        places.remember(self._workspace.preferences, self.place)
        if not self._store_soon.isActive():
            self._store_soon.start()

    def _open_chosen(self, path: Path | None) -> None:
        if path:
            self.open(Request(path))

    def _ask_save_folder(self) -> None:
        if folder := self._workspace.ask_folder("Keep the label files in"):
            self._save_in(folder)

    def _save_in(self, folder: Path | None) -> None:
        assert self.place
        self._load(replace(self.place, save_dir=folder))

    def _close(self) -> None:
        if self._workspace.saving.may_leave():
            self._worker.cancel()
            self._desk.close()
            self.place = None
            self._workspace.show_nothing()


def _survey(place: Place, target: Path | None) -> Opened:
    """`target` is an image or a label file to start on."""
    editor = Editor.open(place.folder, place.class_file, place.save_dir)
    layout = editor.layout
    if not layout.images:
        raise FileError(place.folder, "there are no images in this folder")
    tally = Tally(editor)
    if target and target not in tally.rows:
        owners = [image for image, label in layout.labels.items() if label == target]
        if not owners:
            raise FileError(target, "not among this folder’s images" if is_image_name(target.name) else "has no image")
        target = owners[0]
    return Opened(replace(place, image=target or place.image), editor, tally, _warning(editor))


def _warning(editor: Editor) -> str:
    """The worst thing that the listing shows. Above all, labelled images must not pass for ones to do."""
    layout = editor.layout
    if layout.unreadable:
        return f"A folder was passed over. {describe(layout.unreadable[0])}."
    if layout.save_folder and not layout.save_folder.is_dir():
        return f"The save folder {layout.save_folder} is not there. Is its drive connected? An edit will make it anew."
    names = (name for names in layout.files.values() for name in names)
    others = not layout.labels and (layout.orphans or any(name.lower().endswith(".json") for name in names))
    if others or (layout.suffix == ".txt" and is_visdrone(layout.labels.values())):
        return "No image here has a VOC or YOLO label file. To edit labels of another format, convert them first."
    if layout.clashes:
        first, second = next(iter(layout.clashes.values()))[:2]
        return (
            f"{len(layout.clashes):,} images would share label files, such as {first.name} and {second.name}. "
            "They cannot be labelled until they are renamed."
        )
    if unread := list(layout.in_other_format().values()):
        return f"{unread[0].name} is not read, as most labels here are {layout.suffix}. Such files: {len(unread):,}."
    if layout.orphans:
        return f"{layout.orphans[0].name} has no image. Label files with none: {len(layout.orphans):,}."
    return next((f"{fault}." for fault in editor.classes.listed.faults), "")
