"""Tells a drive that has gone from files that someone has deleted."""

import os
from pathlib import Path

from converters.layout import Layout
from core.errors import FileError


class DriveGone(FileError):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "the folder can no longer be reached; connect its drive again")


class KnownFolders:
    """One that has gone must not be made anew: labels saved there would be hidden once the drive is back."""

    def __init__(self, layout: Layout) -> None:
        self._root = layout.root
        self._held_files = {folder: bool(names) for folder, names in layout.files.items()} | {layout.root: True}

    def add(self, folder: Path) -> None:
        self._held_files.setdefault(folder, False)

    def missing_for(self, file: Path) -> DriveGone | None:
        home = next((folder for folder in file.parents if folder in self._held_files), self._root)
        return next((DriveGone(folder) for folder in (self._root, home) if not self._is_there(folder)), None)

    def _is_there(self, folder: Path) -> bool:
        """A mount point stays when its drive goes, but with nothing in it."""
        try:
            with os.scandir(folder) as entries:
                return not self._held_files[folder] or any(entries)
        except OSError:
            return False
