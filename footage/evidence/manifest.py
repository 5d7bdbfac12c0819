"""A bundle's list of SHA-256 digests, and checking a bundle against it."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from core.errors import FileError
from core.text import read_bytes

FORMAT_VERSION = 1
MANIFEST, SUMS = "manifest.json", "SHA256SUMS"
LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass
class Verification:
    checked: int = 0
    problems: list[str] = field(default_factory=list)  # Each names one file.
    absent: list[str] = field(default_factory=list)  # sources that are not on this computer
    manifest_sha256: str = ""


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_manifest(folder: Path, facts: dict[str, Any]) -> None:
    """Last of all. SHA256SUMS lets `sha256sum -c` do the checking, and vouches for the manifest."""
    files = {name: file_sha256(folder / name) for name in _names_in(folder)}
    entries = [{"path": name, "bytes": (folder / name).stat().st_size, "sha256": files[name]} for name in files]
    content = json.dumps({"format": FORMAT_VERSION, **facts, "files": entries}, indent=1)
    (folder / MANIFEST).write_bytes(f"{content}\n".encode())
    (folder / SUMS).write_bytes(_sums(files, file_sha256(folder / MANIFEST)))


def verify(folder: Path) -> Verification:
    files, sources = _read(folder / MANIFEST)
    result = Verification(len(files), manifest_sha256=file_sha256(folder / MANIFEST))
    present = set(_names_in(folder))
    for name, digest in files.items():
        if name not in present:
            result.problems.append(f"{name}: missing")
        elif file_sha256(folder / name) != digest:
            result.problems.append(f"{name}: changed")
    for name in sorted(present - {*files, MANIFEST, SUMS}):
        if PurePosixPath(name).name not in LEFT_BY_FILE_MANAGERS and not PurePosixPath(name).name.startswith("._"):
            result.problems.append(f"{name}: added")
    if SUMS not in present:
        result.problems.append(f"{SUMS}: missing")
    elif (sums := read_bytes(folder / SUMS)) != _sums(files, result.manifest_sha256):
        vouched = result.manifest_sha256.encode() in sums
        result.problems.append(f"{SUMS}: changed" if vouched else f"{MANIFEST}: changed, or its line in {SUMS} was")
    for source, digest in sources.items():
        # A bundle comes from someone else: it must not send this computer to a network share.
        if source.replace("\\", "/").startswith("//") or not Path(source).is_file():
            result.absent.append(source)
        elif file_sha256(Path(source)) != digest:
            result.problems.append(f"{source}: this source recording has changed")
    return result


def _names_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _sums(files: dict[str, str], manifest_sha256: str) -> bytes:
    lines = (f"{digest}  {name}\n" for name, digest in (files | {MANIFEST: manifest_sha256}).items())
    return "".join(lines).encode(errors="replace")


def _read(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    if not path.is_file():
        raise FileError(path, "missing, so this is not an evidence bundle or not a whole one")
    try:
        manifest = json.loads(read_bytes(path))
        if manifest["format"] > FORMAT_VERSION:
            raise FileError(path, "this bundle was made by a newer Farwatch")
        files, sources = ({str(row["path"]): row["sha256"] for row in manifest[key]} for key in ("files", "sources"))
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise FileError(path, "changed, and no longer readable") from error
    return files, sources
