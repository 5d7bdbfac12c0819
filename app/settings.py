"""What the window remembers between runs, as versioned JSON."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from core.atomic import write_text
from core.errors import UserError
from core.folders import data_folder

FORMAT_VERSION = 1
Value = TypeVar("Value", bool, int, float, str, list[Any], dict[str, Any])


class Preferences:
    """Values by dotted key, such as "review.confidence". Changes reach the disk with `save`."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path or data_folder() / "settings.json"
        self._values = self._read()
        self._before: dict[str, Any] = {}  # What each value that is unsaved was before it was set.

    def get(self, key: str, default: Value) -> Value:
        """The stored value, or `default` if there is none of that type."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: Value) -> None:
        self._before.setdefault(key, self._values.get(key))
        self._values[key] = value

    def save(self) -> None:
        """Write only what changed here over the file as it now is, since another window may share it."""
        if not self._before:
            return
        stored = self._read()
        changed = {key: _merged(stored.get(key), before, self._values[key]) for key, before in self._before.items()}
        document = {"format_version": FORMAT_VERSION, "values": stored | changed}
        with suppress(UserError):  # Preferences are not worth interrupting the user for; the next save tries again.
            write_text(self._path, json.dumps(document, indent=1))
            self._before = {}

    def _read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_bytes())["values"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return {}


def _merged(stored: object, before: object, now: object) -> object:
    """In a dictionary, such as that of each folder's save folder, the entries not changed here stay as stored."""
    if not (isinstance(stored, dict) and isinstance(now, dict)):
        return now
    before = before if isinstance(before, dict) else {}
    theirs = {key: value for key, value in stored.items() if key not in before and key not in now}
    return theirs | {key: stored.get(key, value) if before.get(key) == value else value for key, value in now.items()}
