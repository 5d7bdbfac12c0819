"""Remembers the side each image was given, so that a dataset can grow without a trained image becoming a test image.

Images are known by name and content, so the memory follows a dataset that is moved or copied, and the source is
never written to.
"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from core.atomic import write_bytes
from core.dataset import SPLITS
from core.errors import FileError
from core.folders import data_folder
from core.text import read_text

RECORD_FILE = "farwatch-split.json"
VERSION = 1
NO_SIDE = "left out"


def record_bytes(sides: dict[str, str], recipe: str) -> bytes:
    return json.dumps({"version": VERSION, "recipe": recipe, "sides": sides}, indent=0).encode()


def read_record(path: Path) -> dict[str, str]:
    """`path` is a record, or the output of an earlier split."""
    path = path / RECORD_FILE if path.is_dir() else path
    try:
        content = json.loads(read_text(path))
        if content["version"] > VERSION:
            raise FileError(path, "it was written by a newer Farwatch")
        return {key: side for key, side in content["sides"].items() if side in (*SPLITS, NO_SIDE)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise FileError(path, "this record of an earlier split is damaged; remove it to split afresh") from error


class Ledger:
    """The earlier split, by the same ratio and seed, of the dataset at `root` or of one that this has grown from."""

    def __init__(self, root: Path, keys: Sequence[str], recipe: str) -> None:
        self._recipe = recipe
        folder = data_folder() / "splits" / _digest(recipe.encode())
        self._path = folder / f"{_digest(bytes(root.resolve()))}.json"
        self.sides = read_record(self._path) if self._path.exists() else {}
        present = set(keys)
        if present.isdisjoint(self.sides):
            records = (read_record(path) for path in sorted(folder.glob("[!.]*.json")))
            forebears = [sides for sides in records if len(present & sides.keys()) >= 0.9 * len(sides)]
            self.sides = max(forebears, key=len, default={})

    def remember(self, sides: dict[str, str]) -> None:
        """Images that are absent today keep their entries, in case they come back."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(self._path, record_bytes(self.sides | sides, self._recipe))


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()
