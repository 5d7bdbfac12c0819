"""Asking how to convert or split, and telling what came of it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from core.errors import UserError, describe
from widgets.controls import button, column, row, text_label


class ExportDialog(QDialog):
    """`start` is called when the user confirms. If it refuses, the reason is shown and the dialog stays."""

    def __init__(self, parent: QWidget, verb: str, hint: str, out: Path, start: Callable[[], object]) -> None:
        super().__init__(parent)
        self._start = start
        self._beside = out.parent
        self.folder = QLineEdit(str(out))
        self.complaint = text_label(role="danger", wrap=True)
        self.complaint.hide()
        self.confirm, cancel, browse = button(verb, primary=True), button("Cancel"), button("Choose…")
        self.confirm.setDefault(True)
        self.confirm.clicked.connect(self._confirmed)
        cancel.clicked.connect(self.reject)
        browse.clicked.connect(self._browse)
        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=10)
        self.form.addRow("New folder", row((self.folder, 1), browse))
        words = text_label(hint, "muted", wrap=True)
        self.setLayout(column(words, self.form, self.complaint, row(None, cancel, self.confirm), margin=18, spacing=14))
        self.setWindowTitle(f"{verb} the dataset")
        self.setMinimumWidth(600)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    @property
    def out(self) -> Path:
        if not self.folder.text().strip():
            raise UserError("Name a folder to write to.")
        return self._beside / Path(self.folder.text().strip()).expanduser()

    def _confirmed(self) -> None:
        try:
            self._start()
        except (UserError, OSError) as error:
            self.complaint.setText(describe(error))
            self.complaint.show()
        else:
            self.accept()

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Put the new folder in", str(self._beside)):
            self.folder.setText(str(Path(chosen, Path(self.folder.text()).name)))


class ConvertDialog(ExportDialog):
    """`outs` suggests a folder for each format, which `names` gives a title."""

    def __init__(
        self, parent: QWidget, outs: Mapping[str, Path], names: Mapping[str, str], start: Callable[[], object]
    ) -> None:
        hint = "Writes a copy of the images and labels. The dataset itself is not changed."
        super().__init__(parent, "Convert", hint, next(iter(outs.values())), start)
        self._outs = outs
        self.target = QComboBox()
        for key in outs:
            self.target.addItem(names[key], key)
        self.target.currentIndexChanged.connect(self._suggest)
        self.form.insertRow(0, "Format", self.target)
        self.target.setFocus()

    def _suggest(self) -> None:
        if Path(self.folder.text()) in self._outs.values():
            self.folder.setText(str(self._outs[self.target.currentData()]))


class SplitDialog(ExportDialog):
    def __init__(self, parent: QWidget, out: Path, has_split: bool, start: Callable[[], object]) -> None:
        hint = (
            "Writes train, val and test as YOLO, with a data.yaml. Frames of one clip, and near-duplicates, stay on "
            "one side. Images that were split before, with this ratio and seed, keep their side."
        )
        super().__init__(parent, "Split", hint, out, start)
        sides = (("train ", 1, 80), ("val ", 0, 10), ("test ", 0, 10))
        self.shares = [QSpinBox(prefix=side, minimum=least, maximum=100, value=share) for side, least, share in sides]
        self.seed = QSpinBox(maximum=10**9)
        self.fresh = QCheckBox(
            f"Start afresh: set aside {'the dataset’s own split' if has_split else 'earlier splits'}"
        )
        self.form.insertRow(0, "Ratio", row(*self.shares))
        self.form.insertRow(1, "Seed", row(self.seed, None))
        self.form.addRow("", self.fresh)
        if has_split:
            for box in (*self.shares, self.seed):
                box.setEnabled(False)
                self.fresh.toggled.connect(box.setEnabled)
        self.confirm.setFocus()

    @property
    def ratio(self) -> list[int]:
        return [box.value() for box in self.shares]


class Report(QDialog):
    """What was written, and everything that was left out or changed on the way."""

    followed = Signal()  # The user wants to open what was written.

    def __init__(self, parent: QWidget, title: str, lines: Sequence[str], changes: Sequence[str]) -> None:
        super().__init__(parent)
        self.summary = text_label("\n".join(lines), wrap=True)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.changes = QPlainTextEdit("\n".join(f"•  {change}" for change in changes), readOnly=True)
        self.changes.setVisible(bool(changes))
        note = text_label("Left out or changed" if changes else "Nothing was left out or changed.", "muted")
        self.follow, close = button("Open the new dataset"), button("Close", primary=True)
        self.follow.clicked.connect(self.followed)
        for closing in (self.follow, close):
            closing.clicked.connect(self.accept)
        close.setDefault(True)
        parts = text_label(title, "heading"), self.summary, note, self.changes, row(None, self.follow, close)
        self.setLayout(column(*parts, margin=18, spacing=12))
        self.setWindowTitle("Dataset written")
        self.setMinimumWidth(760)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        close.setFocus()
