"""One image's labels in memory, beside what is known of its label file."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from app.naming import free_file
from converters.documents import Document
from core.annotations import Labels, State
from core.atomic import write_bytes
from core.errors import FileError
from core.text import read_bytes

TRASH = ".farwatch-trash"


class ChangedMeanwhile(FileError):
    """The label file is no longer the one that the edits were made to."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "was changed by someone else while you were editing it")


@dataclass(eq=False)
class Sheet:
    """With a `fault` in place of a document, the file could not be used, and nothing may be edited or written."""

    image: Path
    path: Path
    on_disk: bytes | None  # as last read or written here; None for no file
    document: Document | None = None
    fault: FileError | None = None
    failure: FileError | None = None  # why the last save did not happen
    labels: Labels = field(default_factory=Labels)
    as_read: Labels | None = None  # the labels that the document's own bytes stand for
    revision: int = 0
    saved_revision: int = 0

    @staticmethod
    def of(document: Document) -> "Sheet":
        labels = Labels(document.annotations, document.verified, checked=document.content is not None)
        return Sheet(document.image, document.path, document.content, document, labels=labels, as_read=labels)

    @property
    def unsaved(self) -> bool:
        return self.revision != self.saved_revision

    @property
    def state(self) -> State:
        return State.TROUBLE if self.fault or self.failure else self.labels.state

    def content(self) -> bytes | None:
        """What the file should hold. An image that is still to do has none, so no other tool takes it for empty."""
        assert self.document
        if self.labels == self.as_read:
            return self.document.content
        if self.labels.state is State.TO_DO:
            return None
        return self.document.render(self.labels.annotations, self.labels.verified)

    def write(self, content: bytes | None) -> None:
        present = content_of(self.path)
        if present not in (self.on_disk, content):
            raise ChangedMeanwhile(self.path)
        if present != content:
            if present is not None:
                self.path.open("r+b").close()  # Replacing a file would pay no heed to its being read-only.
            if content is not None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                write_bytes(self.path, content)
            elif self.document and self.document.content is None:
                self.path.unlink()
            else:
                self.path.rename(place_in_trash(self.path))
        self.on_disk = content

    def overrule(self) -> Path | None:
        """Let the next save replace whatever is on disk now, and return where a copy of that was put."""
        self.on_disk, self.failure = content_of(self.path), None
        return None if self.on_disk is None else Path(shutil.copyfile(self.path, place_in_trash(self.path)))


def content_of(path: Path) -> bytes | None:
    return read_bytes(path) if os.path.lexists(path) else None


def place_in_trash(path: Path) -> Path:
    """A free name in a hidden folder beside the file, so that a move there is instant and cannot half happen."""
    folder = path.parent / TRASH
    folder.mkdir(exist_ok=True)
    return free_file(folder / path.name)


def move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of the files or none, and never onto another file."""
    made = []
    try:
        for source, target in moves:
            if os.path.lexists(target):
                raise FileError(target, "another file has taken this name")
            source.rename(target)
            made.append((source, target))
    except (OSError, FileError):
        for source, target in made:
            target.rename(source)
        raise
