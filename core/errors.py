"""Failures that the user can put right. They are shown as one line, never as a traceback."""

from pathlib import Path


class UserError(Exception):
    """Its message is complete, and written for the user."""


class FileError(UserError):
    """A fault in one file or folder."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def describe(error: UserError | OSError) -> str:
    """One line that names the file and the cause."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def require_file(path: Path) -> None:
    """Refuse a missing or empty file, or a folder, before a library words it less clearly."""
    if path.is_dir():
        raise FileError(path, "this is a folder, not a file")
    if not path.exists():
        raise FileError(path, "no such file")
    if path.stat().st_size == 0:
        raise FileError(path, "the file is empty")
