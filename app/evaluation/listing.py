"""The model library in words, for the terminal and the window alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from app.catalogue import Entry
from app.evaluation.tables import FIGURES, Table, figure_text
from converters.reports import count_of

MOST_CLASSES = 5
LONGEST_CELL = 32
SHOWN_SCORES = ("map50", "map50_95", "precision", "recall")


def library_table(entries: Sequence[Entry]) -> Table:
    headings = ["Model", "Origin", "Network", "Finds", "Last scored on", "mAP50"]
    return Table("Models", headings, [_row(entry) for entry in entries], len(headings) - 1)


def facts(entry: Entry) -> list[tuple[str, str]]:
    """Titles and values, without those that are unknown."""
    known = entry.provenance
    counts = (
        f"{known[key]} for {use}"
        for key, use in (("train_images", "training"), ("val_images", "checking"))
        if key in known
    )
    rows = {
        "Fault": entry.fault,
        "Finds": entry.card and ", ".join(entry.card.classes),
        "Network": entry.card and entry.card.network,
        "Shown from": entry.card and f"a confidence of {entry.card.confidence:.2f}",
        "Added": entry.added[:16].replace("T", " "),
        "Data": known.get("data"),
        "Images": ", ".join(counts),
        "Started from": known.get("started_from"),
        "Imported as": known.get("imported_as"),
        "Licence": known.get("license"),
        "Settings": _settings(known.get("recipe"), known.get("steps")),
        "On val crops": _validation(known.get("validation")),
        "Source": entry.source,
        "File": entry.file,
    }
    return [(title, str(value)) for title, value in rows.items() if value]


def scores_table(entry: Entry) -> Table:
    rows = [
        [
            _scored_on(score),
            f"{score['split']}, {count_of(score['images'], 'image')}",
            *(figure_text(key, score[key]) for key in SHOWN_SCORES),
        ]
        for score in entry.scores
    ]
    return Table("Scores", ["Dataset", "Part", *(FIGURES[key][0] for key in SHOWN_SCORES)], rows, 2)


def _row(entry: Entry) -> list[str]:
    classes = entry.card.classes if entry.card else ()
    finds = ", ".join(classes) if len(classes) <= MOST_CLASSES else f"{len(classes)} classes"
    latest = entry.scores[0] if entry.scores else None
    return [
        f"{entry.name} (default)" if entry.default else entry.name,
        f"{entry.origin} {entry.added[:10]}".strip(),
        entry.card.network if entry.card else "unreadable",
        finds,
        _scored_on(latest) if latest else "",
        figure_text("map50", latest["map50"] if latest else None),
    ]


def _scored_on(score: Mapping[str, Any]) -> str:
    return Path(score["dataset"]).name[:LONGEST_CELL] + (" (trained on it)" if score["trained_on"] else "")


def _settings(recipe: object, steps: object) -> str:
    if not isinstance(recipe, dict):
        return ""
    options = recipe["options"] if isinstance(recipe.get("options"), dict) else {}
    budget = next((key for key in ("steps", "epochs", "minutes") if recipe.get(key)), "")
    given = {key: recipe.get(key) for key in (budget, "batch", "crop", "optimiser", "augmentation", "seed")} | options
    parts = (
        f"{key.replace('_', ' ')} {value}"
        for key, value in (given | {"best at step": steps}).items()
        if value is not None
    )
    return ", ".join(parts)


def _validation(scores: object) -> str:
    return f"mAP50 {scores.get('map50')}, mAP50-95 {scores.get('map')}" if isinstance(scores, dict) else ""
