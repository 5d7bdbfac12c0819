"""Questions that any workspace may ask."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QLayout, QWidget

from widgets.controls import button, column, row, text_label


class Question(QDialog):
    """Some words, a body, and a button that says what will happen."""

    def __init__(self, parent: QWidget, title: str, hint: str, verb: str, *body: QWidget | QLayout) -> None:
        super().__init__(parent)
        self.confirm, cancel = button(verb, primary=True), button("Cancel")
        self.confirm.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        self.buttons = row(None, cancel, self.confirm)
        self.setLayout(column(text_label(hint, wrap=True), *body, self.buttons, margin=18, spacing=14))
        self.confirm.setDefault(True)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


class NameDialog(Question):
    """Type a name, or pick one."""

    answered = Signal(str)

    def __init__(self, parent: QWidget, title: str, prompt: str, names: Sequence[str] = (), text: str = "") -> None:
        self.name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        super().__init__(parent, title, prompt, "OK", self.name)
        self.name.addItems(list(names))
        self.name.setCurrentText(text)
        if editor := self.name.lineEdit():
            # A completer would turn a new “car” into “cart”, or “Person” into “person”.
            editor.setCompleter(None)  # type: ignore[arg-type]
            editor.selectAll()
        self.name.setFocus()
        self.accepted.connect(lambda: self.answered.emit(self.name.currentText()))
