"""The model library: a table of models, and all that is known of the chosen one."""

from collections.abc import Mapping, Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QWidget

from widgets.controls import ElidedLabel, button, column, frame, row, text_label
from widgets.train.tables import Grid, Rows, Sheet, table_card

PATHS = ("Source", "File")


class Shelf(QWidget):
    def __init__(self, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self.grid, self.details, self.name = Grid(), Sheet(), ElidedLabel(role="title")
        self.default = ElidedLabel(role="muted")
        self.buttons = {
            name: button(commands[name], primary=name == "make_default")
            for name in ("make_default", "compare_model", "rename_model", "export_model", "remove_model")
        }
        self.restore = button(commands["restore_default"], icon_name="undo")
        heading = row((self.default, 1), self.restore)
        chosen = row((self.name, 1), *self.buttons.values())
        parts = heading, (frame(column(self.grid, margin=8)), 2), chosen, (self.details, 3)
        self.setLayout(column(*parts, margin=16, spacing=12))

    def show_details(self, name: str, facts: Sequence[tuple[str, str]], scores: Rows) -> None:
        self.name.setText(name)
        form = QFormLayout(horizontalSpacing=18, verticalSpacing=5)
        form.setContentsMargins(12, 12, 12, 12)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, text in facts:
            value = ElidedLabel(text) if title in PATHS else text_label(text, wrap=True)
            form.addRow(text_label(title, "muted"), value)
        self.details.fill(*([table_card(scores)] if scores.rows else []), frame(form))
