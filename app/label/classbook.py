"""The classes of a folder that is being edited: those in its class list, and those met only in its label files."""

import threading
from collections.abc import Iterable
from pathlib import Path

from converters.classfiles import find_classes
from converters.fitting import LabelError
from converters.layout import Layout
from core.classes import checked_name
from core.dataset import IGNORE_LABEL, Fault
from core.errors import FileError, UserError

FIRST_CLASSES = ("person", "car")  # offered in a folder that has none


class ClassBook:
    """The list is written only once a class is new to the folder, so editing other people's boxes adds no file."""

    def __init__(self, layout: Layout, class_file: Path | None = None) -> None:
        self.listed = find_classes(layout, class_file)
        self.changed = False
        self._as_opened = self.listed.names
        self._stored = set(self.listed.stored)
        self._files_hold_names = layout.suffix == ".xml"
        self._met: set[str] = set()
        self._unnamed: FileError | None = None  # a YOLO file with an id past the end of the list
        self._lock = threading.RLock()

    @property
    def names(self) -> tuple[str, ...]:
        """In the order of their ids. Those that no list names yet come last, sorted, as when the dataset is read."""
        with self._lock:
            known = (*self.listed, *sorted(self._met.difference(self.listed)))
        return known if known or self._unnamed else FIRST_CLASSES

    def agrees_with(self, fresh: "ClassBook") -> bool:
        return fresh.listed.names in (self.listed.names, self._as_opened)

    def meet(self, names: Iterable[str]) -> None:
        with self._lock:
            self._met.update(name for name in names if name != IGNORE_LABEL)

    def meet_fault(self, fault: FileError) -> None:
        if isinstance(fault, LabelError) and fault.kind is Fault.CLASSES:
            self._unnamed = fault

    def admit(self, names: Iterable[str]) -> None:
        """Make sure that boxes of these classes can be saved."""
        for name in dict.fromkeys(names):
            if self._unnamed and name not in self.listed:  # It would take that id, and with it another's boxes.
                raise UserError(f"“{name}” cannot be used until the class list is complete. {self._unnamed}")
            if name != IGNORE_LABEL and name not in self._stored and not (self._files_hold_names and name in self._met):
                self.add(name)

    def add(self, name: str) -> str:
        """The whole list is stored from here on, since a new name would otherwise shift the sorted ids."""
        name = usable_name(name)
        with self._lock:
            for each in (*self.names, name):
                self.listed.add(each)
            self._unnamed = None
            self._touch()
        return name

    def rename(self, old: str, new: str) -> None:
        with self._lock:
            for each in self.names:
                self.listed.add(each)
            self.listed.rename(old, new)
            self._met.discard(old)
            self._touch()

    def catch_up(self) -> bool:
        """Whether another window had added classes. Reads the disk, and must not overlap a `save`."""
        grown = self.listed.grown_lists()
        with self._lock:
            self.listed.take_up(grown)
            self._stored.update(*grown.values())
        return bool(grown)

    def save(self) -> None:
        if self.changed:
            self.catch_up()
        with self._lock:
            changed, self.changed = self.changed, False
        try:
            if changed:
                self.listed.save()
        except (FileError, OSError):
            self.changed = True
            raise

    def _touch(self) -> None:
        self._stored, self.changed = set(self.listed), True


def usable_name(name: str) -> str:
    name = checked_name(name)
    if name == IGNORE_LABEL:
        raise UserError(f"“{IGNORE_LABEL}” is the name of regions to ignore, and cannot be a class")
    return name
