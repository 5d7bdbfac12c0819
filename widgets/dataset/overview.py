"""A dataset in figures: its totals, classes, box sizes and split."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from core.dataset import SPLITS, Annotation, Dataset
from core.overlay import class_colour
from widgets.charts import Bar, ColumnChart, RowChart
from widgets.controls import ElidedLabel, button, column, frame, row, text_label, with_role

SIZE_EDGES = (4, 8, 16, 32, 64, 128, 256)
SMALL = 32  # COCO's limit for a small object.


@dataclass(frozen=True)
class Figures:
    """Counted away from the GUI thread."""

    images: int
    empty: int
    unlabelled: int
    regions: int
    classes: dict[str, int]
    sides: dict[str, int]
    sizes: list[int]  # Boxes between each pair of SIZE_EDGES.
    median_size: float

    @staticmethod
    def of(dataset: Dataset) -> "Figures":
        samples = dataset.samples

        def objects() -> Iterator[Annotation]:
            return (item for sample in samples for item in sample.annotations if not item.ignore)

        classes, sides = Counter(item.label for item in objects()), Counter(sample.split for sample in samples)
        lengths = (math.sqrt((item.box[2] - item.box[0]) * (item.box[3] - item.box[1])) for item in objects())
        sizes = np.fromiter(lengths, np.float64, classes.total())
        sizes.sort()
        return Figures(
            images=len(samples),
            empty=sum(not sample.annotations for sample in samples),
            unlabelled=len(dataset.unlabelled),
            regions=sum(len(sample.annotations) for sample in samples) - len(sizes),
            classes={name: classes[name] for name in dataset.classes} | classes,
            sides={side: sides[side] for side in SPLITS if sides[side]},
            sizes=np.diff([0, *np.searchsorted(sizes, SIZE_EDGES), len(sizes)]).tolist(),
            median_size=float(np.median(sizes, overwrite_input=True)) if len(sizes) else 0,
        )


class _Total(QFrame):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.value = text_label(role="title")
        self.note = ElidedLabel(role="muted")
        self.setLayout(column(text_label(title.upper(), "section"), self.value, self.note, margin=14, spacing=2))
        with_role(self, "card")

    def show_total(self, value: str, note: str, role: str = "muted") -> None:
        self.value.setText(value)
        self.note.setText(note)
        with_role(self.note, role)


class Overview(QWidget):
    class_chosen = Signal(str)

    def __init__(self, split: QAction) -> None:
        super().__init__()
        self.images, self.boxes = _Total("Labelled images"), _Total("Boxes")
        self.to_do, self.problems = _Total("Still to label"), _Total("Problems")
        self.classes, self.sizes, self.sides = RowChart(), ColumnChart(), RowChart()
        self.classes.clicked.connect(self.class_chosen)
        self.classes.setCursor(Qt.CursorShape.PointingHandCursor)
        self._class_note, self._size_note = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self._split_note = text_label(role="muted", wrap=True)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.classes)
        scroll.viewport().setAutoFillBackground(False)
        self.classes.setAutoFillBackground(False)

        classes = _card(text_label("Boxes per class", "heading"), self._class_note, scroll)
        sizes = _card(text_label("Box sizes", "heading"), self._size_note, self.sizes)
        heading = row(text_label("Split", "heading"), None, button(split))
        sides = frame(column(heading, self._split_note, self.sides, margin=14, spacing=6))
        totals = row(*((total, 1) for total in (self.images, self.boxes, self.to_do, self.problems)), spacing=12)
        charts = row((classes, 1), (column((sizes, 1), sides, spacing=12), 1), spacing=12)
        self.setLayout(column(totals, (charts, 1), margin=14, spacing=12))

    def show_figures(self, figures: Figures) -> None:
        boxes = sum(figures.classes.values())
        self.images.show_total(f"{figures.images:,}", f"{figures.empty:,} of them checked and empty")
        regions = f"Regions to ignore: {figures.regions:,}" if figures.regions else ""
        self.boxes.show_total(f"{boxes:,}", regions or f"{boxes / max(figures.images, 1):.1f} an image")
        waiting = "Never used in a split or a training" if figures.unlabelled else "Nothing is waiting"
        self.to_do.show_total(f"{figures.unlabelled:,}", waiting)

        ranked = sorted(figures.classes.items(), key=lambda item: -item[1])
        self.classes.set_bars([Bar(name, count, QColor(*class_colour(name))) for name, count in ranked])
        self._class_note.setText("Click a class to look through its boxes" if boxes else "No boxes yet")
        labels = [f"<{SIZE_EDGES[0]}", *(f"{edge}–{2 * edge}" for edge in SIZE_EDGES[:-1]), f"{SIZE_EDGES[-1]}+"]
        self.sizes.set_bars([Bar(label, count) for label, count in zip(labels, figures.sizes, strict=True)])
        small = sum(figures.sizes[: SIZE_EDGES.index(SMALL) + 1]) / max(boxes, 1)
        typical = f"median {figures.median_size:.0f}, and {small:.0%} under {SMALL}"
        self._size_note.setText(f"Side of a square of the same area, in pixels: {typical}" if boxes else "No boxes yet")

        shares = [Bar(side, count, note=f"{count / figures.images:.0%}") for side, count in figures.sides.items()]
        self.sides.set_bars(shares)
        self.sides.setVisible(bool(shares))
        unsplit = "Not split yet. A split keeps each clip, and near-duplicates, on one side. Train makes one itself."
        self._split_note.setText("The dataset has a split of its own, which is kept." if shares else unsplit)

    def show_health(self, errors: int, warnings: int, note: str = "") -> None:
        """`note` says why the count is not final."""
        if note:
            self.problems.show_total(f"{errors + warnings:,}" if errors + warnings else "–", note)
        elif errors:
            self.problems.show_total(f"{errors + warnings:,}", f"Unusable files: {errors:,}", "danger")
        elif warnings:
            self.problems.show_total(f"{warnings:,}", "Worth a look; every file is usable", "warning")
        else:
            self.problems.show_total("0", "Every image and label is sound", "good")


def _card(heading: QWidget, note: QWidget, chart: QWidget) -> QFrame:
    return frame(column(column(heading, note, spacing=2), (chart, 1), margin=14, spacing=10))
