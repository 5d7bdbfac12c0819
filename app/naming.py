"""Names that no file has yet: "name", else "name (2)", and so on."""

import os
from itertools import count
from pathlib import Path


def free_file(path: Path) -> Path:
    return _first_free(path.parent, path.stem, path.suffix)


def free_folder(path: Path) -> Path:
    """A dot in a folder's name starts no suffix."""
    return _first_free(path.parent, path.name, "")


def _first_free(parent: Path, stem: str, suffix: str) -> Path:
    names = (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(parent / name for name in names if not os.path.lexists(parent / name))
