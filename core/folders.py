"""Where Farwatch keeps its own files. FARWATCH_HOME puts them all in one folder."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Settings, the model library and runs."""
    return _folder("data", platformdirs.user_data_path("Farwatch", appauthor=False))


def cache_folder() -> Path:
    """Files that can be made again."""
    return _folder("cache", platformdirs.user_cache_path("Farwatch", appauthor=False))


def _folder(name: str, usual: Path) -> Path:
    home = os.environ.get("FARWATCH_HOME")
    folder = Path(home, name) if home else usual
    folder.mkdir(parents=True, exist_ok=True)
    return folder
