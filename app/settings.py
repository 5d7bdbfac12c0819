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
        self._changed: dict[str, Any] = {}

    def get(self, key: str, default: Value) -> Value:
        """The stored value, or `default` if there is none of that type."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: Value) -> None:
        self._values[key] = self._changed[key] = value

    def save(self) -> None:
        """Write only what changed here over the file as it now is, since another window may share it."""
        if not self._changed:
            return
        document = {"format_version": FORMAT_VERSION, "values": self._read() | self._changed}
        with suppress(UserError):  # Preferences are not worth interrupting the user for; the next save tries again.
            write_text(self._path, json.dumps(document, indent=1))
            self._changed = {}

    def _read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_bytes())["values"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return {}
