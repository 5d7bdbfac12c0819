"""Reading the small text files that label formats are made of."""

from pathlib import Path

from core.errors import FileError


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error


def read_head(path: Path) -> bytes:
    """Enough of a file to tell what it is. Reading it in earnest will report any fault."""
    try:
        with path.open("rb") as file:
            return file.read(4096).replace(b"\0", b"")  # So that UTF-16 is recognised too.
    except OSError:
        return b""


def decoded(content: bytes, path: Path) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise FileError(path, "its encoding is not UTF-8; save it again as UTF-8") from error


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), path)
