"""Edits to a folder's labels, with undo across images. Edits change memory at once; `save` brings the disk up to date.

`sheet`, `reread`, `using` and `save` touch the disk, and may be called from any thread.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from app.label.classbook import ClassBook, usable_name
from app.label.drives import KnownFolders
from app.label.sheet import ChangedMeanwhile, Sheet, content_of, move_all, place_in_trash
from app.naming import free_file
from converters.choices import WrongSize
from converters.documents import Document, blank_document, open_document, peek
from converters.fitting import LabelError
from converters.layout import Layout, survey
from core.annotations import Effect, History, Labels, Step
from core.atomic import write_bytes
from core.dataset import IGNORE_LABEL, Annotation, Fault
from core.errors import FileError, UserError
from core.progress import Progress, counted, unwatched

EDITABLE_FORMATS = ("voc", "yolo")

Pick = tuple[Path, Annotation]  # one box of one image


class Editor:
    def __init__(self, layout: Layout, class_file: Path | None = None) -> None:
        self.layout = layout
        self.history = History()
        self.deleted: set[Path] = set()
        self.classes = ClassBook(layout, class_file)
        self._folders = KnownFolders(layout)
        self._sheets: dict[Path, Sheet] = {}
        self._unsaved: dict[Path, Sheet] = {}
        self._queue: dict[Path, Sheet] = {}  # unsaved, and not yet tried by the save under way
        self._lock = threading.RLock()
        self._saving = threading.RLock()

    @staticmethod
    def open(folder: Path, class_file: Path | None = None, save_folder: Path | None = None) -> "Editor":
        return Editor(survey(folder, save_folder=save_folder), class_file)

    @property
    def carries_marks(self) -> bool:
        """Whether the files can hold difficult, verified and regions to ignore. YOLO's cannot."""
        return self.layout.suffix == ".xml"

    def continue_with(self, fresh: "Editor") -> bool:
        """Take over a newer listing of the same folder and keep the history, unless its format or classes changed."""
        old, new = self.layout, fresh.layout
        if not new.labels:  # Deleting a YOLO folder's last label file does not make it a VOC one.
            new.suffix = old.suffix
        if old.suffix != new.suffix or not self.classes.agrees_with(fresh.classes):
            return False
        with self._saving:
            self.deleted.difference_update(new.images if self.deleted else ())
            for image in sorted(self.deleted, key=old.images.index):
                new.images.insert(old.images.index(image), image)
            new.labels.update(
                {image: sheet.path for image, sheet in self._sheets.copy().items() if sheet.on_disk is not None}
            )
            self.layout = new
        return True

    # Reading

    def sheet(self, image: Path) -> Sheet:
        return self._sheets.get(image) or self.reread(image)

    @property
    def sheets(self) -> list[Sheet]:
        """Those that have been read so far."""
        with self._lock:
            return list(self._sheets.values())

    def known(self, image: Path) -> Sheet | None:
        return self._sheets.get(image)

    def reread(self, image: Path) -> Sheet:
        """Take up anyone else's change to the file, unless there are edits here that it would displace."""
        with self._lock:
            known = self._sheets.get(image)
            if known and (known.unsaved or image in self.deleted):
                return known
            seen = known and (known.revision, known.on_disk)
        if known and not known.fault and (_unchanged(known) or self._folders.missing_for(known.path)):
            return known
        fresh = self._read(image)
        with self._lock:
            now = self._sheets.get(image)
            if now and (now is not known or (now.revision, now.on_disk) != seen):
                return now
            if now and now.fault and str(now.fault) == str(fresh.fault):
                return now
            return self._adopt(fresh)

    def _read(self, image: Path, wrong_size: WrongSize | None = None) -> Sheet:
        path = self.layout.label_path(image)
        try:
            if not path.exists():
                if gone := self._folders.missing_for(path):
                    raise gone
                self.layout.labels.pop(image, None)
            return Sheet.of(self._document(image, wrong_size))
        except FileError as error:
            self.classes.meet_fault(error)
            return Sheet(image, path, None, fault=error)
        except OSError as error:
            return Sheet(image, path, None, fault=FileError(path, f"cannot be read ({error.strerror})"))

    def _document(self, image: Path, wrong_size: WrongSize | None) -> Document:
        try:
            return open_document(self.layout, image, self.classes.listed, wrong_size)
        except LabelError as error:
            with self._saving:
                if error.kind is not Fault.CLASSES or not self.classes.catch_up():
                    raise
        return open_document(self.layout, image, self.classes.listed, wrong_size)

    def _adopt(self, sheet: Sheet) -> Sheet:
        with self._lock:
            if sheet.image in self._sheets:
                self.history.forget(sheet.image)
            self._sheets[sheet.image] = sheet
            self._unsaved.pop(sheet.image, None)
            self.classes.meet(item.label for item in sheet.labels.annotations)
        return sheet

    # Editing

    def edit(
        self, title: str, changes: Mapping[Path, Labels], run: object = None, effect: Effect | None = None
    ) -> bool:
        """One undoable step. False if it would change nothing."""
        sheets = [self.sheet(image) for image in changes]
        if fault := next((sheet.fault for sheet in sheets if sheet.fault), None):
            raise fault
        with self._lock:
            before = {image: old for image in changes if (old := self._sheets[image].labels) != changes[image]}
            if not before and not effect:
                return False
            step = Step(title, before, {image: changes[image] for image in before}, effect, run)
            self.classes.admit(item.label for labels in step.after.values() for item in labels.annotations)
            if effect:
                effect.do()
            self._show(step.after)
            self.history.record(step)
        return True

    def undo(self) -> Step | None:
        with self._lock:
            return self.history.step_back(self._show)

    def redo(self) -> Step | None:
        if self.history.undone and self.history.undone[-1].effect:
            self.save()  # An image is deleted only with its labels on disk.
        with self._lock:
            return self.history.step_forward(self._show)

    def _show(self, labels: Mapping[Path, Labels]) -> None:
        for image, value in labels.items():
            self._sheets[image].labels = value
            self._touch(self._sheets[image])

    def _touch(self, sheet: Sheet) -> None:
        sheet.revision += 1
        self._unsaved[sheet.image] = self._queue[sheet.image] = sheet

    def relabel(self, picks: Iterable[Pick], label: str) -> bool:
        name = usable_name(label)
        changes = self._picked(picks, lambda labels, which: labels.changing(which, lambda old: relabelled(old, name)))
        return self.edit(f"Relabel as {name}", changes)

    def remove(self, picks: Iterable[Pick]) -> bool:
        return self.edit("Delete boxes", self._picked(picks, Labels.removing))

    def _picked(self, picks: Iterable[Pick], change: Callable[[Labels, list[int]], Labels]) -> dict[Path, Labels]:
        """Boxes are found by value, so a list made before someone changed a file never hits the wrong one."""
        wanted: dict[Path, list[Annotation]] = defaultdict(list)
        for image, annotation in picks:
            if not self.carries_marks:  # Any marks came from an export's marks file, not from the label file.
                if annotation.ignore:
                    raise UserError("YOLO label files hold no regions to ignore. Convert the folder to VOC first.")
                annotation = replace(annotation, difficult=False, model=None)
            wanted[image].append(annotation)
        changes = {}
        for image, annotations in wanted.items():
            sheet = self.reread(image)
            places: dict[Annotation, list[int]] = defaultdict(list)
            for place, present in enumerate(sheet.labels.annotations):
                places[present].append(place)
            try:
                changes[image] = change(sheet.labels, [places[annotation].pop() for annotation in annotations])
            except IndexError:
                raise sheet.fault or ChangedMeanwhile(sheet.path) from None
        return changes

    def delete_image(self, image: Path) -> None:
        """Move the image and its label file to the trash folder beside them."""
        moves: list[tuple[Path, Path]] = []

        def delete() -> None:
            if image in self._unsaved:
                raise UserError(f"{image.name} has unsaved labels, so it was not deleted")
            label = self.layout.label_path(image)
            files = [image, label] if label.exists() and image not in self.layout.clashes else [image]
            moves[:] = [(path, place_in_trash(path)) for path in files]
            move_all(moves)
            self.deleted.add(image)

        def restore() -> None:
            move_all([(trashed, path) for path, trashed in moves])
            self.deleted.discard(image)

        self._save_sheet(self.sheet(image))
        self.edit(f"Delete {image.name}", {}, effect=Effect(delete, restore, image))

    # Classes

    def using(self, name: str, progress: Progress = unwatched) -> tuple[list[Path], list[FileError]]:
        """Load every image that has a box of this class, ready for `rename_class`. Also the files that cannot say."""
        images, faults = [], []
        candidates = [image for image in self._sheets | self.layout.labels if image not in self.deleted]
        for image in counted(candidates, len(candidates), progress):
            try:
                if (
                    image not in self._sheets
                    and name not in peek(self.layout.label_path(image), self.classes.listed)[0]
                ):
                    continue
            except FileError:
                pass  # The sheet has the fault too.
            sheet = self.reread(image)
            if sheet.fault:
                faults.append(sheet.fault)
            elif any(item.label == name for item in sheet.labels.annotations):
                images.append(image)
        return images, faults

    def rename_class(self, old: str, new: str, images: Iterable[Path]) -> None:
        """If `new` is a class already this merges the two, and `old` keeps its id with no boxes."""
        new = usable_name(new)
        changes = {}
        for image in images:
            labels = self.sheet(image).labels
            which = [place for place, item in enumerate(labels.annotations) if item.label == old]
            changes[image] = labels.changing(which, lambda item: replace(item, label=new))
        if new in self.classes.names:
            self.classes.add(old)
            self.edit(f"Merge {old} into {new}", changes)
            return
        effect = Effect(lambda: self._rename_listed(old, new), lambda: self._rename_listed(new, old))
        with self._lock:
            effect.do()  # First, or `edit` would list the new name as a class of its own. Doing it again is harmless.
            self.edit(f"Rename {old} to {new}", changes, effect=effect)

    def _rename_listed(self, old: str, new: str) -> None:
        self.classes.rename(old, new)
        if not self.carries_marks:  # The ids in the files as they were read now stand for other names.
            for sheet in self._sheets.values():
                sheet.as_read = None

    # Saving

    @property
    def unsaved(self) -> list[Sheet]:
        with self._lock:
            return list(self._unsaved.values())

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved) or self.classes.changed

    def save(self) -> list[FileError]:
        """Write what is unsaved, and return why any of it still is. An edit made meanwhile goes to the front.

        Threads that save at once share the files between them, and each hears of every failure.
        """
        failures = [self._save_classes()]
        with self._lock:
            self._queue = dict(self._unsaved)
        while self._save_next():
            pass
        failures += [sheet.failure for sheet in reversed(self.unsaved)]
        return list({failure.path: failure for failure in failures if failure}.values())

    def _save_next(self) -> bool:
        with self._saving:  # So that nobody finds the queue empty while its last file is still being written.
            with self._lock:
                if not self._queue:
                    return False
                sheet = self._queue.popitem()[1]
            self._save_sheet(sheet)
        return True

    def _save_classes(self) -> FileError | None:
        with self._saving:
            try:
                if self.classes.changed and (gone := self._folders.missing_for(self.classes.listed.path)):
                    return gone
                self.classes.save()
            except (FileError, OSError) as error:
                return _unwritable(self.classes.listed.path, error)
        return None

    def _save_sheet(self, sheet: Sheet) -> None:
        with self._saving:
            if self._unsaved.get(sheet.image) is not sheet:
                return
            try:
                if gone := self._folders.missing_for(sheet.path):
                    raise gone
                revision, content = self._ready_to_write(sheet)
                sheet.write(content)
            except (UserError, OSError) as error:
                sheet.failure = _unwritable(sheet.path, error)
                return
            with self._lock:
                sheet.saved_revision, sheet.failure = revision, None
                if content is not None:
                    self.layout.labels[sheet.image] = sheet.path
                    self._folders.add(sheet.path.parent)
                if not sheet.unsaved:
                    self._unsaved.pop(sheet.image, None)

    def _ready_to_write(self, sheet: Sheet) -> tuple[int, bytes | None]:
        """A YOLO file can be written only once the class list on disk has settled its ids."""
        while True:
            with self._lock:
                if self.carries_marks or not self.classes.changed:
                    return sheet.revision, sheet.content()
            if failure := self._save_classes():
                raise failure

    def save_copies(self, folder: Path) -> None:
        """A way out when the labels' own folder cannot be written."""
        for sheet in self.unsaved:
            if (content := sheet.content()) is not None:
                write_bytes(free_file(folder / sheet.path.name), content)
        write_bytes(free_file(folder / "classes.txt"), "".join(f"{name}\n" for name in self.classes.names).encode())

    # Settling what only the user can decide. Whatever loses is kept in the trash folder.

    def keep_mine(self, image: Path) -> Path | None:
        with self._saving:
            return self.sheet(image).overrule()

    def take_theirs(self, image: Path) -> Sheet:
        with self._saving:
            mine = self.sheet(image)
            if (content := mine.content()) is not None:
                write_bytes(place_in_trash(mine.path), content)
            return self._adopt(self._read(image))

    def start_afresh(self, image: Path) -> Path:
        """Put an unusable label file in the trash, which makes the image one to do."""
        document = blank_document(self.layout, image, self.classes.listed)
        kept = document.path.rename(place_in_trash(document.path))
        self.layout.labels.pop(image, None)
        self._adopt(Sheet.of(document))
        return kept

    def settle_size(self, image: Path, answer: WrongSize) -> None:
        sheet = self._read(image, answer)
        if sheet.fault:
            raise sheet.fault
        sheet.overrule()
        sheet.as_read = None
        with self._lock:
            self._touch(self._adopt(sheet))


def relabelled(annotation: Annotation, name: str) -> Annotation:
    """A classless region to ignore that is given a class becomes an ordinary box."""
    return replace(annotation, label=name, ignore=annotation.ignore and annotation.label != IGNORE_LABEL)


def _unchanged(sheet: Sheet) -> bool:
    try:
        return content_of(sheet.path) == sheet.on_disk
    except FileError:
        return False


def _unwritable(path: Path, error: UserError | OSError) -> FileError:
    if isinstance(error, FileError):
        return error
    return FileError(path, f"cannot be written ({getattr(error, 'strerror', None) or error})")
