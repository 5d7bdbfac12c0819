"""The class list. A class's id is its line number, so names are only ever added at the end or renamed in place."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from core.dataset import IGNORE_LABEL
from core.errors import UserError
from core.text import read_text

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


@lru_cache(maxsize=4096)  # Every box of a class then shares one string.
def tidy_name(name: str) -> str:
    """On one line, with single spaces. (labelImg turns two spaces into a tab.)"""
    return " ".join((name if name.isprintable() else _CONTROLS.sub(" ", name)).split())


def read_class_names(path: Path) -> list[str]:
    """One name a line. Blank lines name nothing and take no id."""
    return [name for line in read_text(path).splitlines() if (name := tidy_name(line))]


def checked_name(name: str) -> str:
    if not name.strip() or _CONTROLS.search(name.strip()):
        raise UserError(f"{name!r} cannot be a class name: it must be one line of text")
    return tidy_name(name)


class ClassList:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = list(names)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def index(self, name: str) -> int:
        return self._names.index(name)

    def add(self, name: str) -> int:
        """The id of `name`, which is appended if it is new."""
        if name not in self._names:
            name = checked_name(name)
            if name == IGNORE_LABEL:
                raise UserError(f"“{IGNORE_LABEL}” is the name of regions to ignore, and cannot be a class")
            if name not in self._names:
                self._names.append(name)
        return self.index(name)

    def rename(self, old: str, new: str) -> None:
        """`new` takes the id of `old`. If it has one already this is a merge, and `old` keeps its id, unused."""
        new = checked_name(new)
        if new not in self._names:
            self._names[self.index(old)] = new
