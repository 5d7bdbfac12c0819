"""Lists the files below a folder, in the order that a person expects."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

OUTPUT_MARK = ".farwatch-output"  # Marks an export made inside its own source, which is no part of that source.
_DIGITS = re.compile(r"\d+")


def files_below(folder: Path, suffixes: Collection[str]) -> list[Path]:
    paths = (parent / name for parent, names in walk(folder) for name in sorted(names, key=natural_key))
    return [path for path in paths if path.suffix.lower() in suffixes]


def natural_key(name: str) -> str:
    """Sorts frame2 before frame10, whatever the letter case."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold())


def walk(folder: Path, on_error: Callable[[OSError], object] | None = None) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with the names of its files. Hidden ones are passed over, and links are followed once."""
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen or (seen and OUTPUT_MARK in names):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted((name for name in folders if not name.startswith((".", "__MACOSX"))), key=natural_key)
        yield Path(parent), [name for name in names if name[0] != "."]
