"""The dialog before an evidence bundle or a coverage report is written."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from widgets.controls import column, text_label, with_role

BUNDLE = "A folder that opens without Farwatch: the untouched video, a clip with overlays, stills and a report."
COVERAGE = "A report of the time that was examined, and of gaps, damage and blinded periods."


class ExportDialog(QDialog):
    def __init__(self, scopes: Sequence[str], operator: str, period: str, parent: QWidget) -> None:
        """With no scopes to choose from, it is for the coverage report alone."""
        super().__init__(parent)
        title = "Export evidence" if scopes else "Coverage report"
        self.setWindowTitle(title)
        self.scope = QComboBox()
        self.scope.addItems(scopes)
        self.operator = QLineEdit(operator, placeholderText="For the report")
        self.blur = QCheckBox("Blur everyone else in the clips and stills")
        self.originals = QCheckBox("Include the untouched video, which is never blurred")
        self.originals.setChecked(True)
        self.blur.toggled.connect(lambda blurred: self.originals.setChecked(not blurred))
        form = QFormLayout(verticalSpacing=8)
        if scopes:
            form.addRow("Events", self.scope)
        form.addRow("Your name", self.operator)
        form.addRow("Period", text_label(period))
        if scopes:
            form.addRow(self.blur)
            form.addRow(self.originals)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        with_role(buttons.addButton("Choose where…", QDialogButtonBox.ButtonRole.AcceptRole), "primary").setDefault(
            True
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        about = text_label(BUNDLE if scopes else COVERAGE, "muted", wrap=True)
        self.setLayout(column(text_label(title, "heading"), about, form, buttons, margin=18, spacing=12))
        self.setMinimumWidth(470)
        self.operator.setFocus()
