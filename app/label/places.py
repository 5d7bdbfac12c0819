"""Where the user stopped in each folder, and how it was opened."""

from dataclasses import dataclass
from pathlib import Path

from app.settings import Preferences

KEY = "label.places"
MOST_PLACES = 100


@dataclass(frozen=True, slots=True)
class Place:
    folder: Path
    image: Path | None = None
    class_file: Path | None = None
    save_dir: Path | None = None


def remember(preferences: Preferences, place: Place) -> None:
    places = {folder: paths for folder, paths in preferences.get(KEY, {}).items() if folder != str(place.folder)}
    paths = {"image": place.image, "class_file": place.class_file, "save_dir": place.save_dir}
    places[str(place.folder)] = {name: str(path) for name, path in paths.items() if path}
    preferences.set(KEY, dict(list(places.items())[-MOST_PLACES:]))


def recall(preferences: Preferences, folder: Path) -> Place:
    stored = preferences.get(KEY, {}).get(str(folder.absolute()))
    paths = stored if isinstance(stored, dict) else {}
    texts = (paths.get(name) for name in ("image", "class_file", "save_dir"))
    return Place(folder.absolute(), *(Path(text) if isinstance(text, str) else None for text in texts))


def last_folder(preferences: Preferences) -> Path | None:
    return next((Path(folder) for folder in reversed(preferences.get(KEY, {}))), None)
