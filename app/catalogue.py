"""What the library knows of each model: where it came from, its data and settings, and how it has scored."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from app import library
from core.errors import FileError, describe
from core.folders import cache_folder
from inference.card import Card
from inference.model import Model
from resources import STARTER_MODELS
from training.exposure import PROVENANCE_KEY
from training.plan import PLAN_NAME

ENTRY_NAME = "entry.json"
MOST_SCORES = 20
SCORE_KEYS = ("map50", "map50_95", "precision", "recall", "f1", "confidence", "trained_on")


@dataclass(frozen=True)
class Entry:
    name: str
    file: Path
    default: bool
    origin: str  # starter, trained or imported
    added: str  # ISO date and time; empty for a starter model
    source: str  # The run's folder, or the file that was imported.
    card: Card | None  # None if the file cannot be read, and `fault` says why.
    fault: str
    scores: list[dict[str, Any]]  # The latest first.

    @property
    def provenance(self) -> dict[str, Any]:
        return {key: value for key, value in self.card.provenance.items() if key != PROVENANCE_KEY} if self.card else {}

    def record(self) -> dict[str, Any]:
        """What `farwatch models --json` prints."""
        card = self.card
        return {
            "name": self.name,
            "file": str(self.file),
            "default": self.default,
            "origin": self.origin,
            "added": self.added or None,
            "source": self.source or None,
            "network": card and card.network,
            "classes": card and card.classes,
            "confidence": card and card.confidence,
            "provenance": self.provenance,
            "scores": self.scores,
            "fault": self.fault or None,
        }


def entries() -> list[Entry]:
    default = library.default_model()
    return [_entry(name, file, default) for name, file in library.model_files().items()]


def entry(name: str) -> Entry:
    return _entry(name, library.resolve_model(name), library.default_model())


def _entry(name: str, file: Path, default: str) -> Entry:
    stored = library.read_record(file.with_name(ENTRY_NAME))
    origin = "starter" if name in STARTER_MODELS else str(stored.get("origin", "imported"))
    card, fault, scores = None, "", []
    try:
        digest = _digest(file)
        card, scores = _card(file, digest), _scores(_scores_file(digest))
    except (FileError, OSError) as error:
        fault = describe(error)
    added, source = (str(stored.get(key, "")) for key in ("added", "source"))
    return Entry(name, file, name == default, origin, added, source, card, fault, scores)


def make_default(name: str) -> None:
    """Refuses a model that cannot be loaded, which would stop every command that names none."""
    name = library.known_name(name)
    Model(library.resolve_model(name), threads=1)
    library.set_default(name)


def add_import(file: Path, wish: str, source: Path) -> str:
    """Enter `file`, which was made from `source`, under a name like `wish`, and return that name."""
    return _enter(file, library.free_name(wish), {"origin": "imported", "source": str(source.absolute())})


def add_run(folder: Path) -> str:
    """Enter a run's best model, and return its name. A run that went further replaces its own earlier entry."""
    folder = folder.resolve()
    file = folder / library.MODEL_NAME
    facts = {"origin": "trained", "source": str(folder), "run": (folder / PLAN_NAME).stat().st_mtime_ns}
    name = library.free_name(folder.name)
    for other, path in library.model_files().items():
        if facts.items() <= library.read_record(path.with_name(ENTRY_NAME)).items():
            if _digest(path) == _digest(file):
                return other
            if other != library.default_model():  # Only the user changes what the default finds.
                name = other
    return _enter(file, name, facts)


def note_scores(result: Mapping[str, Any]) -> None:
    """Remember an evaluation's headline figures for those of its models that are in the library."""
    known = {_digest(path) for path in library.model_files().values() if path.is_file()}
    subject = {key: result[key] for key in ("dataset", "split", "images", "settings")}
    for model in result["models"]:
        if (digest := _digest(Path(model["file"]))) in known:
            path = _scores_file(digest)
            new = subject | {"date": result["date"]} | {key: model[key] for key in SCORE_KEYS}
            others = [old for old in _scores(path) if any(old[key] != value for key, value in subject.items())]
            library.write_record(path, {"scores": [new, *others][:MOST_SCORES]})


def _enter(file: Path, name: str, facts: dict[str, Any]) -> str:
    added = datetime.now().astimezone().isoformat(timespec="seconds")
    library.write_record(library.store(file, name).with_name(ENTRY_NAME), facts | {"added": added})
    entry(name)  # This caches its card, so that no listing has to load it.
    return name


def _card(file: Path, digest: str) -> Card:
    """Loading a model is slow, so its card is cached by content. A cache that cannot be used only costs that time."""
    with suppress(FileError, OSError):
        return Card.from_metadata(library.read_record(_card_file(digest)), file)
    card = Model(file, threads=1).card
    with suppress(FileError, OSError):
        library.write_record(_card_file(digest), card.metadata())
    return card


def _card_file(digest: str) -> Path:
    return cache_folder() / "cards" / f"{digest}.json"


def _scores(path: Path) -> list[dict[str, Any]]:
    stored = library.read_record(path).get("scores")
    needed = {"dataset", "split", "images", "settings", "date", *SCORE_KEYS}
    rows = stored if isinstance(stored, list) else []
    return [row for row in rows if isinstance(row, dict) and needed <= row.keys()]


def _scores_file(digest: str) -> Path:
    """Named by content, so that scores follow a renamed model and never pass to one that takes its place."""
    return library.library_folder() / ".scores" / f"{digest}.json"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]
