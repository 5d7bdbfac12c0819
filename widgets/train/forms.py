"""Train's dialogs, and the form of settings that they are built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from widgets.controls import button, column, row, text_label
from widgets.dialogs import Question
from widgets.style import plain_tip

LENGTHS = {
    2: "2 minutes: a first look",
    5: "5 minutes",
    15: "15 minutes",
    30: "30 minutes",
    60: "1 hour",
    180: "3 hours",
    600: "10 hours: overnight",
}
USUAL_MINUTES = 5


@dataclass(frozen=True)
class Choice:
    key: str
    title: str
    tip: str
    choices: Mapping[str, str]  # Their titles, by value. The value "" leaves the setting alone.


@dataclass(frozen=True)
class Number:
    key: str
    title: str
    tip: str
    unset: str  # Shown while nothing is typed, which leaves the setting alone.
    least: float
    most: float
    step: float = 1


Field = Choice | Number


class ChoiceBox(QComboBox):
    def __init__(self, field: Choice) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for value, title in field.choices.items():
            self.addItem(title, str(value))

    def value(self) -> str:
        return str(self.currentData())

    def set_value(self, value: str) -> None:
        self.setCurrentIndex(max(0, self.findData(value)))


class NumberBox(QLineEdit):
    """What is typed becomes the nearest number that is allowed."""

    def __init__(self, field: Number) -> None:
        super().__init__(placeholderText=field.unset)
        self._field = field
        digits = "[0-9]{0,9}" if field.step >= 1 else "[0-9]?[.,]?[0-9]{0,3}"
        self.setValidator(QRegularExpressionValidator(QRegularExpression(digits), self))
        self.editingFinished.connect(lambda: self.set_value(self.value()))

    def value(self) -> str:
        field, typed = self._field, self.text().replace(",", ".")
        if not typed.strip("."):
            return ""
        nearest = min(max(round(float(typed) / field.step) * field.step, field.least), field.most)
        return f"{nearest:.10g}"

    def set_value(self, value: str) -> None:
        self.setText(value)


class Form(QFormLayout):
    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__(horizontalSpacing=14, verticalSpacing=8)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.editors: dict[str, ChoiceBox | NumberBox] = {}
        for field in fields:
            editor = self.editors[field.key] = ChoiceBox(field) if isinstance(field, Choice) else NumberBox(field)
            editor.setToolTip(plain_tip(field.tip) if field.tip else "")
            self.addRow(field.title, editor)

    @property
    def values(self) -> dict[str, str]:
        """Those that are set."""
        return {key: editor.value() for key, editor in self.editors.items() if editor.value()}

    def set_values(self, values: Mapping[str, str]) -> None:
        for key, editor in self.editors.items():
            editor.set_value(values.get(key, ""))


class LengthBox(QComboBox):
    """The one question: how long."""

    def __init__(self) -> None:
        super().__init__()
        for minutes, title in LENGTHS.items():
            self.addItem(title, minutes)
        self.setAccessibleName("How long")
        self.set_minutes(USUAL_MINUTES)

    @property
    def minutes(self) -> float:
        return float(self.currentData())

    def set_minutes(self, minutes: float) -> None:
        self.setCurrentIndex(self.findData(minutes if minutes in LENGTHS else USUAL_MINUTES))


class AdvancedDialog(Question):
    answered = Signal(object)

    def __init__(self, parent: QWidget, groups: Mapping[str, Sequence[Field]], values: Mapping[str, str]) -> None:
        self.forms = {title: Form(fields) for title, fields in groups.items()}
        sides = ((column(text_label(title.upper(), "section"), form, None), 1) for title, form in self.forms.items())
        hint = "None of these needs changing for a good result. They hold until you close Farwatch."
        super().__init__(parent, "Advanced training settings", hint, "OK", row(*sides, spacing=28))
        reset = button("Reset")
        reset.clicked.connect(lambda: self.set_values({}))
        self.buttons.insertWidget(0, reset)
        self.set_values(values)
        self.setMinimumWidth(820)
        self.accepted.connect(self._answer)

    def set_values(self, values: Mapping[str, str]) -> None:
        for form in self.forms.values():
            form.set_values(values)

    def _answer(self) -> None:
        self.answered.emit({key: value for form in self.forms.values() for key, value in form.values.items()})


class EvaluateDialog(Question):
    answered = Signal(object, object)  # the models, the settings

    def __init__(self, parent: QWidget, dataset: str, models: Mapping[str, bool], fields: Sequence[Field]) -> None:
        self.models, self.form = QListWidget(), Form(fields)
        self.models.setAccessibleName("Models")
        self.models.setFixedHeight(150)
        for name, ticked in models.items():
            QListWidgetItem(name, self.models).setCheckState(
                Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            )
        hint = f"Tick the models to score against the labels of {dataset}."
        super().__init__(parent, "Evaluate models", hint, "Evaluate", self.models, self.form)
        self.models.itemChanged.connect(lambda: self.confirm.setEnabled(bool(self.ticked)))
        self.accepted.connect(lambda: self.answered.emit(self.ticked, self.form.values))

    @property
    def ticked(self) -> list[str]:
        items = (self.models.item(at) for at in range(self.models.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]


class TeachDialog(Question):
    """`download` words the download that the first teacher needs, if it does."""

    answered = Signal(str, float)  # the teacher, minutes

    def __init__(self, parent: QWidget, video: str, teachers: Mapping[str, str], download: str) -> None:
        self.teacher, self.length = ChoiceBox(Choice("teacher", "Teacher", "", teachers)), LengthBox()
        form = Form([])
        form.addRow("Teacher", self.teacher)
        form.addRow("How long", self.length)
        self.notice = text_label(role="muted", wrap=True)
        hint = f"A slow but careful model labels frames of {video}, and a quick one learns this camera from them."
        super().__init__(parent, "Teach this camera", hint, "Teach", form, self.notice)
        self._download = download
        self.teacher.currentIndexChanged.connect(self._explain)
        self._explain(0)
        self.accepted.connect(lambda: self.answered.emit(self.teacher.value(), self.length.minutes))

    def _explain(self, teacher: int) -> None:
        downloads = bool(self._download) and teacher == 0
        self.confirm.setText("Download and teach" if downloads else "Teach")
        self.notice.setText(self._download if downloads else "This needs no network.\n")
