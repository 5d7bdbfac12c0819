"""Writes that leave either what was there before, or the whole of the new file or folder."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core.errors import FileError


@contextmanager
def writing(path: Path, draft: Path | None = None) -> Iterator[None]:
    """A failure to write `path`, or anything in its `draft`, names `path`. A full disk's own error names no file."""
    try:
        yield
    except FileError as error:
        if draft and error.path.is_relative_to(draft):
            raise FileError(path, error.cause) from error
        raise
    except OSError as error:
        names = [str(name) for name in (error.filename, getattr(error, "filename2", None)) if name]
        if names and not any(str(draft or path) in name for name in names):  # FFmpeg puts file: before a name.
            raise
        raise FileError(path, f"cannot be written ({error.strerror or error})") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, with its suffix, which takes its place if the block succeeds."""
    target = path.resolve()  # Write through a link instead of replacing it.
    draft = target.with_name(_draft_name() + target.suffix)
    try:
        with writing(path, draft):
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden folder whose contents appear at `path` if the block succeeds.

    An empty folder that is there already is filled, not replaced: it may be a mount point or a shell's folder.
    """
    target = path.resolve()
    filling = target.is_dir()
    draft = (target if filling else target.parent) / _draft_name()
    try:
        with writing(path, draft):
            draft.mkdir(parents=True)
            yield draft
            if filling:
                for part in list(draft.iterdir()):
                    part.rename(target / part.name)
            else:
                draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def _draft_name() -> str:
    return f".farwatch-{secrets.token_hex(6)}"
