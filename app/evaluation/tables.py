"""A result as rows of text, for the terminal, the window and the report alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from converters.reports import count_of

Record = Mapping[str, Any]

# Each figure's heading, and what it means.
FIGURES = {
    "objects": ("Objects", "Labelled objects, without the difficult ones"),
    "tp": ("TP", "Found: a box of the right class that overlaps the label by at least half"),
    "fp": ("FP", "False alarms: boxes on nothing, of the wrong class, or a second on one object"),
    "fn": ("FN", "Missed: labelled objects with no box"),
    "precision": ("Precision", "The share of its boxes that are right"),
    "recall": ("Recall", "The share of the objects that it finds"),
    "f1": ("F1", "Precision and recall in one figure"),
    "accuracy": ("Accuracy", "TP / (TP + FP + FN). True negatives count as none: empty places cannot be counted"),
    "map50": ("mAP50", "Precision averaged over all recalls and classes, whatever the confidence"),
    "map50_95": ("mAP50-95", "As mAP50, averaged over overlaps from 0.5 to 0.95: it rewards tight boxes"),
    "ap50": ("AP50", "Precision averaged over all recalls, whatever the confidence"),
    "ap50_95": ("AP50-95", "As AP50, averaged over overlaps from 0.5 to 0.95"),
    "confidence": ("Confidence", "Boxes that score below this are not counted as TP or FP"),
    "ms_per_image": ("ms/image", "The median time to detect in one image, without reading it"),
}
SIDES = {
    "test": "the test side",
    "val": "the val side",
    "train": "the train side",
    "all": "all",
    "unseen": "the part that no model here was trained on",
}
CONFIDENCE_SOURCES = {"val": "chosen on the val side", "model": "the model's own", "given": "as given"}
BACKGROUND = "background"


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    rows: list[list[str]]
    labels: int  # How many columns, from the left, hold names instead of figures.

    @property
    def tips(self) -> list[str]:
        meanings = dict(FIGURES.values())
        return [meanings.get(heading, "") for heading in self.headings]


def figure_text(key: str, value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:.2f}" if key == "confidence" else f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"


def subject(result: Record) -> str:
    counts = f"{count_of(result['objects'], 'object')} in {count_of(result['images'], 'image')}"
    return f"{counts}: {SIDES[result['split']]} of {Path(result['dataset']).name}"


def confidence_note(result: Record) -> str:
    parts = (f"{m['name']} {m['confidence']:.2f}, {CONFIDENCE_SOURCES[m['confidence_from']]}" for m in result["models"])
    return f"Confidence: {'; '.join(parts)}."


def tables(result: Record) -> list[Table]:
    models, counts = result["models"], ["tp", "fp", "fn", "precision", "recall", "f1"]
    overall = [([model["name"]], model) for model in models]
    by_class = [([name, model["name"]], model["classes"][name]) for name in result["classes"] for model in models]
    by_size = [
        ([band["size"], model["name"]], band)
        for bands in zip(*(model["sizes"] for model in models), strict=True)
        for model, band in zip(models, bands, strict=True)
        if band["objects"]
    ]
    return [
        _table("Models", ["Model"], ["map50", "map50_95", *counts, "accuracy", "ms_per_image"], overall),
        _table("By class", ["Class", "Model"], ["objects", "ap50", "ap50_95", *counts], by_class),
        _table("By size", ["Size", "Model"], ["objects", "recall", "map50", "map50_95"], by_size),
    ]


def summary(result: Record) -> str:
    return "\n\n".join([subject(result), *map(plain_text, tables(result)), confidence_note(result)])


def confusion_table(result: Record, model: Record) -> Table:
    """Classes that are neither labelled nor detected are left out."""
    names, matrix = [*result["classes"], BACKGROUND], model["confusion"]
    last = len(names) - 1
    used = [at for at in range(last) if any(matrix[at]) or any(row[at] for row in matrix)] + [last]
    rows = [[names[row], *("–" if row == at == last else f"{matrix[row][at]:,}" for at in used)] for row in used]
    return Table(model["name"], ["Labelled ↓  Detected →", *(names[at] for at in used)], rows, 1)


def _table(title: str, labels: list[str], keys: list[str], rows: list[tuple[list[str], Any]]) -> Table:
    cells = [[*names, *(figure_text(key, record[key]) for key in keys)] for names, record in rows]
    return Table(title, [*labels, *(FIGURES[key][0] for key in keys)], cells, len(labels))


def plain_text(table: Table) -> str:
    rows = [table.headings, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{{:{'<' if at < table.labels else '>'}{width}}}" for at, width in enumerate(widths)]
    return "\n".join("  ".join(formats).format(*row).rstrip() for row in rows)
